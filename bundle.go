package cleat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/store/bundled"
)

// Entry returns the section of a bundle that the program was made from:
// "source", "spirv", or a binary's, such as "gfx1030". It is "" for a program
// that did not come from a bundle.
func (p *Program) Entry() string { return p.entry }

// buildEntry builds a source, or the best entry of a bundle that the device
// accepts, which it names.
func (d *Device) buildEntry(ctx context.Context, source *driver.Source, c *buildConfig) (driver.Program, string, error) {
	if !bundled.Is(source.Text) {
		drv, err := d.drv.Build(ctx, source, &c.Options)
		return drv, "", err
	}
	held, err := bundled.Parse(source.Text)
	if err != nil {
		return nil, "", err
	}
	entries, err := d.entries(ctx, held, c.Options)
	if err != nil {
		return nil, "", err
	}
	for _, e := range entries {
		var drv driver.Program
		if drv, err = e.build(); err == nil {
			return drv, e.name, nil
		}
		if err = fmt.Errorf("entry %s: %w", e.name, err); ctx.Err() != nil {
			break
		}
		d.config.log.DebugContext(ctx, "passed over a bundle's entry", "source", source.Name, "error", err)
	}
	return nil, "", err
}

type bundleEntry struct {
	name  string
	build func() (driver.Program, error)
}

// entries lists what to try, in order. The options given add to the bundle's
// own, and rule out each entry that was fixed without them.
func (d *Device) entries(ctx context.Context, held *bundled.Program, given driver.Options) ([]bundleEntry, error) {
	own, err := mergeOptions(held.Options, driver.Options{})
	if err != nil {
		return nil, fmt.Errorf("the bundle is malformed: %w", err)
	}
	opts, err := mergeOptions(held.Options, given)
	if err != nil {
		return nil, err
	}
	var list []bundleEntry
	sameCode := reflect.DeepEqual(codeOptions(opts), codeOptions(own))
	if loader, ok := d.drv.(driver.BinaryEngine); ok && sameCode {
		for _, b := range held.For(d.info) {
			list = append(list, bundleEntry{b.Section, func() (driver.Program, error) {
				return loader.BuildBinary(ctx, b.Code, &opts, b.Signatures)
			}})
		}
	}
	portable := func(name string, text []byte, opts driver.Options) {
		source := &driver.Source{Name: cmp.Or(held.Name, "source.cl"), Text: text}
		list = append(list, bundleEntry{name, func() (driver.Program, error) { return d.drv.Build(ctx, source, &opts) }})
	}
	// Fast math and flags can define macros, so the source is preferred with them.
	sameText := slices.Equal(opts.Defines, own.Defines) && opts.Standard == own.Standard
	if held.SPIRV != nil && sameText && (held.Source == nil || opts.FastMath == own.FastMath && len(opts.DriverFlags) == 0) {
		module := opts
		module.Defines, module.Standard, module.IncludeDirs = nil, "", nil
		portable(bundled.SPIRVSection, held.SPIRV, module)
	}
	if held.Source != nil {
		portable(bundled.SourceSection, held.Source, opts)
	}
	switch {
	case len(list) > 0:
		return list, nil
	case !sameCode:
		return nil, fmt.Errorf("%w: the bundle was built with other options, and has no source", errors.ErrUnsupported)
	}
	return nil, fmt.Errorf("%w: the bundle has nothing for %s; it has %s", errors.ErrUnsupported, d.info.Name, listOrNone(held.Entries()))
}

// mergeOptions lays the options given over a bundle's, which it checks as if a
// user had given them.
func mergeOptions(own bundled.Options, given driver.Options) (driver.Options, error) {
	c := buildConfig{Options: given}
	c.Defines, c.FastMath = nil, own.FastMath || given.FastMath
	var err error
	for _, d := range append(own.Driver().Defines, given.Defines...) {
		err = errors.Join(err, Define(d.Name, d.Value)(&c))
	}
	slices.SortFunc(c.Defines, func(a, b driver.Define) int { return strings.Compare(a.Name, b.Name) })
	if c.Standard == "" && own.Standard != "" {
		err = errors.Join(err, Standard(strings.TrimPrefix(own.Standard, "CL"))(&c))
	}
	if c.NonUniform && strings.HasPrefix(c.Standard, "CL1") {
		err = errors.New("non-uniform groups need OpenCL C 2.0 or later")
	}
	return c.Options, err
}

// codeOptions drops the options that cannot change a driver's code for a bundle.
func codeOptions(o driver.Options) driver.Options {
	o.IncludeDirs, o.Lenient, o.Check, o.Output = nil, false, false, nil
	return o
}
