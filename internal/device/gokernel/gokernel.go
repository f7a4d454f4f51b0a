// Package gokernel runs kernels that were written in Go, on any back end.
//
// A back end sees them as OpenCL C, with the names and the extra parameters that
// package lang describes. The programs, kernels and queues here hide those: they
// supply each slice's length and a fault record, and speak of Go's names and types.
package gokernel

import (
	"errors"
	"strings"
	"sync"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// A Device makes programs, queues and sequences for the kernels of this package.
type Device struct {
	Device driver.Device // embedded, it would link two wrappers for each of its methods

	mu   sync.Mutex
	idle []*record // all zeros, and in no command
}

// Close closes the back end's device.
func (d *Device) Close() {
	for _, r := range d.idle {
		r.close()
	}
	d.Device.Close()
}

// Check says why the text that stands for kernels in Go cannot be built: it needs more
// than the device has, or an option would reach into it and could change its meaning.
func (d *Device) Check(text []byte, opts *lang.Options) error {
	_, where, needsDoubles := strings.Cut(string(text), lang.GoDoubleMark)
	if info := d.Device.Info(); needsDoubles && !lists.Contains(info.Extensions, "cl_khr_fp64") {
		return errs.Errorf("%w: %s needs float64, which %s lacks; use float32 and complex64, or keep such kernels in a file of their own",
			errors.ErrUnsupported, strings.TrimSpace(where), info.Name)
	}
	refuse := func(option, reason string) error {
		return errs.Errorf("%s cannot apply to kernels in Go: %s", option, reason)
	}
	switch {
	case len(opts.Defines) > 0:
		return refuse("the macro "+opts.Defines[0].Name, "Go has none; use a constant or a parameter")
	case opts.Standard != "":
		return refuse("a version of OpenCL C", "they are not written in it")
	case len(opts.IncludeDirs) > 0 && opts.IncludeDirs[0] != ".":
		return refuse("an include folder", "they import packages instead")
	}
	for _, flag := range strings.Fields(strings.Join(opts.DriverFlags, " ")) {
		for _, start := range [...]string{"-D", "-U", "-I", "-i", "-cl-std", "-cl-single-precision-constant"} {
			if strs.HasPrefix(flag, start) {
				return refuse("the flag "+flag, "it is for OpenCL C")
			}
		}
	}
	return nil
}

// Program returns a program of the back end's as users see it. Unless its kernels
// are from Go, that is p itself.
func (d *Device) Program(p driver.Program) driver.Program {
	var names []string
	for _, symbol := range p.KernelNames() {
		name, isGo := lang.GoName(symbol, lang.GoKernelPrefix)
		if !isGo {
			return p
		}
		lists.Push(&names, name)
	}
	if names == nil {
		return p
	}
	return &program{p, d, names}
}

type program struct {
	driver.Program
	d     *Device
	names []string
}

// Unwrap returns the back end's own program.
func Unwrap(p driver.Program) driver.Program {
	if ours, ok := p.(*program); ok {
		return ours.Program
	}
	return p
}

func (p *program) KernelNames() []string { return p.names }

// Private implements [driver.PrivateProgram].
func (p *program) Private() bool { return driver.IsPrivate(p.Program) }

func (p *program) Log() string { return withGoNames(p.Program.Log()) }

func (p *program) Kernel(name string) (driver.Kernel, error) {
	inner, err := p.Program.Kernel(lang.GoKernelPrefix + lang.EscapeGoName(name))
	if err != nil {
		return nil, inGoTerms(err)
	}
	sig := inner.Signature()
	k := &kernel{inner: inner, d: p.d, sig: *sig}
	if k.sig.Params, err = Params(sig.Params); err != nil {
		return nil, err
	}
	k.sig.Name, k.reports = name, sig.Params[len(sig.Params)-1].Type.Kind == lang.Pointer
	return k, nil
}
