// Package gofunc is the go device: it calls the original functions of kernels that are
// written in Go, so that Go's debugger, race detector and coverage see them.
//
// It is the built-in engine with another way to run a kernel. So its limits, and the
// signatures that launches are checked against, are those of the translated text.
package gofunc

import (
	"context"
	"errors"
	"math/bits"
	"reflect"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/strs"
	"github.com/cleat-go/cleat/kern"
)

// Name is the device's name, and what selects it.
const Name = "go"

type engine struct {
	builtin driver.Engine
	info    driver.Info
	mixed   bool
}

// New returns the engine. If mixed, it leaves sources that have no Go functions to
// the built-in engine; otherwise it refuses them.
func New(builtin driver.Engine, mixed bool) driver.Engine {
	e := &engine{builtin, *builtin.Info(), mixed}
	e.info.Name, e.info.Kind, e.info.Engine, e.info.MachineCode = Name, driver.Simulator, "", false
	return e
}

func (e *engine) Info() *driver.Info { return &e.info }

func (e *engine) Build(ctx context.Context, src *lang.Source, opts *lang.Options, run driver.Settings) (driver.Program, error) {
	switch {
	case run.Originals == nil && e.mixed:
		return e.builtin.Build(ctx, src, opts, run)
	case run.Originals == nil:
		return nil, errs.Errorf("%w: the go device only calls Go functions, which the bindings of a Go file hand to it; select another device", errors.ErrUnsupported)
	case opts.NonUniform:
		return nil, errs.Errorf("%w: the go device has no non-uniform groups", errors.ErrUnsupported)
	}
	translated, err := e.builtin.Build(ctx, src, opts, run)
	if err != nil {
		return nil, err
	}
	return run.Originals(translated), nil
}

// Originals returns the [driver.Settings.Originals] of a translated text. Only this
// leads to the code that runs items, so programs without Go kernels do not link it.
//
// For each kernel's name in Go, binders has a function that takes the kernel's
// parameters after the first, and returns the func(kern.Item) that calls it with them.
func Originals(text string, binders map[string]any) func(driver.Program) driver.Program {
	return func(translated driver.Program) driver.Program {
		return &program{translated, binders, filesOf(text)}
	}
}

type program struct {
	driver.Program
	binders map[string]any
	files   fileNames
}

// Private implements [driver.PrivateProgram]. Two packages may have the same text.
func (*program) Private() bool { return true }

func (p *program) Kernel(name string) (driver.Kernel, error) {
	translated, err := p.Program.Kernel(name)
	if err != nil {
		return nil, err
	}
	goName, _ := lang.GoName(name, lang.GoKernelPrefix)
	k := &kernel{sig: translated.Signature(), binder: reflect.ValueOf(p.binders[goName]), files: p.files}
	for i, param := range k.sig.Params {
		if strs.HasPrefix(param.Name, lang.GoParamPrefix) || strs.HasPrefix(param.Name, lang.GoSamplerPrefix) {
			k.visible = append(k.visible, i)
		}
	}
	switch {
	case k.fitsText():
	case bits.UintSize == 32:
		return nil, errors.New("the Go function's parameters are not laid out as in a kernel, where an int has 64 bits; " +
			"use the go device on a 64-bit machine or, if they have changed, run go generate")
	default:
		return nil, errors.New("the Go function's parameters are not those that were translated; run go generate")
	}
	return k, nil
}

// fitsText reports whether the binder can take arguments that suit the signature.
func (k *kernel) fitsText() bool {
	if k.binder.Kind() != reflect.Func || k.binder.IsNil() {
		return false
	}
	f := k.binder.Type()
	bindsItem := f.NumOut() == 1 && f.Out(0) == reflect.TypeFor[func(kern.Item)]()
	if !bindsItem || f.IsVariadic() || f.NumIn() != len(k.visible) {
		return false
	}
	for n, i := range k.visible {
		if !fits(f.In(n), k.sig.Params[i].Type) {
			return false
		}
	}
	return true
}

func fits(g reflect.Type, c *lang.Type) bool {
	switch c.Kind {
	case lang.Image:
		return imageTypes()[g] != nil
	case lang.Pointer:
		return g.Kind() == reflect.Slice && fits(g.Elem(), c.Elem)
	}
	return int(g.Size()) == c.Size
}
