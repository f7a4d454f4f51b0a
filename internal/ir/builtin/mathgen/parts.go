package mathgen

import (
	"math"

	"github.com/cleat-go/cleat/internal/ir"
)

// Round rounds to the nearest integer, and a tie away from zero.
func (g Gen) Round(x *ir.Value) *ir.Value {
	return g.trunc(g.add(x, g.Copysign(g.k(g.belowOne()/2), x)))
}

// belowOne returns the greatest number that is less than 1.
func (g Gen) belowOne() float64 { return 1 - by(g, 0x1p-24, 0x1p-53) }

// Fdim returns x - y if that is positive, and else 0.
func (g Gen) Fdim(x, y *ir.Value) *ir.Value {
	return g.sel(g.B.Op(ir.OpFLe, x, y), g.k(0), g.sub(x, y))
}

// Maxmag returns the argument of the greater magnitude, or Fmax.
func (g Gen) Maxmag(x, y *ir.Value) *ir.Value {
	return g.sel(g.lt(g.abs(y), g.abs(x)), x, g.sel(g.lt(g.abs(x), g.abs(y)), y, g.Fmax(x, y)))
}

// Minmag returns the argument of the lesser magnitude, or Fmin.
func (g Gen) Minmag(x, y *ir.Value) *ir.Value {
	return g.sel(g.lt(g.abs(x), g.abs(y)), x, g.sel(g.lt(g.abs(y), g.abs(x)), y, g.Fmin(x, y)))
}

// Fract returns x - floor(x), kept below 1, and floor(x).
func (g Gen) Fract(x *ir.Value) (fraction, floor *ir.Value) {
	floor = g.floor(x)
	fraction = g.atMost(g.sub(x, floor), g.belowOne())
	if g.Fast {
		return fraction, floor
	}
	return g.sel(g.or(g.is(x, 0), g.is(g.abs(x), inf)), g.float(g.signOf(x)), fraction), floor
}

// Modf returns the fraction and the whole part of x, both with its sign.
func (g Gen) Modf(x *ir.Value) (fraction, whole *ir.Value) {
	whole = g.trunc(x)
	return g.Copysign(g.sel(g.eq(x, whole), g.k(0), g.sub(x, whole)), x), whole
}

// normalise returns the bits of x, scaled to be normal, and its exponent as an
// I32, for a finite x that is not zero.
func (g Gen) normalise(x val) (bits, e val) {
	const lift = 64
	b, tiny := g.B, g.below(g.abs(x), g.leastNormal())
	bits = g.bits(g.sel(tiny, g.times(x, 1<<lift), x))
	field := b.Imm(ir.OpAnd, b.Recast(b.Imm(ir.OpShrU, bits, g.fractionBits()), ir.I32), 2*g.bias()+1)
	return bits, b.Op(ir.OpSub, field, g.sel(tiny, b.Int(ir.I32, g.bias()+lift), b.Int(ir.I32, g.bias())))
}

// regular reports whether x is finite and not zero.
func (g Gen) regular(x val) val { return g.and(g.above(g.abs(x), 0), g.finite(x)) }

// Frexp splits x into a fraction from 1/2 up to 1 and an I32 exponent.
func (g Gen) Frexp(x *ir.Value) (fraction, e *ir.Value) {
	b, regular := g.B, g.regular(x)
	bits, e := g.normalise(x)
	fraction = g.float(b.Imm(ir.OpOr, b.Imm(ir.OpAnd, bits, ^g.k(inf).Int()), g.k(0.5).Int()))
	return g.sel(regular, fraction, x), g.sel(regular, b.Imm(ir.OpAdd, e, 1), b.Int(ir.I32, 0))
}

// Ilogb returns the exponent of x as an I32: the least one for zero, and the
// greatest for an infinity or a NaN.
func (g Gen) Ilogb(x *ir.Value) *ir.Value {
	_, e := g.normalise(x)
	return g.sel(g.is(x, 0), g.B.Int(ir.I32, math.MinInt32), g.sel(g.finite(x), e, g.B.Int(ir.I32, math.MaxInt32)))
}

// Logb returns the exponent of x as a floating number.
func (g Gen) Logb(x *ir.Value) *ir.Value {
	_, e := g.normalise(x)
	return g.sel(g.is(x, 0), g.k(-inf), g.sel(g.finite(x), g.B.Convert(ir.OpSToF, g.T, e), g.abs(x)))
}

// Ldexp returns x * 2^n for an I32 n.
func (g Gen) Ldexp(x, n *ir.Value) *ir.Value { return g.ldexp(x, n, 3) }

// ldexp scales in steps. The last is the greatest, so that if an earlier one
// rounds, the result is zero anyway.
func (g Gen) ldexp(x, n val, steps int) val {
	if steps == 0 || n.Is(0) {
		return x
	}
	b := g.B
	last := b.Imm(ir.OpMinS, b.Imm(ir.OpMaxS, n, 1-g.bias()), g.bias())
	field := b.Recast(b.Imm(ir.OpAdd, last, g.bias()), g.T.Int())
	return g.mul(g.ldexp(x, b.Op(ir.OpSub, n, last), steps-1), g.float(b.Imm(ir.OpShl, field, g.fractionBits())))
}

// Nextafter returns the number next to x in the direction of y.
func (g Gen) Nextafter(x, y *ir.Value) *ir.Value {
	next := g.float(g.StepTowards(x, y, g.bits(x), g.signOf(y)))
	return g.sel(g.or(g.lt(x, y), g.lt(y, x)), next, g.sel(g.isNaN(x), x, y))
}

// StepTowards returns the encoding that follows bits, which is x's in any
// floating format, in the direction of a y that differs from x. The sign is
// y's bit in that format.
func (g Gen) StepTowards(x, y, bits, sign *ir.Value) *ir.Value {
	b := g.B
	inwards := b.Op(ir.OpXor, g.lt(x, y), g.above(x, 0))
	next := g.sel(inwards, b.Imm(ir.OpAdd, bits, -1), b.Imm(ir.OpAdd, bits, 1))
	return g.sel(g.is(x, 0), b.Imm(ir.OpOr, sign, 1), next)
}
