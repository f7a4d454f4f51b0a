package legal

import (
	"math"
	"math/bits"

	"github.com/cleat-go/cleat/internal/ir"
)

func (e *expander) integer(v, x *ir.Value) *ir.Value {
	t := v.Type
	wideVector := t == ir.I64.Vector()
	switch op := v.Op; {
	case op == ir.OpAbs && t != ir.I32.Vector():
		return e.Op(ir.OpMaxS, x, e.Op(ir.OpSub, e.Int(t, 0), x))
	case t == ir.I32 && op.Is(ir.HighProduct):
		extend := ir.OpSExt
		if op.Is(ir.Natural) {
			extend = ir.OpZExt
		}
		product := e.Op(ir.OpMul, e.Convert(extend, ir.I64, x), e.Convert(extend, ir.I64, v.Args[1]))
		return e.Convert(ir.OpTrunc, t, e.Imm(ir.OpShrU, product, 32))
	case !t.IsVector():
	case v.HasImm(ir.OpMul) && bits.OnesCount64(v.Args[1].Aux) == 2: // two shifts and a sum are quicker
		n := v.Args[1].Aux
		return e.Op(ir.OpAdd, e.Imm(ir.OpShl, x, int64(bits.Len64(n)-1)), e.Imm(ir.OpShl, x, int64(bits.TrailingZeros64(n))))
	case op == ir.OpShrS && wideVector:
		sign := e.signs(x)
		return e.Op(ir.OpXor, e.Op(ir.OpShrU, e.Op(ir.OpXor, x, sign), v.Args[1]), sign)
	case op == ir.OpMulHiU && wideVector:
		return e.mulHi(x, v.Args[1])
	case op == ir.OpMulHiS && wideVector:
		y := v.Args[1]
		return e.Op(ir.OpSub, e.Op(ir.OpSub, e.mulHi(x, y), e.Op(ir.OpAnd, e.signs(x), y)), e.Op(ir.OpAnd, e.signs(y), x))
	case op == ir.OpClz: // copy the top one downwards, and count what is left
		for n := int64(1); n < int64(t.Bits()); n *= 2 {
			x = e.Op(ir.OpOr, x, e.Imm(ir.OpShrU, x, n))
		}
		return e.Unary(ir.OpPopcount, e.Not(x))
	case op == ir.OpCtz:
		return e.Unary(ir.OpPopcount, e.Op(ir.OpAnd, e.Not(x), e.Imm(ir.OpAdd, x, -1)))
	case op == ir.OpPopcount:
		return e.popcount(x)
	}
	return nil
}

// signs returns all ones where x is negative.
func (e *expander) signs(x *ir.Value) *ir.Value {
	return e.Op(ir.OpSub, e.Int(x.Type, 0), e.Imm(ir.OpShrU, x, int64(x.Type.Bits()-1)))
}

func (e *expander) mulHi(x, y *ir.Value) *ir.Value {
	low := func(x *ir.Value) *ir.Value { return e.Imm(ir.OpAnd, x, math.MaxUint32) }
	high := func(x *ir.Value) *ir.Value { return e.Imm(ir.OpShrU, x, 32) }
	mulAdd := func(x, y, z *ir.Value) *ir.Value { return e.Op(ir.OpAdd, e.Op(ir.OpMul, x, y), z) }
	a := mulAdd(high(x), low(y), high(e.Op(ir.OpMul, low(x), low(y))))
	b := mulAdd(low(x), high(y), low(a))
	return mulAdd(high(x), high(y), e.Op(ir.OpAdd, high(a), high(b)))
}

func (e *expander) popcount(x *ir.Value) *ir.Value {
	const pairs, nibbles, bytes = 0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f
	x = e.Op(ir.OpSub, x, e.Imm(ir.OpAnd, e.Imm(ir.OpShrU, x, 1), pairs))
	x = e.Op(ir.OpAdd, e.Imm(ir.OpAnd, x, nibbles), e.Imm(ir.OpAnd, e.Imm(ir.OpShrU, x, 2), nibbles))
	x = e.Imm(ir.OpAnd, e.Op(ir.OpAdd, x, e.Imm(ir.OpShrU, x, 4)), bytes)
	for n := int64(8); n < int64(x.Type.Bits()); n *= 2 {
		x = e.Op(ir.OpAdd, x, e.Imm(ir.OpShrU, x, n))
	}
	return e.Imm(ir.OpAnd, x, 0x7f)
}

func (e *expander) divide(op ir.Op, x, y *ir.Value) *ir.Value {
	// Unsigned longs by a constant are mostly hashes, which are never small.
	quick := y.IsConst() && (op.Is(ir.Natural) || bits.OnesCount64(y.Aux) == 1)
	if x.Type != ir.I64.Vector() || quick {
		return e.divideFully(op, x, y)
	}
	low := func(x *ir.Value) *ir.Value { return e.Convert(ir.OpTrunc, ir.I32, x) }
	return e.shortcut(x.Type, e.Imm(ir.OpEq, e.Imm(ir.OpShrU, e.Op(ir.OpOr, x, y), 31), 0),
		func() *ir.Value { return e.Convert(ir.OpZExt, ir.I64, e.Op(op, low(x), low(y))) },
		func() *ir.Value { return e.divideFully(op, x, y) })
}

func (e *expander) divideFully(op ir.Op, x, y *ir.Value) *ir.Value {
	switch {
	case op == ir.OpRemS:
		return e.Op(ir.OpSub, x, e.Op(ir.OpMul, e.quotient(ir.OpDivS, x, y), y))
	case op == ir.OpRemU:
		return e.Op(ir.OpSub, x, e.Op(ir.OpMul, e.quotient(ir.OpDivU, x, y), y))
	case y.IsConst() && op == ir.OpDivU:
		return e.divideUnsigned(x, y.Aux)
	case y.IsConst():
		return e.divideSigned(x, y.Int())
	case !x.Type.IsVector():
		return nil
	case x.Type.Wide():
		return e.laneByLane(op, x, y)
	}
	// A double's quotient of two 32-bit integers never rounds up to the next integer.
	toFloat, toInt := ir.OpSToF, ir.OpFToS
	if op == ir.OpDivU {
		toFloat, toInt = ir.OpUToF, ir.OpFToU
	}
	quotient := e.Convert(toInt, ir.I32, e.Op(ir.OpFDiv, e.Convert(toFloat, ir.F64, x), e.Convert(toFloat, ir.F64, y)))
	zero := e.Int(x.Type, 0) // as in scalar code, which the tuner may choose instead
	return e.Select(e.Op(ir.OpEq, y, zero), zero, quotient)
}

// quotient builds that of a remainder, which has had its shortcut.
func (e *expander) quotient(op ir.Op, x, y *ir.Value) *ir.Value {
	if x.Type == ir.I64.Vector() {
		return e.divideFully(op, x, y)
	}
	return e.Op(op, x, y)
}

// overPower returns the quotient and the remainder of hi*2^width by d, for hi < d.
func overPower(hi uint64, width int, d uint64) (q, r uint64) {
	if width == 32 {
		return hi << 32 / d, hi << 32 % d
	}
	return bits.Div64(hi, 0, d)
}

// divideUnsigned multiplies by a scaled reciprocal, after Granlund and
// Montgomery. The divisor is no power of two.
func (e *expander) divideUnsigned(x *ir.Value, d uint64) *ir.Value {
	log, width := int64(bits.Len64(d)), x.Type.Bits()
	times := func(m uint64) *ir.Value { return e.Op(ir.OpMulHiU, x, e.Func.Const(x.Type, m)) }
	if m, r := overPower(1<<(log-1), width, d); d-r <= 1<<(log-1) {
		return e.Imm(ir.OpShrU, times(m+1), log-1)
	}
	m, _ := overPower(1<<log-d, width, d) // with the multiplier's top bit left out
	t := times(m + 1)
	return e.Imm(ir.OpShrU, e.Op(ir.OpAdd, t, e.Imm(ir.OpShrU, e.Op(ir.OpSub, x, t), 1)), log-1)
}

func (e *expander) divideSigned(x *ir.Value, n int64) *ir.Value {
	d, width := uint64(max(n, -n)), x.Type.Bits()
	log, q := int64(bits.Len64(d-1)), x
	switch {
	case d == 1:
	case d&(d-1) == 0:
		q = e.Imm(ir.OpShrS, e.Op(ir.OpAdd, x, e.Imm(ir.OpShrU, e.signs(x), int64(width)-log)), log)
	default:
		m, _ := overPower(1<<(log-1), width, d)
		q = e.Imm(ir.OpShrS, e.Op(ir.OpAdd, x, e.Op(ir.OpMulHiS, x, e.Func.Const(x.Type, m+1))), log-1)
		q = e.Op(ir.OpAdd, q, e.Imm(ir.OpShrU, x, int64(width-1)))
	}
	if n < 0 {
		return e.Op(ir.OpSub, e.Int(x.Type, 0), q)
	}
	return q
}

// laneByLane applies a scalar operation to each lane of two vectors of I64.
func (e *expander) laneByLane(op ir.Op, x, y *ir.Value) *ir.Value {
	at := func(temp int, offset *ir.Value) *ir.Value {
		return e.Imm(ir.OpAdd, e.Op(ir.OpAdd, e.Func.Frame(), offset), e.Temp(temp))
	}
	zero := e.Int(ir.I64, 0)
	e.Write(ir.B64, at(0, zero), x, 0)
	e.Write(ir.B64, at(1, zero), y, 0)
	offset := e.Let(zero)
	e.DoWhile(func() *ir.Value {
		i := e.Get(offset)
		e.Write(ir.B64, at(0, i), e.Op(op, e.Read(ir.I64, ir.B64, at(0, i), 0), e.Read(ir.I64, ir.B64, at(1, i), 0)), 0)
		e.Set(offset, e.Imm(ir.OpAdd, i, 8))
		return e.Imm(ir.OpLtS, e.Get(offset), int64(8*e.Func.Lanes))
	})
	return e.Read(x.Type, ir.B64, at(0, zero), 0)
}
