package cleat

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/builds"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/gokernel"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/store/bundled"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/trace"
)

// A Program is a source that was compiled for a device.
type Program struct {
	handle
	shared     *builds.Build
	source     string
	entry      string
	log        string
	names      []string
	nonUniform bool
	libraries  []driver.Library
	symbols    symbolSource // or nil

	mu      sync.Mutex
	kernels map[string]driver.Kernel
}

// Compile builds a source for the device. If the source is at fault, the error
// is a [*BuildError].
//
// Open programs with the same source, includes and options share one build,
// unless it has program-scope variables; each is closed on its own. A driver's binary
// is kept on disk for later processes; see [CacheDir].
//
// Of a bundle it takes a binary that was made for the device, or else SPIR-V, or
// else the source; see [Program.Entry]. The options add to those that the bundle
// was built with. One that changes the code rules out what was built without it.
//
// For kernels in Go, a bundle's source comes before its SPIR-V, and the options that
// are about OpenCL C are refused: [Define], [Standard] and [IncludeDir].
func (d *Device) Compile(ctx context.Context, src Source, options ...BuildOption) (*Program, error) {
	c, err := newBuildConfig(options)
	if err != nil {
		return nil, err
	}
	c.originals = src.originals
	src.announce(d)
	source, err := src.load(c)
	if err != nil {
		return nil, err
	}
	p, err := d.build(ctx, source, c)
	if e, ok := errors.AsType[*BuildError](err); ok {
		// Requests that shared the build each get their own error.
		return nil, &BuildError{Source: source.Name, Diagnostics: slices.Clone(e.Diagnostics), Log: e.Log}
	}
	return p, wrap("compile "+source.Name, err)
}

func (d *Device) build(ctx context.Context, source *lang.Source, c *buildConfig) (*Program, error) {
	if err := d.use(); err != nil {
		return nil, err
	}
	defer d.release()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var libraries []driver.Library
	if c.symbols != nil {
		var err error
		if libraries, err = c.symbols.open(d); err != nil {
			return nil, err
		}
	}
	// Equal sources with equal options share one build, so the function runs only for the first.
	start := time.Now()
	built, reused, err := d.programs.Get(ctx, source, &c.Options, c.lenient, func(source *lang.Source) (driver.Program, string, error) {
		defer d.trace.Time().Stop(trace.Builds, trace.Build, source.Name, 0)
		drv, entry, err := d.buildEntry(ctx, source, c)
		if err != nil {
			return nil, "", err
		}
		return d.forGo.Program(drv), entry, nil
	})
	if err != nil {
		return nil, err
	}
	p := &Program{
		shared: built, source: source.Name, entry: built.Entry, log: built.Program.Log(),
		names:      lists.Sorted(built.Program.KernelNames()),
		nonUniform: c.NonUniform, libraries: libraries, symbols: c.symbols, kernels: map[string]driver.Kernel{},
	}
	if err := p.attach(d, d.res, built.Release); err != nil {
		return nil, err
	}
	if reused {
		d.config.Log.DebugContext(ctx, "shared program", "source", p.source)
	} else {
		d.config.Log.DebugContext(ctx, "built program", "source", p.source, "time", time.Since(start), "log", p.log)
	}
	return p, nil
}

// buildEntry builds a source, or the best entry of a bundle, which it names.
func (d *Device) buildEntry(ctx context.Context, source *lang.Source, c *buildConfig) (driver.Program, string, error) {
	run := driver.Settings{Lenient: c.lenient, Check: d.config.Check, Output: d.config.Output, Originals: c.originals}
	if d.config.Observer != nil {
		run.Coverage = c.inLinkedFiles(d.config.Observer.Counters(source))
	}
	var held *bundled.Program
	text, isGo := source.Text, lang.HasGoKernels(source.Text)
	if bundled.Is(source.Text) {
		var err error
		if held, err = bundled.Parse(source.Text); err != nil {
			return nil, "", err
		}
		text, isGo = held.Source, held.HasGoKernels()
	}
	if isGo {
		run.Lenient = false // Go's checks are part of its meaning
		if err := d.forGo.Check(text, &c.Options); err != nil {
			return nil, "", err
		}
	}
	if held == nil {
		drv, err := d.drv.Build(ctx, source, &c.Options, run)
		return drv, "", err
	}
	return held.Build(ctx, d.drv, source.Name, &c.Options, run, d.config.Log)
}

// Entry returns the section of a bundle that the program was made from:
// "source", "spirv", or a binary's, such as "gfx1030". It is "" for a program
// that did not come from a bundle.
func (p *Program) Entry() string { return p.entry }

// KernelNames lists the program's kernels in alphabetical order.
func (p *Program) KernelNames() []string { return slices.Clone(p.names) }

// Log returns the compiler's warnings.
func (p *Program) Log() string { return p.log }

// Kernel returns the kernel of that name. The built-in device looks in the
// program, then among the functions from [Device.Register], then in the
// [Symbols]. The error for an unknown name lists the known ones.
func (p *Program) Kernel(name string) (*Kernel, error) {
	if err := p.acquire(); err != nil {
		return nil, wrap("program "+p.source, err)
	}
	defer p.release()
	drv, err := p.lookUp(name)
	if err != nil {
		return nil, err
	}
	k := newKernel(drv, p.nonUniform)
	k.symbols = p.symbols
	// The program owns the back end's kernel, so holding it is all there is to do.
	if err := k.attach(p.dev, p.res, func() {}); err != nil {
		return nil, wrap("program "+p.source, err)
	}
	return k, nil
}

func (p *Program) lookUp(name string) (driver.Kernel, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if k, ok := p.kernels[name]; ok {
		return k, nil
	}
	var k driver.Kernel
	var err error
	if slices.Contains(p.names, name) {
		k, err = p.shared.Kernel(name)
		err = wrap("kernel "+name, err)
	} else {
		k, err = p.hostKernel(name)
	}
	if err != nil {
		return nil, err
	}
	p.kernels[name] = k
	return k, nil
}

func listOrNone(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

// OpenCL returns the program's handle, as [Device.OpenCL] does.
func (p *Program) OpenCL() (cl.Program, bool) {
	if p.acquire() != nil {
		return 0, false
	}
	defer p.release()
	return openCLHandle[cl.Program](gokernel.Unwrap(p.shared.Program))
}

// Close closes the program. Kernels that were taken from it work until they
// are closed themselves.
func (p *Program) Close() error {
	if p == nil {
		return nil
	}
	return p.close()
}
