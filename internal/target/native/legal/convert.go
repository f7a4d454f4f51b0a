package legal

import (
	"math"

	"github.com/cleat-go/cleat/internal/ir"
)

func (e *expander) convert(v, x *ir.Value) *ir.Value {
	switch op, t := v.Op, v.Type; {
	case op == ir.OpFromHalf:
		return e.fromHalf(x)
	case op == ir.OpToHalf:
		return e.toHalf(x)
	case op == ir.OpSToF && x.Type == ir.I64.Vector() && !t.Wide():
		return e.shortcut(t, e.Imm(ir.OpEq, e.Imm(ir.OpShrU, e.Imm(ir.OpAdd, x, 1<<31), 32), 0),
			func() *ir.Value { return e.Convert(op, t, e.Convert(ir.OpTrunc, ir.I32, x)) },
			func() *ir.Value { return e.longToFloat(op, t, x) })
	case (op == ir.OpSToF || op == ir.OpUToF) && x.Type.Wide():
		return e.longToFloat(op, t, x)
	case op == ir.OpFToS && t == ir.I64.Vector():
		return e.shortcut(t, e.Op(ir.OpFLt, e.Unary(ir.OpFAbs, x), e.Float(x.Type, 0x1p31)),
			func() *ir.Value { return e.Convert(ir.OpSExt, t, e.Convert(op, ir.I32, x)) },
			func() *ir.Value { return e.floatToLong(op, x) })
	case (op == ir.OpFToS || op == ir.OpFToU) && t.Wide():
		return e.floatToLong(op, x)
	case op == ir.OpUToF && t.Wide():
		return e.Op(ir.OpFAdd, e.Convert(ir.OpSToF, t, e.Imm(ir.OpXor, x, math.MinInt32)), e.Float(t, 0x1p31))
	case op == ir.OpUToF:
		high, low := e.Convert(ir.OpSToF, t, e.Imm(ir.OpShrU, x, 16)), e.Convert(ir.OpSToF, t, e.Imm(ir.OpAnd, x, 0xffff))
		return e.Apply(ir.OpFMA, high, e.Float(t, 0x1p16), low)
	case op == ir.OpFToU:
		half := e.Float(x.Type, 0x1p31)
		if x.Type.Wide() {
			return e.Imm(ir.OpXor, e.Convert(ir.OpFToS, t, e.Op(ir.OpFSub, e.Unary(ir.OpFTrunc, x), half)), math.MinInt32)
		}
		upper := e.Imm(ir.OpXor, e.Convert(ir.OpFToS, t, e.Op(ir.OpFSub, x, half)), math.MinInt32)
		return e.Select(e.Op(ir.OpFLt, x, half), e.Convert(ir.OpFToS, t, x), upper)
	}
	return nil
}

func (e *expander) longToFloat(op ir.Op, t ir.Type, x *ir.Value) *ir.Value {
	if !t.Wide() {
		// Beyond 53 bits, fold the low ones into one, so that the double is exact.
		const low = 1<<11 - 1
		biased := x
		if op == ir.OpSToF {
			biased = e.Imm(ir.OpAdd, x, 1<<52)
		}
		sticky := e.Imm(ir.OpAnd, e.Op(ir.OpOr, x, e.Imm(ir.OpAdd, e.Imm(ir.OpAnd, x, low), low)), ^low)
		x = e.Select(e.Imm(ir.OpEq, e.Imm(ir.OpShrU, biased, 53), 0), x, sticky)
		return e.Convert(ir.OpFNarrow, t, e.longToFloat(op, ir.F64.Like(t), x))
	}
	// Each word becomes the low bits of a power of two, and only the last sum rounds.
	upper, bias := math.Float64bits(0x1p84), 0x1p84+0x1p52
	if op == ir.OpSToF {
		upper, bias = upper|1<<31, bias+0x1p63
	}
	high := e.Recast(e.Imm(ir.OpXor, e.Imm(ir.OpShrU, x, 32), int64(upper)), t)
	low := e.Recast(e.Imm(ir.OpOr, e.lowWord(x), int64(math.Float64bits(0x1p52))), t)
	return e.Op(ir.OpFAdd, e.Op(ir.OpFSub, high, e.Float(t, bias)), low)
}

func (e *expander) floatToLong(op ir.Op, x *ir.Value) *ir.Value {
	if !x.Type.Wide() {
		x = e.Convert(ir.OpFExt, ir.F64, x)
	}
	x = e.Unary(ir.OpFTrunc, x)
	high := e.Unary(ir.OpFloor, e.Op(ir.OpFMul, x, e.Float(x.Type, 0x1p-32)))
	low := e.Apply(ir.OpFMA, high, e.Float(x.Type, -0x1p32), x)
	word := func(op ir.Op, x *ir.Value) *ir.Value { return e.Convert(ir.OpZExt, ir.I64, e.Convert(op, ir.I32, x)) }
	return e.Op(ir.OpOr, e.Imm(ir.OpShl, word(op, high), 32), word(ir.OpFToU, low))
}

func (e *expander) fromHalf(x *ir.Value) *ir.Value {
	rest := e.Imm(ir.OpAnd, x, 0x7fff)
	moved := e.Imm(ir.OpShl, rest, 13)
	// A subnormal is its integer in units of 2^-24.
	small := e.Op(ir.OpFMul, e.Convert(ir.OpSToF, ir.F32, rest), e.Float(ir.F32.Like(x.Type), 0x1p-24))
	bits := e.Select(e.Imm(ir.OpLtS, rest, 0x400), e.Convert(ir.OpBitcast, ir.I32, small), e.Imm(ir.OpAdd, moved, 112<<23))
	special := e.Select(e.Imm(ir.OpEq, rest, 0x7c00), e.Int(x.Type, 0x7f800000), e.Imm(ir.OpOr, moved, 0x7fc00000))
	bits = e.Select(e.Imm(ir.OpLtS, rest, 0x7c00), bits, special)
	return e.Convert(ir.OpBitcast, ir.F32, e.Op(ir.OpOr, bits, e.Imm(ir.OpShl, e.Imm(ir.OpAnd, x, 0x8000), 16)))
}

func (e *expander) toHalf(x *ir.Value) *ir.Value {
	bits := e.Convert(ir.OpBitcast, ir.I32, x)
	rest := e.Imm(ir.OpAnd, bits, math.MaxInt32)
	top := e.Imm(ir.OpShrU, rest, 13)
	normal := e.Imm(ir.OpShrU, e.Op(ir.OpAdd, e.Imm(ir.OpAdd, rest, 0xfff-112<<23), e.Imm(ir.OpAnd, top, 1)), 13)
	// Adding a half rounds to a multiple of 2^-24.
	small := e.Convert(ir.OpBitcast, ir.I32, e.Op(ir.OpFAdd, e.Unary(ir.OpFAbs, x), e.Float(x.Type, 0.5)))
	half := e.Select(e.Imm(ir.OpLtS, rest, 0x38800000), e.Imm(ir.OpSub, small, 0x3f000000), e.Imm(ir.OpMinS, normal, 0x7c00))
	half = e.Select(e.Imm(ir.OpLtS, rest, 0x7f800001), half, e.Imm(ir.OpOr, e.Imm(ir.OpAnd, top, 0x3ff), 0x7e00))
	return e.Op(ir.OpOr, half, e.Imm(ir.OpAnd, e.Imm(ir.OpShrU, bits, 16), 0x8000))
}
