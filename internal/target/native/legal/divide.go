package legal

import "github.com/cleat-go/cleat/internal/ir"

// Vectors are divided through a reciprocal in doubles, which leaves a loop if the divisor does.
// A quotient by zero is zero, as in scalar code, which the tuner may choose instead.

// divideInts returns the quotients of two vectors of I32.
func (e *expander) divideInts(op ir.Op, x, y *ir.Value) *ir.Value {
	toFloat, toInt := ir.OpSToF, ir.OpFToS
	if op == ir.OpDivU {
		toFloat, toInt = ir.OpUToF, ir.OpFToU
	}
	// It is too large by more than rounding takes off, and by too little to reach the next integer.
	reciprocal := e.b.Op(ir.OpFDiv, e.b.Float(ir.F64.Vector(), 1+0x1p-40), e.b.Convert(toFloat, ir.F64, y))
	quotient := e.b.Convert(toInt, ir.I32, e.b.Op(ir.OpFMul, e.b.Convert(toFloat, ir.F64, x), reciprocal))
	zero := e.b.Int(x.Type, 0)
	return e.b.Select(e.b.Op(ir.OpEq, y, zero), zero, quotient)
}

// divideLongs returns the quotients or the remainders of two vectors of I64.
func (e *expander) divideLongs(op ir.Op, x, y *ir.Value) *ir.Value {
	if op.Is(ir.Natural) {
		quotient, remainder := e.divideNaturals(x, y)
		if op == ir.OpRemU {
			return remainder
		}
		return quotient
	}
	negated := func(z, sign *ir.Value) *ir.Value { return e.b.Op(ir.OpSub, e.b.Op(ir.OpXor, z, sign), sign) }
	xSign, ySign := e.signs(x), e.signs(y)
	quotient, remainder := e.divideNaturals(negated(x, xSign), negated(y, ySign))
	if op == ir.OpRemS {
		return negated(remainder, xSign)
	}
	return negated(quotient, e.b.Op(ir.OpXor, xSign, ySign))
}

// divideNaturals finds the high word of each quotient, and then the rest. The reciprocal is
// a little small, so that neither step overshoots and the second is short by one at most.
func (e *expander) divideNaturals(x, y *ir.Value) (quotient, remainder *ir.Value) {
	t := ir.F64.Vector()
	reciprocal := e.b.Op(ir.OpFDiv, e.b.Float(t, 1-0x1p-50), e.b.Convert(ir.OpUToF, t, y))
	// In a double from 2^52 to 2^53, the low bits are an integer.
	whole := func(x, scale *ir.Value) *ir.Value {
		floor := e.b.Unary(ir.OpFloor, e.b.Op(ir.OpFMul, e.b.Convert(ir.OpUToF, t, x), scale))
		return e.b.Recast(e.b.Op(ir.OpFAdd, floor, e.b.Float(t, 0x1p52)), ir.I64)
	}
	high := e.lowWord(whole(x, e.b.Op(ir.OpFMul, reciprocal, e.b.Float(t, 0x1p-32))))
	x = e.b.Op(ir.OpSub, x, e.b.Imm(ir.OpShl, e.b.Op(ir.OpMul, high, e.lowWord(y)), 32))
	rest := e.b.Imm(ir.OpAnd, whole(x, reciprocal), 1<<52-1)
	x = e.b.Op(ir.OpSub, x, e.b.Op(ir.OpMul, rest, y))
	quotient = e.b.Op(ir.OpAdd, e.b.Imm(ir.OpShl, high, 32), rest)

	enough, zero := e.b.Op(ir.OpLtU, x, y), e.b.Int(x.Type, 0)
	quotient = e.b.Select(enough, quotient, e.b.Imm(ir.OpAdd, quotient, 1))
	return e.b.Select(e.b.Op(ir.OpEq, y, zero), zero, quotient), e.b.Select(enough, x, e.b.Op(ir.OpSub, x, y))
}
