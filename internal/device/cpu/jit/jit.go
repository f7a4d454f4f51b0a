// Package jit is the engine that runs a kernel as machine code. It decides what
// to specialise a launch to, drives the compiler's passes, and owns executable
// memory, workers' frames and the way into generated code.
package jit

import (
	"runtime/debug"
	"slices"
	"time"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
	"github.com/cleat-go/cleat/internal/target/native/thin"
)

// Target is an instruction set.
type Target = isel.Target

// A narrowable target has registers of more than eight lanes, and knows one that has not.
type narrowable interface{ Narrower() Target }

// Compiler makes kernels for a target.
type Compiler struct {
	Target Target
	// Choose, if set, replaces the tuner. It is given the way that would be tried
	// first, and may change it; that is then kept.
	Choose func(f *ir.Func, way *spmd.Machine)
	// Eager does for launches of any size what pays only for large ones.
	Eager bool
	// General gives every launch the code that a kernel falls back on after many kinds.
	General bool
	// After, if set, is shown the function after each pass.
	After func(pass string, f *ir.Func)
}

// Load returns a kernel for f, which is finished and has no image operations.
// It only reads f, and compiles when it sees a launch.
func (c Compiler) Load(f *ir.Func) (launch.Kernel, error) { return newKernel(c, f), nil }

// Compiled is a kernel's machine code for one kind of launch.
type Compiled struct {
	*spmd.Program
	*regalloc.Code
	Target Target
}

// Compile returns the code that the first launch of f would run, if it is l.
// The target need not be this processor's.
func (c Compiler) Compile(f *ir.Func, l *launch.Launch) (*Compiled, error) {
	k := newKernel(c, f)
	s, err := k.prepare(k.describe(l, k.General, new(key)).spec(k))
	if err != nil {
		return nil, err
	}
	return s.compile(s.machine)
}

// source is a kernel that is prepared for one kind of launch.
type source struct {
	*spmd.Kernel
	target  Target
	machine spmd.Machine // the way to try first
	config  opt.Config
}

// guard turns a bug in the compiler into an error.
func guard(err *error) {
	if p := recover(); p != nil {
		*err = errs.Errorf("internal error in the compiler: %v\n%s", p, debug.Stack())
	}
}

func (k *kernel) prepare(spec *spmd.Spec) (s *source, err error) {
	defer countCompileTime(time.Now())
	defer guard(&err)
	s = &source{target: k.targetFor(spec), config: opt.Config{After: k.After}}
	s.machine = s.target.Machine()
	s.Kernel, err = spmd.Prepare(k.f.Clone(), spec, s.machine.Width, s.config)
	if err != nil {
		return nil, err
	}
	if wide := k.Target.Machine(); wide.Width > s.machine.Width && s.PacksFill(&s.machine, &wide) {
		wide.Items = s.machine.Width
		s.target, s.machine = k.Target, wide
	}
	_, s.machine.Spread = s.Spreads()
	s.machine.Stream = spec.Huge
	if k.Choose != nil {
		k.Choose(k.f, &s.machine)
	}
	return s, nil
}

func (s *source) compile(m spmd.Machine) (_ *Compiled, err error) {
	defer countCompileTime(time.Now())
	defer guard(&err)
	p, err := s.Vectorise(m)
	if err != nil {
		return nil, err
	}
	for _, f := range p.Funcs() {
		machine := s.target.Legal()
		s.config.Run(f, opt.Limbs, thin.Lanes(m.Width, machine.Does(ir.PackedPairs, ir.U8)), machine.Pass(), opt.Hoist)
	}
	compiled := &Compiled{p, s.target.Generate(p), s.target}
	p.Func, p.Routines = nil, nil
	return compiled, nil
}

// targetFor returns a target with narrower registers if those fit the rows of
// a group and the widest do not.
func (k *kernel) targetFor(spec *spmd.Spec) Target {
	if k.f.SubGroup != 0 { // it is a vector, which must fill its registers
		if wide, ok := k.Target.(narrowable); ok && k.f.SubGroup < k.Target.Machine().Width {
			return wide.Narrower()
		}
		return k.Target
	}
	const longRow = 48 // a group of one such row loses little in its last vector
	if spec.Local[0] >= longRow && spec.Local[1]*spec.Local[2] == 1 {
		return k.Target
	}
	if row := int(spec.Local[0]); row%k.Target.Machine().Width != 0 && slices.Contains(Targets(), k.Target) {
		for _, t := range Targets() {
			if width := t.Machine().Width; width < k.Target.Machine().Width && row%width == 0 {
				return t
			}
		}
	}
	return k.Target
}
