package parse

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/constant"
	"github.com/cleat-go/cleat/internal/front/clc/pp"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
)

// prefix applies +, -, ~ or !.
func (p *parser) prefix(op pp.Token, x *ast.Expr) *ast.Expr {
	lane := x.Type.Lane()
	p.portableOperands(op.Pos, x.Type, x.Type)
	switch {
	case isBad(x):
		return x
	case op.Kind == pp.Not && lane.IsScalar():
		p.portableLogic(op.Pos, x.Type)
		op.Kind = pp.Eq
		return p.operate(op, x, p.convert(p.constant(op.Pos, intType, 0), x.Type))
	case op.Kind == pp.Tilde && lane.IsInteger():
		return p.negate(ast.Complement, op.Pos, p.promote(x))
	case op.Kind == pp.Minus && lane.IsArithmetic():
		return p.negate(ast.Neg, op.Pos, p.promote(x))
	case op.Kind == pp.Plus && lane.IsArithmetic():
		return p.detach(p.promote(x))
	}
	return p.fail(op.Pos, "invalid argument type '%v' to unary '%v'", x.Type.Plain(), op.Kind)
}

func (p *parser) negate(op ast.Op, at source.Pos, x *ast.Expr) *ast.Expr {
	if x.Op == ast.Const {
		return p.constant(at, x.Type, constant.Unary(op, x.Type.Kind, x.Val))
	}
	return p.node(op, at, x.Type.Plain(), x, nil)
}

// operate applies a binary operator to two values.
func (p *parser) operate(token pp.Token, x, y *ast.Expr) *ast.Expr {
	op, at := token.Kind.Operator(), token.Pos
	a, b := x.Type, y.Type
	integers := a.Lane().IsInteger() && b.Lane().IsInteger()
	p.portableOperands(at, a, b)
	if op >= ast.AndAnd {
		p.portableLogic(x.Pos, a)
		p.portableLogic(y.Pos, b)
	}
	var e *ast.Expr
	switch {
	case isBad(x) || isBad(y):
		return p.bad(at)
	case op >= ast.AndAnd && a.Kind.IsScalar() && b.Kind.IsScalar():
		e = p.logical(op, at, p.condition(x), p.condition(y))
	case a.Kind == types.Pointer || b.Kind == types.Pointer:
		e = p.pointerOperation(op, at, x, y)
	case !integers && (op == ast.Rem || op >= ast.Shl && op <= ast.Or):
	case op == ast.Shl || op == ast.Shr:
		if b.Kind != types.Vector || b.Lanes() == a.Lanes() {
			x = p.promote(x)
			e = p.arithmetic(op, at, x, p.convert(p.promote(y), x.Type))
		}
	default:
		if t := p.commonType(at, x, y); t != nil {
			e = p.arithmetic(op, at, p.convert(p.widen(x, t), t), p.convert(p.widen(y, t), t))
		}
	}
	if e == nil {
		return p.fail(at, "invalid operands to binary '%v' ('%v' and '%v')", token.Kind, a.Plain(), b.Plain())
	}
	return e
}

// widen makes a bool that meets a vector 1, where a cast would make it -1.
func (p *parser) widen(e *ast.Expr, to *types.Type) *ast.Expr {
	if e.Type.Kind == types.Bool && to.Kind == types.Vector {
		return p.promote(e)
	}
	return e
}

// commonType applies the usual arithmetic conversions, or returns nil.
func (p *parser) commonType(at source.Pos, x, y *ast.Expr) *types.Type {
	if y.Type.Kind == types.Vector {
		x, y = y, x
	}
	a, b := x.Type, y.Type
	switch lane := a.Lane(); {
	case !lane.IsArithmetic() || !b.Lane().IsArithmetic():
		return nil
	case a.Kind != types.Vector:
		return types.Scalar(max(promoted(a.Kind), promoted(b.Kind)))
	case b.Kind == types.Vector && !types.Same(a, b), b.Kind.IsFloat() && !lane.IsFloat():
		return nil
	case b.Kind != types.Vector && b.Kind > lane:
		p.checkOutranking(at, y, a.Plain())
	}
	return a.Plain()
}

// arithmetic applies an operator to operands of one type.
func (p *parser) arithmetic(op ast.Op, at source.Pos, x, y *ast.Expr) *ast.Expr {
	t, kind := x.Type.Plain(), x.Type.Kind
	if op >= ast.Less {
		if t = intType; kind == types.Vector {
			t = types.Vec(x.Type.Lane().Signed(), x.Type.Lanes())
		}
	}
	if x.Op == ast.Const && y.Op == ast.Const {
		if v, ok := constant.Binary(op, kind, x.Val, y.Val); ok {
			if kind.IsFloat() && p.discard == 0 {
				p.floatOperations++
			}
			return p.constant(at, t, v)
		}
	}
	e := p.node(op, at, t, x, y)
	switch {
	case op == ast.Div || op == ast.Rem:
		if kind.IsInteger() && isNull(y) && p.discard == 0 {
			p.log.Warnf(at, "division by zero is undefined")
		}
	case op > ast.Sub:
	case kind.IsSigned():
		e.Flags |= ast.NoWrap
	case p.contract && op != ast.Mul && t.Lane().IsFloat():
		e.Flags |= ast.Contract
	}
	return e
}

func (p *parser) logical(op ast.Op, at source.Pos, x, y *ast.Expr) *ast.Expr {
	switch {
	case x.Op != ast.Const:
		return p.node(op, at, intType, x, y)
	case (x.Val != 0) == (op == ast.OrOr):
		return p.convert(x, intType)
	}
	return p.convert(y, intType)
}

// pointerOperation applies an operator with a pointer operand, or returns nil.
func (p *parser) pointerOperation(op ast.Op, at source.Pos, x, y *ast.Expr) *ast.Expr {
	switch a, b := x.Type, y.Type; {
	case op.IsComparison():
		if t := p.commonPointer(at, x, y); t != nil {
			return p.arithmetic(op, at, p.convert(x, t), p.convert(y, t))
		}
	case op == ast.Add && a.Kind.IsInteger():
		return p.offset(at, y, x, 1)
	case op == ast.Add && b.Kind.IsInteger():
		return p.offset(at, x, y, 1)
	case op == ast.Sub && b.Kind.IsInteger():
		return p.offset(at, x, y, -1)
	case op == ast.Sub && a.Kind == b.Kind && types.Same(a.Elem, b.Elem) && p.commonPointer(at, x, y) != nil:
		e := p.node(ast.PtrDiff, at, longType, x, y)
		e.Val = uint64(max(p.stride(at, a), 1))
		return e
	}
	return nil
}

// commonPointer returns the pointer type that both values convert to, or nil.
func (p *parser) commonPointer(at source.Pos, x, y *ast.Expr) *types.Type {
	a, b := x.Type, y.Type
	switch {
	case a.Kind == types.Pointer && isNull(y):
		return a.Plain()
	case b.Kind == types.Pointer && isNull(x):
		return b.Plain()
	case a.Kind == types.Pointer && b.Kind.IsInteger(), b.Kind == types.Pointer && a.Kind.IsInteger():
		p.log.Warnf(at, "mixing a pointer and an integer ('%v' and '%v')", a.Plain(), b.Plain())
		if a.Kind == types.Pointer {
			return a.Plain()
		}
		return b.Plain()
	case a.Kind != b.Kind:
		return nil
	}
	if b.Elem.Space == lang.Generic {
		a, b = b, a
	}
	if !p.encloses(a.Elem.Space, b.Elem.Space) {
		return nil
	}
	elem := a.Elem
	if !types.Same(elem, b.Elem) {
		if !pointeesMatch(elem, b.Elem) {
			p.log.Warnf(at, "pointer type mismatch ('%v' and '%v')", x.Type.Plain(), y.Type.Plain())
		}
		elem = voidType
	}
	return types.PointerTo(elem.With(a.Elem.Qual|b.Elem.Qual, a.Elem.Space))
}

// stride returns the size of what a pointer points to; as in GNU C, 1 for void.
func (p *parser) stride(at source.Pos, pointer *types.Type) int64 {
	if t := pointer.Elem; !t.Complete() && t.Kind != types.Void {
		p.log.Errorf(at, "arithmetic on a pointer to the incomplete type '%v'", t.Plain())
	}
	return pointer.Elem.Size()
}

func (p *parser) offset(at source.Pos, pointer, index *ast.Expr, sign int64) *ast.Expr {
	e := p.node(ast.PtrAdd, at, pointer.Type.Plain(), pointer, p.convert(index, longType))
	e.Val = uint64(sign * p.stride(at, pointer.Type))
	return e
}

// choice is c ? x : y.
func (p *parser) choice(at source.Pos, c, x, y *ast.Expr) *ast.Expr {
	p.portableChoice(c, x)
	if c.Type.Kind != types.Vector {
		c = p.condition(c)
	}
	if isBad(c) || isBad(x) || isBad(y) {
		return p.bad(at)
	}
	t := p.choiceType(at, c, x, y)
	if t == nil {
		return p.fail(at, "incompatible operand types ('%v' and '%v')", x.Type.Plain(), y.Type.Plain())
	}
	if mask := c.Type; mask.Kind == types.Vector &&
		(!mask.Lane().IsInteger() || mask.Lanes() != t.Lanes() || mask.Size() != t.Size()) {
		return p.fail(at, "a vector condition of type '%v' cannot select from '%v'", mask.Plain(), t)
	}
	args := []*ast.Expr{p.convert(p.widen(x, t), t), p.convert(p.widen(y, t), t)}
	if c.Op == ast.Const {
		return p.detach(args[1-c.Val])
	}
	e := p.list(ast.Cond, at, t, args)
	e.X = c
	p.adopt(e, c)
	return e
}

func (p *parser) choiceType(at source.Pos, c, x, y *ast.Expr) *types.Type {
	switch a, b := x.Type, y.Type; {
	case c.Type.Kind == types.Vector && a.Kind.IsArithmetic() && b.Kind.IsArithmetic():
		return types.Vec(max(a.Kind, b.Kind, types.Char), c.Type.Lanes())
	case a.Kind == types.Void || b.Kind == types.Void:
		return voidType
	case a.Kind == types.Pointer || b.Kind == types.Pointer:
		return p.commonPointer(at, x, y)
	case !a.Lane().IsArithmetic() && types.Same(a, b):
		return a.Plain()
	}
	return p.commonType(at, x, y)
}

// orElse is GNU C's x ?: y, which evaluates x once.
func (p *parser) orElse(at source.Pos, x, y *ast.Expr) *ast.Expr {
	if x.Op == ast.Const || !x.Type.Kind.IsScalar() {
		return p.choice(at, p.condition(x), x, y)
	}
	if p.fn == nil {
		return p.fail(at, "expression is not a compile-time constant")
	}
	temporary := p.ref(at, p.newVar("condition", at, x.Type.Plain()))
	return p.choice(at, p.assign(ast.Assign, at, temporary, x), temporary, y)
}
