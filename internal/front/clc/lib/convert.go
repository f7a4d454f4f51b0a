package lib

import (
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
)

// Convert emits C's conversion between two kinds from Char to Double.
func Convert(b *ir.Builder, x *ir.Value, from, to types.Kind) *ir.Value {
	return convert(b, x, from, to, Natural, false)
}

// convertNamed is convert_uchar4_sat_rte and its kin.
func convertNamed(s *site) Value {
	out := make(Value, s.Lanes)
	for i, x := range s.args[0] {
		out[i] = convert(s.B, x, s.kind, s.Elem, s.Rounding, s.Saturate)
	}
	return out
}

func convertAll(b *ir.Builder, x Value, from, to types.Kind) Value {
	out := make(Value, len(x))
	for i, v := range x {
		out[i] = Convert(b, v, from, to)
	}
	return out
}

// convert goes through a float wherever one side is a half.
func convert(b *ir.Builder, x *ir.Value, from, to types.Kind, mode Rounding, sat bool) *ir.Value {
	switch {
	case from == to:
		return x
	case from == types.Half:
		return convert(b, b.Convert(ir.OpFromHalf, ir.F32, x), types.Float, to, mode, sat)
	case from.IsInteger() && to.IsInteger() && sat:
		return saturate(b, x, from, to)
	case from.IsInteger() && to.IsInteger():
		return resize(b, x, from, to)
	case to.IsInteger():
		return floatToInt(b, x, to, mode, sat)
	case to == types.Half && from == types.Double && mode <= ToEven:
		return b.Convert(ir.OpToHalf, ir.I32, narrowToOdd(b, x))
	case to == types.Half:
		// Rounding twice in one direction is harmless, and an integer that a
		// float must round is far beyond a half's range.
		x = convert(b, x, from, types.Float, mode, false)
		h := b.Convert(ir.OpToHalf, ir.I32, x)
		return redirect(b, h, b.Convert(ir.OpFromHalf, ir.F32, h), x, mode)
	case from.IsInteger():
		return intToFloat(b, x, from, Types[to], mode)
	case to == types.Double:
		return b.Convert(ir.OpFExt, ir.F64, x)
	}
	f := b.Convert(ir.OpFNarrow, ir.F32, x)
	return redirect(b, f, b.Convert(ir.OpFExt, ir.F64, f), x, mode)
}

// resize converts between integer kinds, and wraps.
func resize(b *ir.Builder, x *ir.Value, from, to types.Kind) *ir.Value {
	x = rewidth(b, x, from, to)
	if from.Size() < to.Size() && (to.IsSigned() || !from.IsSigned()) {
		return x
	}
	return b.Extend(Cells[to], x)
}

// rewidth moves x to the IR type of another integer kind.
func rewidth(b *ir.Builder, x *ir.Value, from, to types.Kind) *ir.Value {
	if from.IsSigned() && !x.Type.Wide() && Types[to].Wide() {
		return b.Convert(ir.OpSExt, ir.I64, x)
	}
	return b.Recast(x, Types[to])
}

// saturate converts between integer kinds, to the nearest value.
func saturate(b *ir.Builder, x *ir.Value, from, to types.Kind) *ir.Value {
	fromLo, fromHi := limits(from)
	lo, hi := limits(to)
	if lo > fromLo {
		x = b.Imm(ir.OpMaxS, x, lo)
	}
	if hi < fromHi && from.IsSigned() {
		x = b.Imm(ir.OpMinS, x, int64(hi))
	} else if hi < fromHi {
		x = b.Imm(ir.OpMinU, x, int64(hi))
	}
	return rewidth(b, x, from, to)
}

func floatToInt(b *ir.Builder, x *ir.Value, to types.Kind, mode Rounding, sat bool) *ir.Value {
	if op := [...]ir.Op{ToEven: ir.OpRint, Upward: ir.OpCeil, Downward: ir.OpFloor}[mode]; op != ir.OpInvalid {
		x = b.Unary(op, x)
	}
	op, t := ir.OpFToS, Types[to]
	if to == types.UInt || to == types.ULong {
		op = ir.OpFToU
	}
	if !sat {
		return b.Extend(Cells[to], b.Convert(op, t, x))
	}
	// A NaN gives zero: by the maximum below, if that is the least value.
	lo, hi := limits(to)
	if lo < 0 {
		x = b.Select(b.Op(ir.OpFEq, x, x), x, b.Float(x.Type, 0))
	}
	x = b.Op(ir.OpFMax, x, b.Float(x.Type, float64(lo)))
	limit := b.Float(x.Type, float64(hi))
	if bitsOf(to) < precision(x.Type) {
		return b.Convert(op, t, b.Op(ir.OpFMin, x, limit))
	}
	// The limit was rounded up to a power of two.
	return b.Select(b.Op(ir.OpFLt, x, limit), b.Convert(op, t, x), b.Int(t, int64(hi)))
}

// precision returns the bits in the significand of a floating type.
func precision(t ir.Type) int64 {
	if t == ir.F64 {
		return 53
	}
	return 24
}

func intToFloat(b *ir.Builder, x *ir.Value, from types.Kind, t ir.Type, mode Rounding) *ir.Value {
	if mode <= ToEven || bitsOf(from) < precision(t) {
		if from == types.UInt || from == types.ULong {
			return b.Convert(ir.OpUToF, t, x)
		}
		return b.Convert(ir.OpSToF, t, x)
	}
	negative := b.Bool(false)
	if from.IsSigned() {
		negative, x = b.Imm(ir.OpLtS, x, 0), b.Unary(ir.OpAbs, x)
	}
	// Cut off the bits that do not fit, so that the conversion is exact.
	excess := b.Op(ir.OpSub, b.Int(x.Type, bitsOf(from)-precision(t)), b.Unary(ir.OpClz, x))
	kept := b.Op(ir.OpAnd, x, b.Op(ir.OpShl, b.Int(x.Type, -1), b.Imm(ir.OpMaxS, excess, 0)))
	f := b.Convert(ir.OpUToF, t, kept)
	f = b.Select(b.Op(ir.OpAnd, b.Op(ir.OpNe, kept, x), roundsAway(b, mode, negative)), step(b, f, 1), f)
	return b.Select(negative, b.Unary(ir.OpFNeg, f), f)
}

// roundsAway reports whether a directed mode moves a number away from zero.
func roundsAway(b *ir.Builder, mode Rounding, negative *ir.Value) *ir.Value {
	switch mode {
	case Upward:
		return b.Not(negative)
	case Downward:
		return negative
	}
	return b.Bool(false)
}

// step moves a float, or the bits of a half, n values away from zero.
func step(b *ir.Builder, x *ir.Value, n int64) *ir.Value {
	return b.Recast(b.Imm(ir.OpAdd, asInt(b, x), n), x.Type)
}

// redirect corrects near, which is x rounded to nearest and widens to back,
// for another mode.
func redirect(b *ir.Builder, near, back, x *ir.Value, mode Rounding) *ir.Value {
	if mode <= ToEven {
		return near
	}
	away := roundsAway(b, mode, b.Op(ir.OpFLt, x, b.Float(x.Type, 0)))
	have, want := b.Unary(ir.OpFAbs, back), b.Unary(ir.OpFAbs, x)
	return b.Select(away,
		b.Select(b.Op(ir.OpFLt, have, want), step(b, near, 1), near),
		b.Select(b.Op(ir.OpFLt, want, have), step(b, near, -1), near))
}

// narrowToOdd rounds a double to a float whose last bit says whether anything
// was lost, so that a second rounding gives what a single one would.
func narrowToOdd(b *ir.Builder, x *ir.Value) *ir.Value {
	const lost = 1<<29 - 1
	bits := asInt(b, x)
	sticky := b.Imm(ir.OpAdd, b.Imm(ir.OpAnd, bits, lost), lost)
	odd := b.Imm(ir.OpAnd, b.Op(ir.OpOr, bits, sticky), ^lost)
	return b.Convert(ir.OpFNarrow, ir.F32, b.Recast(odd, ir.F64))
}
