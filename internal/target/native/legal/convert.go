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
		return e.shortcut(t, e.b.Imm(ir.OpEq, e.b.Imm(ir.OpShrU, e.b.Imm(ir.OpAdd, x, 1<<31), 32), 0),
			func() *ir.Value { return e.b.Convert(op, t, e.b.Convert(ir.OpTrunc, ir.I32, x)) },
			func() *ir.Value { return e.longToFloat(op, t, x) })
	case (op == ir.OpSToF || op == ir.OpUToF) && x.Type.Wide():
		return e.longToFloat(op, t, x)
	case op == ir.OpFToS && t == ir.I64.Vector():
		return e.shortcut(t, e.b.Op(ir.OpFLt, e.b.Unary(ir.OpFAbs, x), e.b.Float(x.Type, 0x1p31)),
			func() *ir.Value { return e.b.Convert(ir.OpSExt, t, e.b.Convert(op, ir.I32, x)) },
			func() *ir.Value { return e.floatToLong(op, x) })
	case (op == ir.OpFToS || op == ir.OpFToU) && t.Wide():
		return e.floatToLong(op, x)
	case op == ir.OpUToF && t.Wide():
		return e.b.Op(ir.OpFAdd, e.b.Convert(ir.OpSToF, t, e.b.Imm(ir.OpXor, x, math.MinInt32)), e.b.Float(t, 0x1p31))
	case op == ir.OpUToF:
		high, low := e.b.Convert(ir.OpSToF, t, e.b.Imm(ir.OpShrU, x, 16)), e.b.Convert(ir.OpSToF, t, e.b.Imm(ir.OpAnd, x, 0xffff))
		return e.b.Apply(ir.OpFMA, high, e.b.Float(t, 0x1p16), low)
	case op == ir.OpFToU:
		half := e.b.Float(x.Type, 0x1p31)
		if x.Type.Wide() {
			return e.b.Imm(ir.OpXor, e.b.Convert(ir.OpFToS, t, e.b.Op(ir.OpFSub, e.b.Unary(ir.OpFTrunc, x), half)), math.MinInt32)
		}
		upper := e.b.Imm(ir.OpXor, e.b.Convert(ir.OpFToS, t, e.b.Op(ir.OpFSub, x, half)), math.MinInt32)
		return e.b.Select(e.b.Op(ir.OpFLt, x, half), e.b.Convert(ir.OpFToS, t, x), upper)
	}
	return nil
}

func (e *expander) longToFloat(op ir.Op, t ir.Type, x *ir.Value) *ir.Value {
	if !t.Wide() {
		// Beyond 53 bits, fold the low ones into one, so that the double is exact.
		const low = 1<<11 - 1
		biased := x
		if op == ir.OpSToF {
			biased = e.b.Imm(ir.OpAdd, x, 1<<52)
		}
		sticky := e.b.Imm(ir.OpAnd, e.b.Op(ir.OpOr, x, e.b.Imm(ir.OpAdd, e.b.Imm(ir.OpAnd, x, low), low)), ^low)
		x = e.b.Select(e.b.Imm(ir.OpEq, e.b.Imm(ir.OpShrU, biased, 53), 0), x, sticky)
		return e.b.Convert(ir.OpFNarrow, t, e.longToFloat(op, ir.F64.Like(t), x))
	}
	// Each word becomes the low bits of a power of two, and only the last sum rounds.
	upper, bias := math.Float64bits(0x1p84), 0x1p84+0x1p52
	if op == ir.OpSToF {
		upper, bias = upper|1<<31, bias+0x1p63
	}
	high := e.b.Recast(e.b.Imm(ir.OpXor, e.b.Imm(ir.OpShrU, x, 32), int64(upper)), t)
	low := e.b.Recast(e.b.Imm(ir.OpOr, e.lowWord(x), int64(math.Float64bits(0x1p52))), t)
	return e.b.Op(ir.OpFAdd, e.b.Op(ir.OpFSub, high, e.b.Float(t, bias)), low)
}

func (e *expander) floatToLong(op ir.Op, x *ir.Value) *ir.Value {
	if !x.Type.Wide() {
		x = e.b.Convert(ir.OpFExt, ir.F64, x)
	}
	x = e.b.Unary(ir.OpFTrunc, x)
	high := e.b.Unary(ir.OpFloor, e.b.Op(ir.OpFMul, x, e.b.Float(x.Type, 0x1p-32)))
	low := e.b.Apply(ir.OpFMA, high, e.b.Float(x.Type, -0x1p32), x)
	word := func(op ir.Op, x *ir.Value) *ir.Value {
		return e.b.Convert(ir.OpZExt, ir.I64, e.b.Convert(op, ir.I32, x))
	}
	return e.b.Op(ir.OpOr, e.b.Imm(ir.OpShl, word(op, high), 32), word(ir.OpFToU, low))
}

func (e *expander) fromHalf(x *ir.Value) *ir.Value {
	rest := e.b.Imm(ir.OpAnd, x, 0x7fff)
	moved := e.b.Imm(ir.OpShl, rest, 13)
	// A subnormal is its integer in units of 2^-24.
	small := e.b.Op(ir.OpFMul, e.b.Convert(ir.OpSToF, ir.F32, rest), e.b.Float(ir.F32.Like(x.Type), 0x1p-24))
	bits := e.b.Select(e.b.Imm(ir.OpLtS, rest, 0x400), e.b.Convert(ir.OpBitcast, ir.I32, small), e.b.Imm(ir.OpAdd, moved, 112<<23))
	special := e.b.Select(e.b.Imm(ir.OpEq, rest, 0x7c00), e.b.Int(x.Type, 0x7f800000), e.b.Imm(ir.OpOr, moved, 0x7fc00000))
	bits = e.b.Select(e.b.Imm(ir.OpLtS, rest, 0x7c00), bits, special)
	return e.b.Convert(ir.OpBitcast, ir.F32, e.b.Op(ir.OpOr, bits, e.b.Imm(ir.OpShl, e.b.Imm(ir.OpAnd, x, 0x8000), 16)))
}

func (e *expander) toHalf(x *ir.Value) *ir.Value {
	bits := e.b.Convert(ir.OpBitcast, ir.I32, x)
	rest := e.b.Imm(ir.OpAnd, bits, math.MaxInt32)
	top := e.b.Imm(ir.OpShrU, rest, 13)
	normal := e.b.Imm(ir.OpShrU, e.b.Op(ir.OpAdd, e.b.Imm(ir.OpAdd, rest, 0xfff-112<<23), e.b.Imm(ir.OpAnd, top, 1)), 13)
	// Adding a half rounds to a multiple of 2^-24.
	small := e.b.Convert(ir.OpBitcast, ir.I32, e.b.Op(ir.OpFAdd, e.b.Unary(ir.OpFAbs, x), e.b.Float(x.Type, 0.5)))
	half := e.b.Select(e.b.Imm(ir.OpLtS, rest, 0x38800000), e.b.Imm(ir.OpSub, small, 0x3f000000), e.b.Imm(ir.OpMinS, normal, 0x7c00))
	half = e.b.Select(e.b.Imm(ir.OpLtS, rest, 0x7f800001), half, e.b.Imm(ir.OpOr, e.b.Imm(ir.OpAnd, top, 0x3ff), 0x7e00))
	return e.b.Op(ir.OpOr, half, e.b.Imm(ir.OpAnd, e.b.Imm(ir.OpShrU, bits, 16), 0x8000))
}
