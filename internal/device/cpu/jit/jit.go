// Package jit is the engine that runs a kernel as machine code. It decides what
// to specialise a launch to, drives the compiler's passes, and owns executable
// memory, workers' frames and the way into generated code.
package jit

import (
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"time"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/target/native/legal"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
)

// Target is an instruction set.
type Target interface {
	Name() string
	Machine() spmd.Machine
	Legal(*spmd.Program) legal.Target
	Generate(*spmd.Program) *regalloc.Code
}

// Compiler makes kernels for a target.
type Compiler struct {
	Target Target
	Lanes  int       // if not zero, overrides the choice of lanes
	Dump   io.Writer // if set, gets the function after each pass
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
	s, err := k.prepare(k.describe(l, new(key)).spec(k))
	if err != nil {
		return nil, err
	}
	return s.compile(s.machine)
}

// Tests set these before they compile anything.
var (
	// Verify makes every compiler verify the IR after each pass.
	Verify bool
	// Vary makes compilers start from any of the ways that tuning could reach,
	// picked by the size of the kernel, and use streaming stores at any size.
	Vary bool
	// Untuned keeps the first code for a launch, so that what runs is repeatable.
	Untuned bool
)

// source is a kernel that is prepared for one kind of launch.
type source struct {
	*spmd.Kernel
	target  Target
	machine spmd.Machine // the way to try first
	config  *opt.Config
}

// guard turns a bug in the compiler into an error.
func guard(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("internal error in the compiler: %v\n%s", p, debug.Stack())
	}
}

func (k *kernel) prepare(spec *spmd.Spec) (s *source, err error) {
	defer countCompileTime(time.Now())
	defer guard(&err)
	s = &source{target: k.targetFor(spec), config: &opt.Config{Verify: Verify, Dump: k.Dump}}
	s.machine = s.target.Machine()
	s.machine.Lanes, s.machine.Stream = k.Lanes, spec.Huge
	n, vary := k.f.Size(), Vary && k.Lanes == 0
	if vary {
		s.machine.Lanes, s.machine.Gathers, s.machine.Stream = [...]int{0, 1, 8, 16, 16, 32, 64}[n%7], n%2 == 0, n%3 == 0
		spec.Bulky = s.machine.Stream
	}
	if s.Kernel, err = spmd.Prepare(k.f.Clone(), spec, s.machine.Width, s.config); err != nil {
		return nil, err
	}
	can, first := s.Spreads()
	s.machine.Spread = first || can && vary && n%5 != 0
	return s, nil
}

func (s *source) compile(m spmd.Machine) (_ *Compiled, err error) {
	defer countCompileTime(time.Now())
	defer guard(&err)
	p, err := s.Vectorise(m)
	if err != nil {
		return nil, err
	}
	if err := s.config.Check(p.Func, "vectorise"); err != nil {
		return nil, err
	}
	if err := s.config.Run(p.Func, s.target.Legal(p).Pass(), opt.Hoist); err != nil {
		return nil, err
	}
	compiled := &Compiled{p, s.target.Generate(p), s.target}
	p.Func = nil
	return compiled, nil
}

// targetFor returns a target with narrower registers if those fit the rows of
// a group and the widest do not.
func (k *kernel) targetFor(spec *spmd.Spec) Target {
	if row := int(spec.Local[0]); row%k.Target.Machine().Width != 0 && slices.Contains(Targets(), k.Target) {
		for _, t := range Targets() {
			if width := t.Machine().Width; width < k.Target.Machine().Width && row%width == 0 {
				return t
			}
		}
	}
	return k.Target
}
