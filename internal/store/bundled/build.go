package bundled

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// An entry is one form of the program that a device may take.
type entry struct {
	name  string
	build func() (driver.Program, error)
}

// Build builds the best entry that the engine accepts, and names it. The options
// given add to the bundle's own, and rule out each entry that was fixed without them.
// The log names the bundle by its file.
func (p *Program) Build(ctx context.Context, e driver.Engine, file string, given *lang.Options, run driver.Settings, log driver.Log) (driver.Program, string, error) {
	entries, err := p.entriesFor(ctx, e, given, run)
	for _, entry := range entries {
		var built driver.Program
		if built, err = entry.build(); err == nil {
			return built, entry.name, nil
		}
		err = errs.Errorf("entry %s: %w", entry.name, err)
		if ctx.Err() != nil {
			break
		}
		log.DebugContext(ctx, "passed over a bundle's entry", "source", file, "error", err)
	}
	return nil, "", err
}

// entriesFor lists what to try, in order.
func (p *Program) entriesFor(ctx context.Context, e driver.Engine, given *lang.Options, run driver.Settings) ([]*entry, error) {
	stored, err := p.Options.under(new(lang.Options))
	if err != nil {
		return nil, errs.Errorf("the bundle is malformed: %w", err)
	}
	opts, err := p.Options.under(given)
	if err != nil {
		return nil, err
	}
	own, wanted := stored.Key(), opts.Key()
	forSource := *opts
	forSource.Defines, err = front.ChooseIncludes(p.IncludeMacros, stored.Defines, opts)
	if err != nil {
		return nil, err
	}

	var list []*entry
	if loader, ok := e.(driver.BinaryEngine); ok && wanted == own {
		for _, b := range p.For(e.Info()) {
			lists.Push(&list, &entry{b.Section, func() (driver.Program, error) {
				return loader.BuildBinary(ctx, b.Code, opts, lang.Signatures(b.Signatures))
			}})
		}
	}
	// Fast math and flags can define macros, so the source is preferred with them. So
	// it is for kernels in Go, whose text suits its checks and its division to the device.
	sameText := wanted.Defines == own.Defines && wanted.Standard == own.Standard
	sameMacros := wanted.FastMath == own.FastMath && wanted.DriverFlags == own.DriverFlags && !p.HasGoKernels()
	if p.SPIRV != nil && sameText && (sameMacros || p.Source == nil) {
		module := *opts
		module.Defines, module.Standard = nil, ""
		lists.Push(&list, p.portable(ctx, e, run, SPIRVSection, p.SPIRV, &module))
	}
	if p.Source != nil {
		lists.Push(&list, p.portable(ctx, e, run, SourceSection, p.Source, &forSource))
	}

	switch {
	case len(list) > 0:
		return list, nil
	case wanted != own:
		return nil, errs.Errorf("%w: the bundle was built with other options, and has no source", errors.ErrUnsupported)
	}
	has := cmp.Or(strings.Join(p.Entries(), ", "), "none")
	return nil, errs.Errorf("%w: the bundle has nothing for %s; it has %s", errors.ErrUnsupported, e.Info().Name, has)
}

// portable returns the entry for a section that the engine compiles.
//
//go:noinline
func (p *Program) portable(ctx context.Context, e driver.Engine, run driver.Settings, name string, text []byte, opts *lang.Options) *entry {
	source := &lang.Source{Name: cmp.Or(p.Name, "source.cl"), Text: text}
	if name == SPIRVSection {
		source.Declared = lang.Signatures(p.Signatures)
	}
	return &entry{name, func() (driver.Program, error) { return e.Build(ctx, source, opts, run) }}
}

// under lays the options given over a bundle's, which it checks as if a user had
// given them.
func (o *Options) under(given *lang.Options) (*lang.Options, error) {
	merged := *given
	merged.Defines, merged.FastMath = nil, o.FastMath || given.FastMath
	merged.IncludeDirs = nil // the source has its includes in it
	var failures []error
	for _, d := range append(slices.Clip(o.Defines), given.Defines...) {
		failures = append(failures, merged.Define(d.Name, d.Value))
	}
	if given.Standard == "" && o.Standard != "" {
		failures = append(failures, merged.SetStandard(strs.TrimPrefix(o.Standard, "CL")))
	}
	return &merged, errs.First(merged.Validate(), errs.Join(failures...))
}
