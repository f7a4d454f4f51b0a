// Package golang translates kernels in Go to OpenCL C 1.2.
//
// It walks a kernel once, as an interpreter would, but writes C where that would
// compute. Every call is inlined, so each has its own type arguments, its own function
// arguments and its own address spaces, none of which C could pass.
//
//   - Plain data, which has no pointers, is a C value with Go's layout (ctype.go).
//     Anything else is spread over several C variables (value.go).
//   - A pointer to plain data is a C pointer. Its address space is found at the end,
//     from where addresses flow (flow.go).
//   - A function, or a pointer to something spread, is a number that chooses among the
//     few things that it can be (target.go).
//   - Where Go could panic there is a check, which guards the access that follows
//     (place.go). prelude.cl says what a device does with it.
package golang

import (
	"context"
	_ "embed"
	"fmt"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/cleat-go/cleat/internal/front/golang/code"
	"github.com/cleat-go/cleat/internal/front/golang/load"
	"github.com/cleat-go/cleat/internal/lang"
)

// A Translation is the kernels of one Go file, as OpenCL C.
type Translation struct {
	Name string // the file's base name
	Text string
	// Digest stands for the declarations that the kernels reach, outside the standard
	// library. It also ends the first line of Text.
	Digest string
	// Files has the path on this disk of each file that Text names.
	Files map[string]string
	Read  []string // every Go file that was read
	// Package has only what the kernels reach.
	Package *types.Package
	Kernels []Kernel
}

// A Kernel is a function with the mark //cleat:kernel.
type Kernel struct {
	Name, Doc string
	Func      *types.Func
}

//go:embed prelude.cl
var prelude string

// A translator holds what the kernels of a file share.
type translator struct {
	ctx     context.Context
	program *load.Program
	info    *types.Info
	unit    *code.Unit
	report

	instances *types.Context
	ctypes    map[types.Type]string
	plain     map[types.Type]bool
	mutable   map[*types.Var]int    // in how many places each variable may change
	surveyed  map[token.Pos]bool    // functions whose variables are in mutable
	broken    map[types.Object]bool // declarations with type errors
	computed  map[initial]*outcome
}

// Translate translates the kernels of a Go file. What cannot be translated is a
// [*lang.BuildError], which has all that was found.
func Translate(ctx context.Context, file string) (*Translation, error) {
	program, err := load.Load(ctx, file)
	if err != nil {
		return nil, err
	}
	t := &translator{
		ctx: ctx, program: program, info: program.Info, unit: newLibrary(), instances: types.NewContext(),
		ctypes: map[types.Type]string{}, plain: map[types.Type]bool{}, mutable: map[*types.Var]int{},
		surveyed: map[token.Pos]bool{}, broken: map[types.Object]bool{}, computed: map[initial]*outcome{},
	}
	out := &Translation{Name: filepath.Base(file), Package: program.Package}

	marked, stray := program.Marked()
	for _, pos := range stray {
		t.refuseAt(trail{pos: pos}, "this mark has no effect; write //cleat:kernel, with no space, on the line before a function")
	}
	var funcs []*code.Func
	for _, decl := range marked {
		fn, _ := t.info.Defs[decl.Name].(*types.Func)
		out.Kernels = append(out.Kernels, Kernel{Name: decl.Name.Name, Doc: decl.Doc.Text(), Func: fn})
		funcs = append(funcs, t.kernel(decl, fn))
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case len(t.diagnostics) > 0:
		return nil, &lang.BuildError{Source: out.Name, Diagnostics: t.diagnostics, Log: t.log.String()}
	case len(marked) == 0:
		return nil, fmt.Errorf("%s has no kernels; write //cleat:kernel on the line before each", file)
	}

	out.Digest, out.Files, out.Read = program.Digest(), program.Files(), program.Read()
	out.Text = fmt.Sprintf("// Written by cleat gen from %s. Sources: %s\n%s", oneLine(out.Name), out.Digest, t.text(funcs...))
	if !slices.ContainsFunc(funcs, isLarge) {
		out.Text += lang.GoSmallMark
	}
	if at, needed := t.unit.FirstUse(funcs, "double"); needed {
		out.Text += fmt.Sprintf("%s%s:%d\n", lang.GoDoubleMark, oneLine(at.File), at.Line)
	}
	return out, nil
}

// isLarge reports whether a kernel might need more than 64 of a GPU's registers.
func isLarge(f *code.Func) bool {
	const maxSmall = 250 // statements, of which proofs may be half
	hasArray := slices.ContainsFunc(f.Variables, func(v *code.Variable) bool { return strings.HasPrefix(v.Type, "go_array") })
	return hasArray || len(slices.Collect(code.All(f.Body))) > maxSmall
}

func (t *translator) text(funcs ...*code.Func) string {
	// The prelude has a name of its own, or its lines would pass for the Go file's.
	return "#line 1 \"<cleat>\"\n" + strings.ReplaceAll(prelude, "\r\n", "\n") + "\n" + t.unit.Print(funcs)
}

// oneLine keeps a file's name from ending the line that it is written in.
func oneLine(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, name)
}
