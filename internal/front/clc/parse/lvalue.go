package parse

import (
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
)

func (p *parser) deref(at source.Pos, x *ast.Expr) *ast.Expr {
	switch {
	case isBad(x):
		return x
	case x.Type.Kind != types.Pointer:
		return p.fail(at, "indirection requires a pointer operand ('%v' is invalid)", x.Type.Plain())
	}
	e := p.node(ast.Deref, at, x.Type.Elem, x, nil)
	e.Flags |= ast.LValue
	return e
}

func (p *parser) addressOf(at source.Pos, x *ast.Expr) *ast.Expr {
	switch k := x.Type.Kind; {
	case isBad(x):
		return x
	case x.Op == ast.Swizzle || x.Op == ast.Lane:
		return p.fail(at, "cannot take the address of a vector's component")
	case x.Flags&ast.LValue == 0 || k == types.Image || k == types.Sampler:
		return p.fail(at, "cannot take the address of a value of type '%v'", x.Type.Plain())
	}
	return p.address(at, x, x.Type)
}

// address returns the address of x as a pointer to elem.
func (p *parser) address(at source.Pos, x *ast.Expr, elem *types.Type) *ast.Expr {
	if x.Var != nil {
		x.Var.Addressed = true
	}
	mayChange(x, 1)
	return p.node(ast.AddrOf, at, types.PointerTo(elem), x, nil)
}

// mayChange adds n to the Changes of the variable that x is a part of.
func mayChange(x *ast.Expr, n int32) {
	for {
		switch {
		case x.Op == ast.Ref:
			x.Var.Changes += n
			return
		case x.Op == ast.Member || x.Op == ast.Swizzle || x.Op == ast.Lane:
			x = x.X
		case x.Op == ast.Deref && x.X.Op == ast.PtrAdd && x.X.X.Op == ast.AddrOf:
			x = x.X.X.X
		default:
			return
		}
	}
}

// index is x[i].
func (p *parser) index(at source.Pos, x, i *ast.Expr) *ast.Expr {
	if x = p.rvalue(x); i.Type.Kind == types.Pointer {
		x, i = i, x
	}
	switch t := x.Type; {
	case isBad(x) || isBad(i):
		return p.bad(at)
	case t.Kind != types.Pointer && t.Kind != types.Vector:
		return p.fail(at, "subscripted value is not an array, pointer or vector")
	case !i.Type.Kind.IsInteger():
		return p.fail(i.Pos, "array subscript is not an integer")
	case t.Kind == types.Pointer:
		if x.Op == ast.AddrOf {
			mayChange(x.X, -1) // this pointer goes no further
		}
		return p.deref(at, p.offset(at, x, i, 1))
	case i.Op == ast.Const && i.Val < uint64(t.Len):
		return p.components(ast.Swizzle, at, x, 1, i.Val)
	}
	e := p.components(ast.Lane, at, x, 1, 0)
	e.Y = p.convert(i, longType)
	p.adopt(e, e.Y)
	return e
}

// member is x.id or x->id.
func (p *parser) member(op pp.Token, x *ast.Expr, id pp.Token) *ast.Expr {
	if op.Kind == pp.Arrow {
		if x = p.rvalue(x); !isBad(x) && x.Type.Kind != types.Pointer {
			return p.fail(op.Pos, "'%v' is not a pointer; did you mean to use '.'?", x.Type.Plain())
		}
		x = p.deref(op.Pos, x)
	}
	switch t := x.Type; {
	case isBad(x):
		return x
	case t.Kind == types.Vector:
		p.countBitOperation()
		return p.swizzle(x, id)
	case t.IsRecord():
		return p.selectField(x, id)
	case t.Kind == types.Pointer:
		return p.fail(op.Pos, "'%v' is a pointer; did you mean to use '->'?", t.Plain())
	}
	return p.fail(op.Pos, "'%v' is not a struct, union or vector", x.Type.Plain())
}

func (p *parser) swizzle(x *ast.Expr, id pp.Token) *ast.Expr {
	name, lanes := id.Text(), x.Type.Lanes()
	var picks uint64
	// Half of a 3-vector is half of the 4-vector whose room it takes.
	half := (lanes + 1) / 2
	if first, step, ok := halfOf(name, half); ok {
		for i := range half {
			picks |= uint64(first+i*step) << (4 * i)
		}
		return p.components(ast.Swizzle, id.Pos, x, half, picks)
	}
	letters := "xyzw"
	switch {
	case len(name) > 1 && name[0]|0x20 == 's':
		name, letters = strings.ToLower(name[1:]), "0123456789abcdef"
	case strings.IndexByte("rgba", name[0]) >= 0:
		letters = "rgba"
	}
	for i, c := range []byte(name) {
		lane := strings.IndexByte(letters, c)
		if lane < 0 || lane >= lanes {
			return p.fail(id.Pos, "'%v' has no component '%s'", x.Type.Plain(), id.Text())
		}
		picks |= uint64(lane) << (4 * i)
	}
	if n := len(name); n != 1 && !types.ValidLanes(n) {
		return p.fail(id.Pos, "a vector cannot have %d components", n)
	}
	return p.components(ast.Swizzle, id.Pos, x, len(name), picks)
}

func halfOf(name string, half int) (first, step int, ok bool) {
	switch name {
	case "lo":
		return 0, 1, true
	case "hi":
		return half, 1, true
	case "even":
		return 0, 2, true
	case "odd":
		return 1, 2, true
	}
	return 0, 0, false
}

func (p *parser) components(op ast.Op, at source.Pos, x *ast.Expr, n int, picks uint64) *ast.Expr {
	t := types.Vec(x.Type.Lane(), n)
	if isReadOnly(x.Type) && x.Flags&ast.LValue != 0 {
		t = t.With(x.Type.Qual, x.Type.Space)
	}
	e := p.node(op, at, t, x, nil)
	e.Val = picks
	e.Flags |= x.Flags & ast.LValue
	return e
}

// modifiable reports whether x can be assigned to, and if not, says why.
func (p *parser) modifiable(at source.Pos, x *ast.Expr) bool {
	switch t := x.Type; {
	case isBad(x):
	case x.Flags&ast.LValue == 0:
		p.log.Errorf(at, "expression is not assignable")
	case t.Kind == types.Array || t.Kind == types.Image || t.Kind == types.Sampler || !t.Complete():
		p.log.Errorf(at, "type '%v' is not assignable", t)
	case isReadOnly(t) && x.Op == ast.Ref:
		p.log.Errorf(at, "cannot assign to the read-only variable '%s' of type '%v'", x.Var.Name, t)
		p.log.Notef(x.Var.Pos, "declared here")
	case isReadOnly(t):
		p.log.Errorf(at, "cannot assign to a read-only location of type '%v'", t)
	case repeatsComponent(x):
		p.log.Errorf(at, "cannot assign to a swizzle that repeats a component")
	default:
		return true
	}
	return false
}

func repeatsComponent(e *ast.Expr) bool {
	seen := 0
	for i := 0; e.Op == ast.Swizzle && i < e.Type.Lanes(); i++ {
		if seen>>e.Component(i)&1 != 0 {
			return true
		}
		seen |= 1 << e.Component(i)
	}
	return false
}

func (p *parser) assign(op ast.Op, at source.Pos, x, y *ast.Expr) *ast.Expr {
	if !p.modifiable(at, x) {
		return p.bad(at)
	}
	p.portableAssignment(at, x, y)
	mayChange(x, 1)
	return p.node(op, at, x.Type.Plain(), x, p.assignable(y, x.Type, assigning))
}

// update is a compound assignment with the binary operator token.
func (p *parser) update(op ast.Op, token pp.Token, x, y *ast.Expr) *ast.Expr {
	if !p.modifiable(token.Pos, x) {
		return p.bad(token.Pos)
	}
	if x.Type.Qual&types.Atomic != 0 {
		return p.fail(token.Pos, "an atomic object can only be changed by the atomic functions")
	}
	if y = p.rvalue(y); token.Kind == pp.Plus && x.Type.Kind != types.Pointer && y.Type.Kind == types.Pointer {
		return p.fail(token.Pos, "cannot add a pointer to '%v'", x.Type.Plain())
	}
	old := p.node(ast.Old, x.Pos, x.Type.Plain(), nil, nil)
	return p.assign(op, token.Pos, x, p.operate(token, old, y))
}

// increment applies ++ or --.
func (p *parser) increment(op ast.Op, token pp.Token, x *ast.Expr) *ast.Expr {
	if !isBad(x) && !x.Type.Lane().IsScalar() {
		return p.fail(token.Pos, "cannot apply '%v' to a value of type '%v'", token.Kind, x.Type.Plain())
	}
	if x.Type.Kind == types.Vector && x.Type.Lane().IsFloat() {
		p.unportable(token.Pos, "'%v' on a vector of floating type; add or subtract 1", token.Kind)
	}
	token.Kind += pp.Plus - pp.Inc
	return p.update(op, token, x, p.constant(token.Pos, types.Scalar(types.Char), 1))
}
