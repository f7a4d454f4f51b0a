package lower

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/constant"
	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
)

// value evaluates an expression.
func (l *lowerer) value(e *ast.Expr) value {
	l.descend(e.Pos)
	v := l.evaluate(e)
	l.depth--
	return v
}

func (l *lowerer) evaluate(e *ast.Expr) value {
	switch e.Op {
	case ast.Const:
		return l.constant(e.Type, &ast.Value{Lanes: []uint64{e.Val}})
	case ast.Ref, ast.Literal, ast.Deref, ast.Member, ast.Swizzle, ast.Lane:
		return l.read(e)
	case ast.AddrOf:
		return l.pointerValue(l.place(e.X).pointer)
	case ast.Convert:
		return l.convert(e)
	case ast.Bitcast:
		return l.bitcast(e)
	case ast.Vector:
		v := make(value, 0, e.Type.Len)
		for _, part := range e.Args {
			v = append(v, l.value(part)...)
		}
		return v
	case ast.Neg, ast.Complement:
		return l.unary(e)
	case ast.PtrAdd, ast.PtrDiff:
		return l.pointerArithmetic(e)
	case ast.Cond:
		return l.choice(e)
	case ast.Comma:
		l.value(e.X)
		return l.value(e.Y)
	case ast.Assign, ast.PostAssign:
		return l.assign(e)
	case ast.Old:
		l.prior = l.load(l.old)
		return l.prior
	case ast.Call:
		return l.call(e)
	case ast.Builtin:
		return l.builtin(e)
	case ast.Intrinsic:
		return l.intrinsic(e)
	case ast.Statements:
		return l.statements(e)
	}
	if e.Op >= ast.Less && e.Type.Kind != types.Vector {
		return l.truth(l.test(e))
	}
	return l.binary(e)
}

func (l *lowerer) read(e *ast.Expr) value {
	if e.Op == ast.Ref && e.Var.Value != nil {
		l.surveyUse(e.Pos, e.Var)
		return l.constant(e.Type, e.Var.Value)
	}
	if x := e.X; e.Op == ast.Swizzle && x.Op == ast.Ref && x.Var.Value != nil {
		return l.load(&place{typ: x.Type, held: l.read(x), picks: e.Picks(nil, x.Type.Lanes())})
	}
	return l.load(new(l.place(e)))
}

func (l *lowerer) constant(t *types.Type, c *ast.Value) value {
	k := t.Lane()
	switch {
	case c.Base != nil:
		return l.pointerValue(l.b.Advance(l.b.Base(l.region(c.Base)), int64(c.Lanes[0])))
	case k == types.Pointer:
		return l.pointerValue(l.b.Advance(l.b.Base(0), int64(c.Lanes[0])))
	}
	return l.each(len(c.Lanes), func(i int) *ir.Value {
		bits := c.Lanes[i]
		if k.IsFloat() {
			bits = constant.Bits(k, bits)
		}
		return l.f.Const(lib.Types[k], bits&lib.Types[k].Mask())
	})
}

func (l *lowerer) statements(e *ast.Expr) value {
	l.stmt(e.Body)
	if e.X == nil {
		return nil
	}
	return l.value(e.X)
}

func (l *lowerer) assign(e *ast.Expr) value {
	target := l.place(e.X)
	old, prior := l.old, l.prior
	l.old = &target
	v := l.value(e.Y)
	l.storeFrom(&target, v, e.Y)
	if e.Op == ast.PostAssign {
		v = l.prior
	}
	l.old, l.prior = old, prior
	return v
}

// operands evaluates both sides of an operator, and goes to its position.
func (l *lowerer) operands(e *ast.Expr) (x, y value) {
	x, y = ast.Operands(e, l.value)
	l.at(e.Pos)
	return x, y
}

func (l *lowerer) pointerArithmetic(e *ast.Expr) value {
	b := l.b
	x, y := l.operands(e)
	if e.Op == ast.PtrAdd {
		return l.pointerValue(b.Index(pointerOf(x), y[0], int64(e.Val)))
	}
	return l.one(b.Imm(ir.OpDivS, b.Op(ir.OpSub, x[1], y[1]), int64(e.Val)))
}

// asInteger returns the kind that converts as k does.
func asInteger(k types.Kind) types.Kind {
	switch k {
	case types.Bool:
		return types.UChar
	case types.Sampler:
		return types.UInt
	case types.Event, types.Pointer:
		return types.ULong
	}
	return k
}

func (l *lowerer) convert(e *ast.Expr) value {
	b, from, to := l.b, e.X.Type.Lane(), e.Type.Lane()
	if to == types.Bool {
		return l.truth(l.test(e.X))
	}
	x := l.value(e.X)
	l.at(e.Pos)
	switch {
	case to == types.Void:
		return nil
	case from == to && e.Type.Lanes() == e.X.Type.Lanes():
		return x
	case from == to:
		return l.each(e.Type.Lanes(), func(int) *ir.Value { return x[0] })
	case from == types.Pointer:
		x = l.one(b.Address(pointerOf(x)))
	}
	v := l.each(len(x), func(i int) *ir.Value { return lib.Convert(b, x[i], asInteger(from), asInteger(to)) })
	if to == types.Pointer {
		return l.pointerValue(b.PointerAt(v[0]))
	}
	return v
}

// bitcast regroups the bits of a value into components of another size.
func (l *lowerer) bitcast(e *ast.Expr) value {
	b, from, to := l.b, e.X.Type.Lane(), e.Type.Lane()
	x := l.value(e.X)
	l.at(e.Pos)
	bitsOf := func(i int) *ir.Value {
		if i >= len(x) { // the padding of a 3-vector
			return b.Int(lib.Types[from].Int(), 0)
		}
		return b.Recast(x[i], lib.Types[from].Int())
	}
	finish := func(bits *ir.Value) *ir.Value { return b.Recast(b.Extend(lib.Cells[to], bits), lib.Types[to]) }
	have, want, word := from.Size(), to.Size(), lib.Types[to].Int()
	return l.each(e.Type.Lanes(), func(i int) *ir.Value {
		if want <= have { // cut it out of one component
			part := bitsOf(i * want / have)
			if shift := i * want % have; shift != 0 {
				part = b.Imm(ir.OpShrU, part, int64(8*shift))
			}
			return finish(b.Recast(part, word))
		}
		// Join several, the lowest first.
		whole := b.Int(word, 0)
		for j := range want / have {
			part := b.Extend(lib.Cells[from.Unsigned()], bitsOf(i*want/have+j))
			whole = b.Op(ir.OpOr, whole, b.Imm(ir.OpShl, b.Recast(part, word), int64(8*j*have)))
		}
		return finish(whole)
	})
}

// choice is the conditional operator.
func (l *lowerer) choice(e *ast.Expr) value {
	b := l.b
	if e.X.Type.Kind == types.Vector {
		mask, x, y := l.value(e.X), l.value(e.Args[0]), l.value(e.Args[1])
		l.at(e.Pos)
		signed := lib.Cells[e.X.Type.Lane().Signed()]
		return l.each(len(x), func(i int) *ir.Value {
			return b.Select(b.Imm(ir.OpLtS, b.Extend(signed, mask[i]), 0), x[i], y[i])
		})
	}
	var result place
	if e.Type.IsRecord() {
		result = l.temporary(e)
	} else {
		result = l.newVariables(e.Type)
	}
	arms, end := [...]*ir.Block{b.NewBlock(), b.NewBlock()}, b.NewBlock()
	l.branch(e.X, arms[0], arms[1])
	for i, arm := range arms {
		if l.start(arm); !l.dead {
			l.storeFrom(&result, l.value(e.Args[i]), e.Args[i])
			b.Jump(end)
		}
	}
	l.start(end)
	return l.load(&result)
}
