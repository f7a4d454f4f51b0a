package spirv

import (
	"strconv"

	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
)

// Program is a module that is ready to give IR. It is safe for concurrent use.
type Program struct {
	*Translation
	Initializers []*ast.Func // the module's
	module       *Module
	name         string
	checked      *clc.Program
}

// Build checks the module's functions. Where the module has no line numbers,
// positions are the lines of its disassembly, in a file of the given name. An
// error from the front end is a [*lang.BuildError].
func (m *Module) Build(name string, fastMath bool) (*Program, error) {
	t, err := m.translate(true)
	if err != nil {
		return nil, err
	}
	p := &Program{Translation: t, Initializers: m.Initializers, module: m, name: name}
	p.checked, err = clc.Compile(name, t.Text, clc.Options{FastMath: fastMath && !m.Strict, NoWarnings: true, Restate: p.restate})
	return p, err
}

// Translated returns one of the module's Kernels or Initializers as OpenCL C, or nil
// if it cannot run.
func (p *Program) Translated(k *ast.Func) *ast.Func { return p.checked.Kernel(p.Symbols[k.Name]) }

// Lower returns the IR of one of the module's Kernels or Initializers.
func (p *Program) Lower(k *ast.Func, o clc.LowerOptions) (*ir.Func, error) {
	if err := p.Errors[k.Name]; err != nil {
		return nil, err
	}
	f, err := p.checked.Lower(p.Translated(k), o)
	if err != nil {
		return nil, err
	}
	locate := f.Locate
	f.Name, f.Locate = k.Name, func(pos ir.Pos) lang.Position { return p.position(locate(pos).Line) }
	for i := range f.Params {
		f.Params[i].Name = k.Params[i].Name
	}
	for i := range f.Regions {
		p.rename(&f.Regions[i], k)
	}
	return f, nil
}

// rename gives a region the name that the module has for it. A Static is
// shared by name, so its own stays part of that.
func (p *Program) rename(r *ir.Region, k *ast.Func) {
	id, err := strconv.ParseUint(r.Name[min(1, len(r.Name)):], 10, 32)
	switch {
	case r.Origin == ir.Argument:
		r.Name = k.Params[r.Param].Name
	case err != nil:
	case r.Origin == ir.Static:
		r.Name = p.module.names[spv.ID(id)] + "%" + r.Name[1:]
	default:
		r.Name = p.module.nameOf(spv.ID(id))
	}
}

// position returns where a line of the disassembly came from.
func (p *Program) position(line int) lang.Position {
	m := p.module
	for i := min(line-spv.Line(0), len(m.binary.Instructions)-1); i >= 0; i-- {
		if in := m.at(i); in.Op == spv.OpLine {
			return lang.Position{File: m.text(in.Args[0]), Line: int(in.Args[1]), Column: int(in.Args[2])}
		} else if in.Op == spv.OpNoLine || in.Op == spv.OpLabel || in.Op == spv.OpFunctionEnd {
			break
		}
	}
	return lang.Position{File: p.name, Line: line}
}

// restate ties a diagnostic of the front end to the module.
func (p *Program) restate(d lang.Diagnostic, overLimit bool) lang.Diagnostic {
	d.Pos = lang.Position(p.position(d.Pos.Line))
	if !overLimit {
		d.Message = "the module is damaged: as OpenCL C, " + d.Message
	}
	return d
}
