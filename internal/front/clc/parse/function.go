package parse

import (
	"cmp"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// MaxOverloads bounds the functions that share a name.
const MaxOverloads = 1024

// maxSkipped bounds the tokens of a function after the place where it became too large.
const maxSkipped = 1 << 21

// function is a function with what the checker knows of it.
type function struct {
	ast.Func
	overloadable, static bool
	jumpTargets
	labels map[*pp.Symbol]*label
	calls  []callSite
	nodes  int

	height            int // its levels of calls, once it is visited
	visiting, visited bool
}

// declareFunction returns the function that d declares, new or not.
func (p *parser) declareFunction(s *specifiers, d *declarator) *function {
	o := p.linked[d.id.Sym]
	if o == nil {
		o = &object{}
		p.linked[d.id.Sym] = o
	}
	if p.lookup(d.id.Sym).object != o {
		p.declare(d.id, o)
	}
	f := p.previousDeclaration(o, d)
	if f == nil {
		if len(o.overloads) == MaxOverloads {
			p.log.Limitf(d.id.Pos, "'%s' exceeds the limit of %d overloads", d.id.Text(), MaxOverloads)
		}
		p.count(6)
		f = &function{Func: ast.Func{Name: d.id.Text(), Pos: d.id.Pos, Type: d.typ}}
		lists.Push(&o.overloads, f)
		lists.Push(&p.functions, f)
	}
	f.overloadable = f.overloadable || d.attrs.overloadable
	f.Inlining = max(f.Inlining, d.attrs.inlining)
	f.Attributes = ast.Attributes{
		WorkGroupSize:     cmp.Or(d.attrs.WorkGroupSize, f.WorkGroupSize),
		WorkGroupSizeHint: cmp.Or(d.attrs.WorkGroupSizeHint, f.WorkGroupSizeHint),
		SubGroupSize:      cmp.Or(d.attrs.SubGroupSize, f.SubGroupSize),
	}
	if f.Kernel = f.Kernel || s.kernel; f.Kernel {
		f.Doc = cmp.Or(p.log.Set.Comment(s.pos), f.Doc)
		p.checkKernel(s, d)
		if lists.Any(o.overloads, func(g *function) bool { return g != f && g.Kernel }) {
			p.log.Errorf(d.id.Pos, "kernel '%s' cannot be overloaded", f.Name)
		}
	}
	p.portableFunction(f, s, d)
	return f
}

func (p *parser) previousDeclaration(o *object, d *declarator) *function {
	for _, f := range o.overloads {
		same := types.SameParams(f.Type, d.typ)
		if same && types.Same(f.Type.Elem, d.typ.Elem) {
			return f
		}
		if same || !f.overloadable && !d.attrs.overloadable {
			p.log.Errorf(d.id.Pos, "conflicting types for '%s'", f.Name)
			p.log.Notef(f.Pos, "previous declaration is here")
			o.overloads = nil
			break
		}
	}
	return nil
}

func (p *parser) checkKernel(s *specifiers, d *declarator) {
	if k := d.typ.Elem.Kind; k != types.Void && k != types.Invalid {
		p.log.Errorf(d.id.Pos, "a kernel must have the return type void")
	}
	if s.storage == kwStatic {
		p.log.Errorf(d.id.Pos, "a kernel cannot be declared static")
	}
	for _, param := range d.params {
		switch t := param.v.Type; {
		case t.Kind == types.Pointer && (t.Elem.Space == lang.Private || t.Elem.Space == lang.Generic):
			p.log.Errorf(param.v.Pos, "a kernel's pointer parameter must point to the global, constant or local address space")
		case t.Kind == types.Bool, t.Kind == types.Event,
			t.Name == "size_t" && t.Kind == types.ULong, t.Name == "ptrdiff_t" && t.Kind == types.Long:
			p.log.Errorf(param.v.Pos, "'%v' cannot be used as the type of a kernel parameter", t.With(0, lang.NoSpace))
		default:
			p.portableKernelParameter(param.v)
		}
	}
}

// function-definition = specifiers declarator block
func (p *parser) functionBody(f *function, d *declarator) {
	if f.Body != nil {
		p.redefinition(d.id, f.Pos)
		f = &function{Func: ast.Func{Name: f.Name, Kernel: f.Kernel}}
	} else if f.Kernel {
		lists.Push(&p.unit.Kernels, &f.Func)
	}
	f.Pos, f.Type, f.Locals = d.id.Pos, d.typ, len(d.params)
	p.fn = f
	scope := p.openScope()
	for i, param := range d.params {
		v := param.v
		v.Index = int32(i)
		lists.Push(&f.Params, v)
		p.define(v)
		if param.id.Sym != nil {
			p.declare(param.id, &object{variable: v})
		}
	}
	if t := d.typ.Elem; t.Kind != types.Void {
		p.define(&ast.Var{Name: "the result of " + f.Name, Pos: f.Pos, Type: t})
	}
	p.fn = nil
	braces, contract := p.braces, p.contract
	unwound := p.unwinds(func() {
		p.fn = f
		f.Body = p.blockItems()
	})
	p.closeScope(scope)
	if unwound { // blockItems recovers from all else
		p.skipOversized(f, braces)
		f.Body, f.calls, p.contract = p.stmt(ast.Block, f.Pos), nil, contract
		return
	}
	p.checkLabels()
	if d.typ.Elem.Kind > types.Void && p.log.Errors == 0 && fallsThrough(f.Body) {
		p.log.Warnf(p.prev.Pos, "non-void function '%s' does not return a value on every path", f.Name)
	}
	p.fn = nil
}

// skipOversized passes over the rest of a function, so that the program's other kernels can
// run. If even that would take long, the program is refused.
func (p *parser) skipOversized(f *function, braces int) {
	for skipped := 0; p.braces > braces && p.tok.Kind != pp.EOF; skipped++ {
		if skipped == maxSkipped {
			p.log.Limitf(f.Pos, "%s", f.TooLarge())
		}
		p.next()
	}
}

// fallsThrough reports whether control plainly reaches the end of s.
func fallsThrough(s *ast.Stmt) bool {
	for ; s != nil && s.Kind == ast.If; s = s.Else {
		if s.X.Op == ast.Const {
			return false
		}
		if fallsThrough(s.Body) {
			return true
		}
	}
	switch {
	case s == nil:
		return true
	case s.Kind == ast.Block:
		return !lists.Any(s.List, func(s *ast.Stmt) bool { return !fallsThrough(s) })
	case s.Kind == ast.While:
		return s.X != nil && s.X.Op != ast.Const
	}
	// A cast to void may be __builtin_unreachable().
	return s.Kind == ast.Declare || s.Kind == ast.Eval && s.X.Op != ast.Convert
}

// forward defines a function that is only a prototype of a built-in one.
func (p *parser) forward(f *function) {
	p.fn = f
	defer func() { p.fn = nil }()
	args := make([]*ast.Expr, len(f.Type.Params))
	for i, t := range f.Type.Params {
		lists.Push(&f.Params, p.newVar("", f.Pos, t))
		args[i] = p.ref(f.Pos, f.Params[i])
	}
	c, err := p.resolve(f.Name, args)
	if err != nil || c.Ambiguous || !types.Same(c.Result, f.Type.Elem) {
		return
	}
	result := p.stmt(ast.Return, f.Pos)
	result.X = p.resolvedCall(f.Pos, c, args)
	f.Body = p.stmt(ast.Block, f.Pos)
	add(f.Body, result)
}
