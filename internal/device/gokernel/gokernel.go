// Package gokernel runs kernels that were written in Go, on any back end.
//
// A back end sees them as OpenCL C, with the names and the extra parameters that
// package lang describes. The programs, kernels and queues here hide those: they
// supply each slice's length and a fault record, and speak of Go's names and types.
package gokernel

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
)

// A Device is a back end's device whose queues also take the kernels of this package.
type Device struct {
	driver.Device

	mu   sync.Mutex
	idle []*record // all zeros, and in no command
}

// Close implements [driver.Device].
func (d *Device) Close() {
	for _, r := range d.idle {
		r.close()
	}
	d.Device.Close()
}

// CheckOptions refuses the options that would reach into the text that stands for
// kernels in Go, and could change its meaning.
func CheckOptions(opts *lang.Options) error {
	refuse := func(option, reason string) error {
		return fmt.Errorf("%s cannot apply to kernels in Go: %s", option, reason)
	}
	switch {
	case len(opts.Defines) > 0:
		return refuse("the macro "+opts.Defines[0].Name, "Go has none; use a constant or a parameter")
	case opts.Standard != "":
		return refuse("a version of OpenCL C", "they are not written in it")
	case len(opts.IncludeDirs) > 0 && opts.IncludeDirs[0] != ".":
		return refuse("an include folder", "they import packages instead")
	}
	for flag := range strings.FieldsSeq(strings.Join(opts.DriverFlags, " ")) {
		for _, start := range [...]string{"-D", "-U", "-I", "-i", "-cl-std", "-cl-single-precision-constant"} {
			if strings.HasPrefix(flag, start) {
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
		names = append(names, name)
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

// Log has nothing, since a compiler's warnings are about text that the user never wrote.
func (p *program) Log() string { return "" }

func (p *program) Kernel(name string) (driver.Kernel, error) {
	inner, err := p.Program.Kernel(lang.GoKernelPrefix + lang.EscapeGoName(name))
	if err != nil {
		return nil, err
	}
	sig := inner.Signature()
	k := &kernel{inner: inner, d: p.d, sig: *sig}
	if k.sig.Params, err = Params(sig.Params); err != nil {
		return nil, err
	}
	k.sig.Name, k.reports = name, sig.Params[len(sig.Params)-1].Type.Kind == lang.Pointer
	return k, nil
}

// inGoTerms returns a back end's error, which may be nil, with the names of Go.
func inGoTerms(err error) error {
	if err == nil {
		return nil
	}
	const param = "parameter "
	found, isFault := errors.AsType[*lang.Fault](err)
	if !isFault {
		if rest, ok := strings.CutPrefix(err.Error(), param+lang.GoParamPrefix); ok {
			return &reworded{param + rest, err}
		}
		return err
	}
	kernel, isGo := lang.GoName(found.Kernel, lang.GoKernelPrefix)
	if !isGo {
		return err
	}
	f := *found // several events may report the same one
	f.Kernel, f.Name = kernel, VariableName(f.Name)
	f.Pos.Column, f.Other.Pos.Column = 0, 0
	return &f
}

type reworded struct {
	text  string
	cause error
}

func (e *reworded) Error() string { return e.text }
func (e *reworded) Unwrap() error { return e.cause }
