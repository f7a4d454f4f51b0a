package cleat

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/host"
	"github.com/cleat-go/cleat/internal/sys/trace"
)

// A Program is a source that was compiled for a device.
type Program struct {
	handle
	drv        driver.Program
	shared     *sharedProgram
	source     string
	entry      string
	names      []string
	log        string
	nonUniform bool
	libraries  []host.Library

	mu      sync.Mutex
	kernels map[string]driver.Kernel
}

// Compile builds a source for the device. If the source is at fault, the error
// is a [*BuildError].
//
// Open programs with the same source, includes and options share one build, and
// so their program-scope variables; each is closed on its own. A driver's binary
// is kept on disk for later processes; see [CacheDir].
//
// Of a bundle it takes a binary that was made for the device, or else SPIR-V, or
// else the source; see [Program.Entry]. The options add to those that the bundle
// was built with. One that changes the code rules out what was built without it.
func (d *Device) Compile(ctx context.Context, src Source, options ...BuildOption) (*Program, error) {
	c, err := newBuildConfig(options)
	if err != nil {
		return nil, err
	}
	d.reportSource(src)
	source, err := src.load()
	if err != nil {
		return nil, err
	}
	p, err := d.build(ctx, source, c)
	if e, ok := errors.AsType[*driver.BuildError](err); ok {
		return nil, newBuildError(source.Name, e)
	}
	return p, wrap("compile "+source.Name, err)
}

func (d *Device) build(ctx context.Context, source *driver.Source, c *buildConfig) (*Program, error) {
	if err := d.use(); err != nil {
		return nil, err
	}
	defer d.release()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c.Check, c.Output, c.Watcher = d.config.check, d.config.output, d.config.watcher
	if d.info.Kind != driver.Builtin {
		c.libraries = nil
	}
	libraries, err := openLibraries(c.libraries)
	if err != nil {
		return nil, err
	}
	start := time.Now()
	built, reused, err := d.programs.get(ctx, source, &c.Options, func(source *driver.Source) (driver.Program, string, error) {
		defer d.trace.Time().Stop(trace.Builds, trace.Build, source.Name, 0)
		return d.buildEntry(ctx, source, c)
	})
	if err != nil {
		return nil, err
	}
	drv := built.drv
	p := &Program{
		drv: drv, shared: built, source: source.Name, entry: built.entry, names: slices.Sorted(slices.Values(drv.KernelNames())), log: drv.Log(),
		nonUniform: c.NonUniform, libraries: libraries, kernels: map[string]driver.Kernel{},
	}
	if err := p.attach(d, d.res, built.release); err != nil {
		return nil, err
	}
	if reused {
		d.config.log.DebugContext(ctx, "shared program", "source", p.source)
	} else {
		d.config.log.DebugContext(ctx, "built program", "source", p.source, "time", time.Since(start), "log", p.log)
	}
	return p, nil
}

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
		k, err = p.shared.kernel(name)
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

// Close closes the program. Kernels that were taken from it work until they
// are closed themselves.
func (p *Program) Close() error {
	if p == nil {
		return nil
	}
	return p.close()
}
