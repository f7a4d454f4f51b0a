// Package jit is the engine that runs a kernel as machine code. It decides what
// to specialise a launch to, drives the compiler's passes, and owns executable
// memory, workers' frames and the way into generated code.
package jit

import (
	"fmt"
	"io"
	"runtime/debug"
	"time"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/launch"
	"github.com/cleat-go/cleat/internal/legal"
	"github.com/cleat-go/cleat/internal/opt"
	"github.com/cleat-go/cleat/internal/regalloc"
	"github.com/cleat-go/cleat/internal/spmd"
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
	Lanes  int
}

// Compile returns the code that the first launch of f would run, if it is l.
// The target need not be this processor's.
func (c Compiler) Compile(f *ir.Func, l *launch.Launch) (*Compiled, error) {
	k := newKernel(c, f)
	return k.compile(k.describe(l, new(key)).spec(k))
}

func (k *kernel) compile(spec *spmd.Spec) (_ *Compiled, err error) {
	defer countCompileTime(time.Now())
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error in compiling %s: %v\n%s", k.f.Name, p, debug.Stack())
		}
	}()
	target := k.targetFor(spec)
	machine := target.Machine()
	machine.Lanes = k.Lanes
	config := &opt.Config{Aliased: spec.Aliased, Lenient: spec.Lenient, Verify: Verify, Dump: k.Dump}
	p, err := spmd.Compile(k.f.Clone(), spec, machine, config)
	if err != nil {
		return nil, err
	}
	if err := config.Run(p.Func, target.Legal(p).Pass(), opt.Hoist); err != nil {
		return nil, err
	}
	compiled := &Compiled{p, target.Generate(p), target, p.Func.Lanes}
	p.Func = nil
	return compiled, nil
}

// Verify makes every compiler verify the IR after each pass. Tests set it before
// they compile anything.
var Verify bool

// targetFor returns a target with narrower registers if those fit the rows of
// a group and the widest do not.
func (k *kernel) targetFor(spec *spmd.Spec) Target {
	if row := int(spec.Local[0]); row%k.Target.Machine().Width != 0 {
		for _, t := range Targets() {
			if width := t.Machine().Width; width < k.Target.Machine().Width && row%width == 0 {
				return t
			}
		}
	}
	return k.Target
}
