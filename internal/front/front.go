// Package front is the one door into the compiler. Given a source, in OpenCL C or
// SPIR-V, and its options:
//
//   - [Check] gives the checked program, which has the kernels' signatures and
//     lowers each to IR.
//   - [Flatten] gives one text for another compiler, and [LoadModule] a module for it.
//
// A fault in a source is a [*lang.BuildError].
package front

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/front/spirv"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// A Program has passed a front end. It is safe for concurrent use.
type Program struct {
	// Unit has the declarations. A module's has only kernels, without their bodies.
	*ast.Unit
	Warnings string

	// One of these is nil.
	Text   *clc.Program
	Module *spirv.Program

	declared lang.Signatures // a module's; see [lang.Source]
	goChecks bool            // see [CheckToRun]
	fastMath bool
}

// Extensions are those that the OpenCL C front end has, separated by spaces.
const Extensions = clc.Extensions

// Check parses and checks a source.
func Check(src *lang.Source, opts *lang.Options) (*Program, error) {
	return check(src, opts, false, false)
}

// CheckWithMacros is [Check] that also finds the macros which stand for numbers.
func CheckWithMacros(src *lang.Source, opts *lang.Options) (*Program, error) {
	return check(src, opts, true, false)
}

// CheckToRun is [Check] for the built-in device, which makes the checks of a kernel
// in Go itself; see [lang.GoChecksMacro].
func CheckToRun(src *lang.Source, opts *lang.Options) (*Program, error) {
	return check(src, opts, false, true)
}

func check(src *lang.Source, opts *lang.Options, macros, goChecks bool) (*Program, error) {
	m, err := LoadModule(src, opts, true)
	if err != nil {
		return nil, err
	}
	o, err := compilerOptions(src, opts)
	if err != nil {
		return nil, err
	}
	if m != nil {
		built, err := m.Build(src.Name, o.FastMath)
		if err != nil {
			return nil, m.failure(err)
		}
		unit := &ast.Unit{Kernels: m.Kernels}
		return &Program{Unit: unit, Warnings: m.Warnings(built.Translation), Module: built, declared: m.declared, fastMath: o.FastMath && !m.Strict}, nil
	}
	o.Macros, o.GoChecks = macros, goChecks
	checked, err := clc.Compile(src.Name, string(src.Text), o)
	if err != nil {
		return nil, err
	}
	return &Program{Unit: checked.Unit, Warnings: checked.Warnings, Text: checked, goChecks: goChecks, fastMath: o.FastMath}, nil
}

// compilerOptions puts a build's options in the terms of package clc.
func compilerOptions(src *lang.Source, opts *lang.Options) (clc.Options, error) {
	o := clc.Options{
		Defines: slices.Clone(opts.Defines), IncludeDirs: slices.Clone(opts.IncludeDirs), ReadFile: src.Read, FastMath: opts.FastMath,
	}
	if opts.Standard != "" {
		if err := o.SetVersion(opts.Standard); err != nil {
			return o, err
		}
	}
	_ = o.Parse(strings.Join(opts.DriverFlags, " ")) // a flag that OpenCL does not define is for some driver
	return o, nil
}

// KernelNames lists the kernels in the order of the source.
func (p *Program) KernelNames() []string { return namesOf(p.Kernels) }

// Initializers lists what must be launched once, in order, before any kernel.
func (p *Program) Initializers() []string {
	if p.Module == nil {
		return nil
	}
	return namesOf(p.Module.Initializers)
}

//go:noinline
func namesOf(kernels []*ast.Func) []string {
	names := make([]string, len(kernels))
	for i, k := range kernels {
		names[i] = k.Name
	}
	return names
}

// declaration returns a kernel or an initializer, which must exist.
func (p *Program) declaration(name string) *ast.Func {
	all := p.Kernels
	if p.Module != nil {
		all = lists.Concat(all, p.Module.Initializers)
	}
	return all[slices.IndexFunc(all, func(k *ast.Func) bool { return k.Name == name })]
}

// HasVariables reports whether kernels can keep state at program scope.
func (p *Program) HasVariables() bool {
	if p.Module != nil {
		return p.Module.Variables
	}
	return lists.Any(p.Globals, func(v *ast.Var) bool { return v.Type.Space == lang.Global && v.Type.Qual&types.Const == 0 })
}

// LowerOptions say what a kernel's IR has besides its work.
type LowerOptions = clc.LowerOptions

// Lower returns the IR of a kernel or an initializer. A module takes only Inline and KeepMath.
func (p *Program) Lower(name string, o LowerOptions) (f *ir.Func, err error) {
	if p.Module != nil {
		f, err = p.Module.Lower(p.declaration(name), LowerOptions{Inline: o.Inline, KeepMath: o.KeepMath})
	} else {
		f, err = p.Text.Lower(p.declaration(name), o)
	}
	if err != nil {
		return nil, err
	}
	if p.goChecks && strs.HasPrefix(name, lang.GoKernelPrefix) {
		orderAsInGo(f)
	}
	f.Reorder = p.fastMath && !p.KeepsOrder
	return f, nil
}

// orderAsInGo makes a kernel's atomics sequentially consistent, as Go's are; its text has
// fences only for drivers. A kernel that uses the result of none cannot tell, and is left.
func orderAsInGo(f *ir.Func) {
	var atomics []*ir.Value
	uses, observed := f.CountUses(), false
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.OpAtomic {
				lists.Push(&atomics, v)
				observed = observed || uses[v.ID] > 0
			}
		}
	}
	if !observed {
		return
	}
	for _, v := range atomics {
		v.Promise = ir.Sync{Order: ir.SeqCst, Scope: ir.Device, Covers: ir.LocalMemory | ir.GlobalMemory}.Promise()
	}
}

// Line returns the text of the line at a position in the IR, if there is source.
func (p *Program) Line(pos ir.Pos) string {
	if p.Text == nil {
		return ""
	}
	return p.Text.Line(pos)
}

// Reader returns the [lang.Source.Read] for includes that lie in a file system.
// An absolute name starts at its root.
func Reader(fsys fs.FS) func(path string) ([]byte, error) {
	return func(path string) ([]byte, error) {
		path = strs.TrimPrefix(path, "/")
		if !fs.ValidPath(path) {
			return nil, fs.ErrNotExist
		}
		// Reading a pipe or a device might never end.
		info, err := fs.Stat(fsys, path)
		switch {
		case errors.Is(err, fs.ErrPermission), err == nil && info.IsDir():
			return nil, fs.ErrNotExist
		case err != nil:
			return nil, err
		case !info.Mode().IsRegular() || info.Size() > pp.MaxFlatBytes:
			return nil, errs.Errorf("it is not a regular file of at most %d MiB", pp.MaxFlatBytes>>20)
		}
		return fs.ReadFile(fsys, path)
	}
}
