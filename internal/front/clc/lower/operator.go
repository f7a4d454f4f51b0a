package lower

import (
	"math"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
)

// binaryOps gives each operator's op. Greater and GreaterEq swap their operands.
var binaryOps = [...]struct{ signed, unsigned, float ir.Op }{
	ast.Mul:       {ir.OpMul, ir.OpMul, ir.OpFMul},
	ast.Div:       {ir.OpDivS, ir.OpDivU, ir.OpFDiv},
	ast.Rem:       {signed: ir.OpRemS, unsigned: ir.OpRemU},
	ast.Add:       {ir.OpAdd, ir.OpAdd, ir.OpFAdd},
	ast.Sub:       {ir.OpSub, ir.OpSub, ir.OpFSub},
	ast.Shl:       {signed: ir.OpShl, unsigned: ir.OpShl},
	ast.Shr:       {signed: ir.OpShrS, unsigned: ir.OpShrU},
	ast.And:       {signed: ir.OpAnd, unsigned: ir.OpAnd},
	ast.Xor:       {signed: ir.OpXor, unsigned: ir.OpXor},
	ast.Or:        {signed: ir.OpOr, unsigned: ir.OpOr},
	ast.Less:      {ir.OpLtS, ir.OpLtU, ir.OpFLt},
	ast.Greater:   {ir.OpLtS, ir.OpLtU, ir.OpFLt},
	ast.LessEq:    {ir.OpLeS, ir.OpLeU, ir.OpFLe},
	ast.GreaterEq: {ir.OpLeS, ir.OpLeU, ir.OpFLe},
	ast.Eq:        {ir.OpEq, ir.OpEq, ir.OpFEq},
	ast.NotEq:     {ir.OpNe, ir.OpNe, ir.OpFNe},
	ast.AndAnd:    {signed: ir.OpAnd},
	ast.OrOr:      {signed: ir.OpOr},
}

func (l *lowerer) unary(e *ast.Expr) value {
	b, k := l.b, e.Type.Lane()
	x := l.value(e.X)
	l.at(e.Pos)
	return l.each(len(x), func(i int) *ir.Value {
		switch {
		case e.Op == ast.Complement:
			return b.Extend(lib.Cells[k], b.Not(x[i]))
		case k == types.Half:
			return b.Imm(ir.OpXor, x[i], 0x8000)
		case k.IsFloat():
			return b.Unary(ir.OpFNeg, x[i])
		}
		return b.Extend(lib.Cells[k], b.Op(ir.OpSub, b.Int(x[i].Type, 0), x[i]))
	})
}

// binary applies an operator to each pair of components.
func (l *lowerer) binary(e *ast.Expr) value {
	b, k := l.b, e.X.Type.Lane()
	if f, ok := e.Fusion(); ok {
		return l.fused(e, f)
	}
	var flags ir.Flags
	if e.Flags&ast.NoWrap != 0 {
		flags = ir.NoWrap
	}
	x, y := l.operands(e)
	return l.each(len(x), func(i int) *ir.Value {
		var c *ir.Value
		switch {
		case e.Op < ast.Less:
			return l.apply(e.Op, k, x[i], y[i], flags)
		case e.Op.IsComparison():
			c = l.apply(e.Op, k, x[i], y[i], 0)
		default:
			c = b.Op(binaryOps[e.Op].signed, l.nonZero(k, x[i]), l.nonZero(k, y[i]))
		}
		t := lib.Types[e.Type.Lane()]
		return b.Select(c, b.Int(t, -1), b.Int(t, 0))
	})
}

// apply applies an operator to two scalars. A comparison gives a Bool.
func (l *lowerer) apply(op ast.Op, k types.Kind, x, y *ir.Value, flags ir.Flags) *ir.Value {
	b, code := l.b, binaryOps[op].unsigned
	switch {
	case k.IsFloat():
		code = binaryOps[op].float
	case k.IsSigned():
		code = binaryOps[op].signed
	}
	if k == types.Half {
		x, y = b.Convert(ir.OpFromHalf, ir.F32, x), b.Convert(ir.OpFromHalf, ir.F32, y)
	}
	switch {
	case op == ast.Greater || op == ast.GreaterEq:
		return b.Op(code, y, x)
	case op.IsComparison():
		return b.Op(code, x, y)
	case k == types.Half:
		return b.Convert(ir.OpToHalf, ir.I32, b.Op(code, x, y))
	case (op == ast.Shl || op == ast.Shr) && k.Size() < 4:
		y = b.Imm(ir.OpAnd, y, int64(8*k.Size()-1))
	}
	mayMultiply := l.cfg.FastMath && !l.cfg.ExactDivision
	if code == ir.OpFDiv && mayMultiply && y.IsConst() {
		// Within these bounds the reciprocal is a normal float.
		if size := math.Abs(y.Float()); 0x1p-126 <= size && size <= 0x1p126 {
			return b.Op(ir.OpFMul, x, b.Float(y.Type, 1/y.Float()))
		}
	}
	v := b.EmitFlags(code, x.Type, 0, flags, x, y)
	if op >= ast.Shr || op == ast.Rem { // these cannot leave a narrow kind's range
		return v
	}
	return b.Extend(lib.Cells[k], v)
}

// fused adds or subtracts with a multiplication fused in.
func (l *lowerer) fused(e *ast.Expr, f ast.Fusion) value {
	b := l.b
	x, y, z := ast.FusedOperands(f, l.value, l.operands)
	l.at(e.Pos)
	negated := func(yes bool, x *ir.Value) *ir.Value {
		if yes {
			return b.Unary(ir.OpFNeg, x)
		}
		return x
	}
	return l.each(len(x), func(i int) *ir.Value {
		return b.Apply(ir.OpFMA, negated(f.NegateProduct, x[i]), y[i], negated(f.NegateAddend, z[i]))
	})
}

func (l *lowerer) nonZero(k types.Kind, x *ir.Value) *ir.Value {
	return l.apply(ast.NotEq, k, x, l.f.Const(x.Type, 0), 0)
}

// truth returns 1 or 0 for a Bool.
func (l *lowerer) truth(c *ir.Value) value {
	return l.one(l.b.Select(c, l.b.Int(ir.I32, 1), l.b.Int(ir.I32, 0)))
}

// unwrap strips from a condition what does not change its truth, or only
// inverts it.
func unwrap(e *ast.Expr) (_ *ast.Expr, inverted bool) {
	for {
		switch {
		case e.Op == ast.Convert && (e.Type.Kind == types.Bool || e.X.Type.Kind == types.Bool && e.Type.Kind.IsInteger()):
		case (e.Op == ast.Eq || e.Op == ast.NotEq) && isZero(e.Y) && isTruth(e.X):
			inverted = inverted != (e.Op == ast.Eq)
		default:
			return e, inverted
		}
		e = e.X
	}
}

func isZero(e *ast.Expr) bool { return e.Op == ast.Const && e.Val == 0 }

func isTruth(e *ast.Expr) bool {
	return e.Op >= ast.Less && e.Op <= ast.OrOr || e.Type.Kind == types.Bool
}

// test returns a Bool that says whether a scalar is not zero.
func (l *lowerer) test(e *ast.Expr) (c *ir.Value) {
	b := l.b
	e, inverted := unwrap(e)
	l.descend(e.Pos)
	switch {
	case e.Op == ast.AndAnd || e.Op == ast.OrOr:
		c = l.shortCircuit(e)
	case e.Op.IsComparison():
		c = l.compare(e)
	case e.Type.Kind == types.Pointer:
		c = b.Imm(ir.OpNe, b.Address(pointerOf(l.value(e))), 0)
	default:
		c = l.nonZero(e.Type.Kind, l.value(e)[0])
	}
	if l.depth--; inverted {
		return b.Not(c)
	}
	return c
}

func (l *lowerer) compare(e *ast.Expr) *ir.Value {
	b := l.b
	x, y := l.operands(e)
	switch {
	case e.X.Type.Kind != types.Pointer:
		return l.apply(e.Op, e.X.Type.Kind, x[0], y[0], 0)
	case x[0] == y[0]:
		return l.apply(e.Op, types.Long, x[1], y[1], 0)
	}
	return l.apply(e.Op, types.Long, b.Address(pointerOf(x)), b.Address(pointerOf(y)), 0)
}

func (l *lowerer) shortCircuit(e *ast.Expr) *ir.Value {
	b := l.b
	result, right, end := l.f.NewVar(ir.Bool), b.NewBlock(), b.NewBlock()
	b.Set(result, b.Bool(e.Op == ast.OrOr))
	if e.Op == ast.OrOr {
		l.branch(e.X, end, right)
	} else {
		l.branch(e.X, right, end)
	}
	if l.start(right); !l.dead {
		b.Set(result, l.test(e.Y))
		b.Jump(end)
	}
	l.start(end)
	return b.Get(result)
}

// branch ends the block with a jump on the truth of a scalar.
func (l *lowerer) branch(e *ast.Expr, yes, no *ir.Block) {
	e, inverted := unwrap(e)
	if inverted {
		yes, no = no, yes
	}
	if e.Op != ast.AndAnd && e.Op != ast.OrOr {
		c := l.test(e)
		l.at(e.Pos)
		l.b.Branch(c, yes, no)
		return
	}
	l.descend(e.Pos)
	right := l.b.NewBlock()
	if e.Op == ast.OrOr {
		l.branch(e.X, yes, right)
	} else {
		l.branch(e.X, right, no)
	}
	if l.start(right); !l.dead {
		l.branch(e.Y, yes, no)
	}
	l.depth--
}
