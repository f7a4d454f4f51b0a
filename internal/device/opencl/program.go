package opencl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
)

type program struct {
	d      *Device
	handle cl.Program
	names  []string
	log    string
	exact  func() map[string][]driver.Param
	stored map[string][]driver.Param // those that came with a binary or a module
	module *module                   // nil unless it is from SPIR-V

	mu      sync.Mutex
	kernels []cl.Kernel

	// For the cache:
	volatile bool   // the driver may have read files for itself
	onLaunch func() // if not nil, called at each kernel's first launch
	onClose  func() // if not nil, called before the handles are released
}

// Build implements [driver.Engine]. A driver's build cannot be stopped, so a
// cancelled one runs to its end in the background.
func (d *Device) Build(ctx context.Context, src *driver.Source, opts *driver.Options) (driver.Program, error) {
	if m, err := driver.LoadModule(src, opts); err != nil {
		return nil, err
	} else if m != nil {
		return d.buildModule(ctx, m, src, opts)
	}
	flat, err := flatten(src, opts)
	if err != nil {
		return nil, err
	}
	return d.buildText(ctx, src.Name, flat, opts)
}

func (d *Device) buildFlat(ctx context.Context, flat *flatSource, opts *driver.Options) (driver.Program, error) {
	flags, err := d.buildFlags(opts)
	if err != nil {
		return nil, err
	}
	p := &program{d: d, exact: sync.OnceValue(func() map[string][]driver.Param { return d.exactParams(flat, *opts) })}
	err = d.call(func() (err error) {
		p.handle, err = cl.CreateProgramWithSource(d.context, []string{flat.text})
		return err
	})
	if err != nil {
		return nil, err
	}
	return p.await(ctx, func() error { return p.build(flat, flags) })
}

// await runs a build until ctx ends, and closes the program unless it succeeds.
func (p *program) await(ctx context.Context, build func() error) (driver.Program, error) {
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

const argInfoFlag = "-cl-kernel-arg-info"

// buildFlags holds none of the user's names or paths, since drivers split and
// quote flags each in their own way.
func (d *Device) buildFlags(opts *driver.Options) (string, error) {
	flags, standard := []string{argInfoFlag}, opts.Standard
	if opts.NonUniform {
		switch {
		case !d.ragged:
			return "", fmt.Errorf("%w: the device has no non-uniform work-groups", errors.ErrUnsupported)
		case standard == "" && d.version >= 300:
			standard = "CL3.0"
		case standard == "":
			standard = "CL2.0"
		}
	}
	if standard != "" {
		flags = append(flags, "-cl-std="+standard)
	}
	if d.ragged && !opts.NonUniform {
		flags = append(flags, "-cl-uniform-work-group-size") // other drivers may not know it
	}
	if opts.FastMath {
		flags = append(flags, "-cl-fast-relaxed-math", "-cl-denorms-are-zero")
	}
	return strings.Join(append(flags, opts.DriverFlags...), " "), nil
}

// build has a nil flat for a program that was not made from source.
func (p *program) build(flat *flatSource, flags string) error {
	err := cl.BuildProgram(p.handle, []cl.DeviceID{p.d.id}, flags, nil)
	log, _ := cl.InfoString(func(h cl.Program, name cl.ProgramBuildInfo, size uint, value unsafe.Pointer, sizeRet *uint) error {
		return cl.GetProgramBuildInfo(h, p.d.id, name, size, value, sizeRet)
	}, p.handle, cl.PROGRAM_BUILD_LOG)
	p.log = strings.TrimSpace(log)
	switch {
	case flat == nil:
	case p.d.Adapter.Info.Kind == driver.Simulator:
		p.log = relocate(p.log, "input.cl", flat)
	default:
		p.log = relocate(p.log, "<kernel>", flat)
	}
	switch {
	case err != nil && flat != nil && strings.HasPrefix(flags, argInfoFlag) && strings.Contains(p.log, "Parsing error near '}'"):
		// With the flag, NVIDIA's compiler writes bad PTX for a kernel that has
		// no parameters. The front end can describe the others.
		fresh, err := cl.CreateProgramWithSource(p.d.context, []string{flat.text})
		if err != nil {
			return err
		}
		_ = cl.ReleaseProgram(p.handle)
		p.handle = fresh
		return p.build(flat, strings.TrimPrefix(flags, argInfoFlag))
	case errors.Is(err, cl.INVALID_BUILD_OPTIONS):
		first, _, _ := strings.Cut(p.log, "\n")
		return fmt.Errorf("the driver refuses the flags %q (%s): %w", flags, first, err)
	case errors.Is(err, cl.BUILD_PROGRAM_FAILURE) || err != nil && strings.Contains(p.log, "error"):
		return &driver.BuildError{Diagnostics: parseLog(p.log), Log: p.log}
	case err != nil:
		return err
	}
	return p.listKernels()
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
	p.names = slices.DeleteFunc(strings.Split(names, ";"), func(s string) bool { return s == "" })
	return err
}

func (p *program) KernelNames() []string { return p.names }

func (p *program) Log() string { return p.log }

func (p *program) Kernel(name string) (driver.Kernel, error) {
	k := &kernel{d: p.d, sig: driver.Signature{Name: name, Params: p.stored[name]}}
	symbol, err := p.module.symbol(name)
	if err != nil {
		return nil, err
	}
	err = p.d.call(func() (err error) {
		if k.handle, err = cl.CreateKernel(p.handle, symbol); err != nil {
			return err
		}
		if err = k.describe(func() []driver.Param { return p.exact()[name] }); err != nil {
			_ = cl.ReleaseKernel(k.handle)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	k.args, k.onLaunch = make([]setArg, len(k.sig.Params)), p.onLaunch
	p.mu.Lock()
	defer p.mu.Unlock()
	p.kernels = append(p.kernels, k.handle)
	return k, nil
}

func (p *program) Close() {
	p.d.later(func() {
		if p.onClose != nil {
			p.onClose()
		}
		for _, k := range p.kernels {
			_ = cl.ReleaseKernel(k)
		}
		_ = cl.ReleaseProgram(p.handle)
	})
}

// ProgramHandle returns the driver's object for a program of this back end.
func ProgramHandle(p driver.Program) (cl.Program, bool) {
	if p, ok := p.(*program); ok {
		return p.handle, true
	}
	return 0, false
}
