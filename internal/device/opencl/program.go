package opencl

import (
	"context"
	"errors"
	"strings"
	"sync"
	"unsafe"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/once"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

type program struct {
	d          *Device
	handle     cl.Program
	source     string // its name
	names      []string
	symbols    map[string]string // the driver's names for those
	log        string
	exact      func() lang.Signatures
	stored     lang.Signatures    // those that came with a binary or a module
	translated *front.Translation // nil unless the driver got SPIR-V as OpenCL C

	withSubGroups func() *front.Reading // its source, if that may use them

	compile func(p *program, flags string) error // if not nil, it is one unit, which is not linked

	private bool // see [driver.PrivateProgram]

	mu      sync.Mutex
	kernels []cl.Kernel

	// For the cache:
	onLaunch func() // if not nil, called at each kernel's first launch
	onClose  func() // if not nil, called before the handles are released
}

// Build implements [driver.Engine]. A driver's build cannot be stopped, so a
// cancelled one runs to its end in the background.
func (d *Device) Build(ctx context.Context, src *lang.Source, opts *lang.Options, _ driver.Settings) (driver.Program, error) {
	if lang.HasGoKernels(src.Text) {
		opts = d.optionsForGo(opts, src.Text)
	}
	m, err := front.LoadModule(src, opts, lists.Contains(d.Info().Extensions, "cl_khr_fp64"))
	if err != nil {
		return nil, err
	}
	if m != nil {
		return d.buildModule(ctx, m, opts)
	}
	return d.buildText(ctx, src, opts)
}

// buildFlat builds a flat source's text, or one with the same lines.
func (p *program) buildFlat(ctx context.Context, flat *front.Flat, text string, opts *lang.Options) (*program, error) {
	d := p.d
	flags, err := d.buildFlags(opts)
	if err != nil {
		return nil, err
	}
	if strs.Contains(text, "printf") {
		d.mayPrint.Store(true)
	}
	create := func() (cl.Program, error) { return cl.CreateProgramWithSource(d.context, []string{text}) }
	return p.await(ctx, create, func() error {
		err := p.build(flat, flags)
		if err == nil || d.ArgInfoFailure == "" || !strs.Contains(p.log, d.ArgInfoFailure) {
			return err
		}
		// Without the flag, the front end describes the parameters.
		fresh, err := create()
		if err != nil {
			return err
		}
		_ = cl.ReleaseProgram(p.handle)
		p.handle = fresh
		return p.build(flat, strs.TrimPrefix(flags, argInfoFlag))
	})
}

// await creates the driver's program and runs a build until ctx ends. It closes
// the program unless that succeeds.
func (p *program) await(ctx context.Context, create func() (cl.Program, error), build func() error) (*program, error) {
	if err := p.d.call(func() (err error) { p.handle, err = create(); return err }); err != nil {
		return nil, err
	}
	built := make(chan error, 1)
	go func() { built <- p.d.call(build) }()
	select {
	case err := <-built:
		if err != nil {
			p.Close()
			return nil, err
		}
		return p, nil
	case <-ctx.Done():
		go func() { <-built; p.Close() }()
		return nil, ctx.Err()
	}
}

// build has a nil flat for a program that was not made from source.
func (p *program) build(flat *front.Flat, flags string) error {
	var err error
	if p.compile != nil {
		err = p.compile(p, flags)
	} else {
		err = cl.BuildProgram(p.handle, []cl.DeviceID{p.d.id}, flags, nil)
	}
	log := p.readLog()
	if flat != nil {
		log = flat.AsWritten(log)
	}
	p.log = strings.TrimSpace(log)
	if flat != nil && p.d.LogName != "" {
		p.log = relocate(p.log, p.d.LogName, flat)
	}
	switch {
	case errors.Is(err, cl.INVALID_BUILD_OPTIONS) || errors.Is(err, cl.INVALID_COMPILER_OPTIONS): // the second is AMD's
		first, _, _ := strings.Cut(p.log, "\n")
		return errs.Errorf("%w: the driver refuses the flags %q (%s): %w", errors.ErrUnsupported, flags, first, err)
	case errors.Is(err, cl.BUILD_PROGRAM_FAILURE), errors.Is(err, cl.COMPILE_PROGRAM_FAILURE), err != nil && strs.Contains(p.log, "error"):
		return &lang.BuildError{Source: p.source, Diagnostics: parseLog(p.log), Log: p.log}
	case err != nil || p.compile != nil:
		return err
	}
	return p.listKernels()
}

func (p *program) readLog() string {
	log, _ := cl.InfoString(func(h cl.Program, name cl.ProgramBuildInfo, size uint, value unsafe.Pointer, sizeRet *uint) error {
		return cl.GetProgramBuildInfo(h, p.d.id, name, size, value, sizeRet)
	}, p.handle, cl.PROGRAM_BUILD_LOG)
	return log
}

// listKernels asks for names, since creating all the kernels at once is
// unreliable in drivers.
func (p *program) listKernels() error {
	// Asked for the names of no kernels, NVIDIA's driver crashes. Intel's fails
	// either question.
	n, err := cl.InfoValue[uint](cl.GetProgramInfo, p.handle, cl.PROGRAM_NUM_KERNELS)
	if err != nil && !errors.Is(err, cl.INVALID_PROGRAM_EXECUTABLE) {
		return err
	}
	if n == 0 {
		return nil
	}
	names, err := cl.InfoString(cl.GetProgramInfo, p.handle, cl.PROGRAM_KERNEL_NAMES)
	p.symbols = map[string]string{}
	for _, symbol := range strings.FieldsFunc(names, func(r rune) bool { return r == ';' }) {
		name := p.d.sourceName(symbol, func() bool { _, ok := p.signatures()[symbol]; return ok })
		lists.Push(&p.names, name)
		p.symbols[name] = symbol
	}
	return err
}

// sourceName undoes what the driver does to the name of a kernel or a parameter,
// unless the source itself has written it so.
//
//go:noinline
func (d *Device) sourceName(name string, written func() bool) string {
	if plain := strs.TrimPrefix(name, d.BuiltinPrefix); plain != name && !written() {
		return plain
	}
	return name
}

// signatures returns what the front end knows of the kernels, which may be nothing.
func (p *program) signatures() lang.Signatures {
	if p.exact == nil {
		return nil
	}
	return p.exact()
}

func (p *program) KernelNames() []string { return p.names }

// Private implements [driver.PrivateProgram].
func (p *program) Private() bool { return p.private }

func (p *program) Log() string { return p.log }

// newKernel creates and describes a kernel, whose handle the caller releases.
func (p *program) newKernel(name string) (*kernel, error) {
	symbol, err := p.symbol(name)
	if err != nil {
		return nil, err
	}
	k := &kernel{d: p.d, sig: driver.Signature{Name: name, Params: p.stored[name]}}
	if k.handle, err = cl.CreateKernel(p.handle, symbol); err != nil {
		return nil, p.explainKernel(symbol, err)
	}
	err = k.describe(func() []lang.Param { return p.signatures()[name] })
	if err == nil {
		err = p.checkSubGroups(k, symbol)
	}
	if err != nil {
		_ = cl.ReleaseKernel(k.handle)
		return nil, err
	}
	return k, nil
}

func (p *program) Kernel(name string) (driver.Kernel, error) {
	var k *kernel
	if err := p.d.call(func() (err error) { k, err = p.newKernel(name); return err }); err != nil {
		return nil, err
	}
	k.args, k.onLaunch = make([]setArg, len(k.sig.Params)), p.onLaunch
	p.mu.Lock()
	defer p.mu.Unlock()
	p.kernels = append(p.kernels, k.handle)
	return k, nil
}

//go:noinline
func (p *program) Close() {
	p.d.later(func() {
		if p.onClose != nil {
			p.onClose()
		}
		for _, k := range p.kernels {
			_ = cl.ReleaseKernel(k)
		}
		if p.handle != 0 { // a link that fails may leave none
			_ = cl.ReleaseProgram(p.handle)
		}
	})
}

// OpenCL returns the driver's object.
func (p *program) OpenCL() cl.Program { return p.handle }

// buildText builds OpenCL C, through the cache unless the driver reads files for
// itself: the key could not cover those.
//
// An #include that is left to the driver is mostly in a branch for the host's
// compiler. So it first becomes an #error, and counts only if it is reached.
func (d *Device) buildText(ctx context.Context, src *lang.Source, opts *lang.Options) (*program, error) {
	units, err := front.FlattenUnits(src, opts, nil)
	if err != nil {
		return nil, err
	}
	units.Supply(d.compiler())
	if d.suppliesWarps() {
		units.SupplyWarps(d.version, d.Info().Extensions)
	}
	link := linking.Load()
	if len(units) > 1 {
		if link == nil {
			return nil, lang.ErrNoLinker
		}
		if err := link.prepare(units, d.version, d.Info().Extensions, front.Imports{Defined: d.AbortsOnExtern, Sized: d.ExitsOnUnsized}); err != nil {
			return nil, err
		}
	}
	build := func(text func(*front.Flat) string) (*program, error) {
		p := &program{d: d, source: src.Name, exact: once.Value(func() lang.Signatures { return d.signatures(units, opts) })}
		if len(units) > 1 {
			return link.build(p, ctx, units, text, opts)
		}
		return p.buildFlat(ctx, units[0], text(units[0]), opts)
	}

	mayKeepState, keepsState := false, false
	if modern(opts) { // before that, a program has no variables to write to
		mayKeepState, keepsState = units.Read(d.version, d.Info().Extensions).Variables()
	}
	if keepsState && d.losesVariables() {
		return nil, errNoVariables
	}
	if !readsFiles(opts.DriverFlags) && !units.Mention("__has_include") {
		sealed := func(f *front.Flat) string { return f.Sealed(seal) }
		p, err := d.cached(ctx, src.Name, string(units.Join(sealed).Text), opts, func() (*program, error) { return build(sealed) })
		if err == nil {
			p.private = mayKeepState
		}
		if e, ok := errors.AsType[*lang.BuildError](err); !ok || !strs.Contains(e.Log, seal) {
			return d.withSubGroups(units, p, err)
		}
	}
	p, err := build(func(f *front.Flat) string { return f.Text })
	if err == nil {
		p.private = true
	}
	return d.withSubGroups(units, p, err)
}

var errNoVariables = errs.Errorf("%w: the program has writable variables at program scope, and the device has no such variables", errors.ErrUnsupported)

// losesVariables reports whether the driver has no variables at program scope, and
// would not say so itself.
func (d *Device) losesVariables() bool {
	return d.LosesVariables && property[uint](d.id, cl.DEVICE_MAX_GLOBAL_VARIABLE_SIZE) == 0
}

const seal = "__cleat_outside_include"
