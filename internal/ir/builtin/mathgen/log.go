package mathgen

import (
	"math"

	"github.com/cleat-go/cleat/internal/ir"
)

// split writes a positive normal x as (1+f) * 2^e, where 1+f lies between
// sqrt(1/2) and sqrt(2).
func (g Gen) split(x val) (f, e val) {
	b, least := g.B, g.k(math.Sqrt2/2).Int()
	above := b.Imm(ir.OpSub, g.bits(x), least)
	f = g.plus(g.float(b.Imm(ir.OpAdd, b.Imm(ir.OpAnd, above, 1<<g.fractionBits()-1), least)), -1)
	if g.T == ir.F32 {
		return f, b.Convert(ir.OpSToF, g.T, b.Imm(ir.OpShrS, above, g.fractionBits()))
	}
	// Few processors convert 64-bit integers in vectors, so put the exponent in
	// the low bits of 2^52, its sign flipped to make an offset of 2048.
	low := b.Imm(ir.OpXor, b.Imm(ir.OpShrU, above, g.fractionBits()), g.k(0x1p52+2048).Int())
	return f, g.plus(g.float(low), -(0x1p52 + 2048))
}

func (g Gen) positiveNormal(x val) val { return g.within(x, g.leastNormal(), inf) }

// splitPositive is split for subnormal numbers too.
func (g Gen) splitPositive(x val) (f, e val) {
	const lift = 64
	tiny := g.below(x, g.leastNormal())
	f, e = g.split(g.sel(tiny, g.times(x, 1<<lift), x))
	return f, g.sel(tiny, g.plus(e, -lift), e)
}

// splitAny is split for any x. Where the logarithm is infinite or a NaN, so is e.
func (g Gen) splitAny(x val) (f, e val) {
	f, e = g.split(x)
	return g.unlessBoth(g.positiveNormal(x), f, e, func() (_, _ val) {
		f, e := g.splitPositive(x)
		e = g.sel(g.above(x, 0), e, g.sel(g.is(x, 0), g.k(-inf), g.k(nan)))
		return f, g.sel(g.is(x, inf), x, e)
	})
}

// Log returns the natural logarithm.
func (g Gen) Log(x *ir.Value) *ir.Value {
	f, e := g.splitAny(x)
	return g.fma(e, g.k(math.Ln2), g.fma(g.mul(f, f), g.poly(logPoly, f), f))
}

// Log2 returns the binary logarithm.
func (g Gen) Log2(x *ir.Value) *ir.Value {
	f, e := g.splitAny(x)
	return g.fma(f, g.poly(log2Poly, f), e)
}

// Log10 returns the decimal logarithm.
func (g Gen) Log10(x *ir.Value) *ir.Value {
	f, e := g.splitAny(x)
	c := g.constant(log10Of2Parts)
	return g.sel(g.finite(e), g.fma(e, c.hi, g.fma(f, g.poly(log10Poly, f), g.mul(e, c.lo))), e)
}

// Log1p returns log(1 + x).
func (g Gen) Log1p(x *ir.Value) *ir.Value { return g.sel(g.is(x, 0), x, g.log1p(x)) }

// log1p loses the sign of a zero.
func (g Gen) log1p(x val) val {
	u := g.plus(x, 1)
	_, e := g.split(u)
	scale := g.twoTo(g.sub(g.k(g.shifter()), e))
	f := g.fma(x, scale, g.plus(scale, -1)) // as in split, but without the rounding of u
	f, e = g.unlessBoth(g.within(u, g.leastNormal(), 0x1p100), f, e, func() (_, _ val) { return g.splitAny(u) })
	return g.fma(g.mul(f, f), g.poly(log1pPoly, f), g.fma(e, g.k(math.Ln2), f))
}

// wideLog returns the logarithm of a positive finite x to about 12 more bits
// than the type has. It is 2*atanh(s) for s = f/(2+f).
func (g Gen) wideLog(x val) pair {
	f, e := g.splitPositive(x)
	divisor := g.orderedSum(g.k(2), f)
	inverse := g.div(g.k(1), divisor.hi)
	s := pair{hi: g.mul(f, inverse)}
	s.lo = g.mul(g.fnma(s.hi, divisor.lo, g.fnma(s.hi, divisor.hi, f)), inverse)
	square := g.mulPairs(s, s)
	factor := g.constant(twoThirdsParts)
	factor = g.orderedSum(factor.hi, g.fma(square.hi, g.poly(wideLogPoly, square.hi), factor.lo))
	y := g.addOrdered(pair{g.times(s.hi, 2), g.times(s.lo, 2)}, g.mulPairs(g.mulPairs(square, s), factor))
	return g.addOrdered(g.scalePair(g.constant(ln2Parts), e), y)
}

// inverseHyperbolic returns log(1 + excess), or log(2*a) if a is so great that
// these are the same and the excess may have overflowed.
func (g Gen) inverseHyperbolic(a, excess val) val {
	huge := g.above(a, 0x1p60)
	y := g.log1p(g.sel(huge, a, excess))
	return g.sel(huge, g.plus(y, math.Ln2), y)
}

// Asinh returns the inverse hyperbolic sine.
func (g Gen) Asinh(x *ir.Value) *ir.Value {
	a := g.abs(x)
	excess := g.fma(a, g.div(a, g.plus(g.sqrt(g.fma(a, a, g.k(1))), 1)), a)
	return g.flip(g.inverseHyperbolic(a, excess), g.signOf(x))
}

// Acosh returns the inverse hyperbolic cosine.
func (g Gen) Acosh(x *ir.Value) *ir.Value {
	t := g.plus(x, -1)
	return g.sel(g.below(x, 1), g.k(nan), g.inverseHyperbolic(x, g.add(t, g.sqrt(g.fms(x, x, g.k(1))))))
}

// Atanh returns the inverse hyperbolic tangent.
func (g Gen) Atanh(x *ir.Value) *ir.Value {
	a := g.abs(x)
	return g.flip(g.times(g.log1p(g.times(g.div(a, g.sub(g.k(1), a)), 2)), 0.5), g.signOf(x))
}
