package mathgen

import (
	"math"

	"github.com/cleat-go/cleat/internal/ir"
)

// shifter is a number whose last bit is worth 1. Adding it rounds to an
// integer, which the sum's low bits then hold as a biased exponent.
//
//go:noinline
func (g Gen) shifter() float64 { return by(g, 0x1.8p23, 0x1.8p52) + float64(g.bias()) }

// nearest rounds x*c to an integer n, and also returns n plus the shifter.
func (g Gen) nearest(x val, c float64) (n, shifted val) {
	if c == 1 {
		shifted = g.plus(x, g.shifter())
	} else {
		shifted = g.fma(x, g.k(c), g.k(g.shifter()))
	}
	return g.plus(shifted, -g.shifter()), shifted
}

// twoTo returns 2^n from n plus the shifter, if that is a normal number. Just
// below that range it gives zero, and just above it infinity.
func (g Gen) twoTo(shifted val) val {
	return g.float(g.B.Imm(ir.OpShl, g.bits(shifted), g.fractionBits()))
}

// lessMultiple returns x - n*c*scale, for a constant c in parts.
func (g Gen) lessMultiple(x, n val, c []float64, scale float64) val {
	for _, part := range c {
		x = g.fma(n, g.k(-part*scale), x)
	}
	return x
}

// onePlus returns 1 + r*p(r).
func (g Gen) onePlus(p table, r val) val { return g.fma(g.poly(p, r), r, g.k(1)) }

// scaleAny returns p*2^n for p near 1 and any integer n. If n is far out of
// range, p does not matter.
func (g Gen) scaleAny(p, n val) val {
	lo, hi := float64(-g.bias()-g.fractionBits()-1), float64(g.bias()+2)
	p = g.sel(g.below(n, lo), g.k(0), g.sel(g.above(n, hi), g.k(inf), p))
	n = g.Clamp(n, g.k(lo), g.k(hi))
	half, first := g.nearest(n, 0.5)
	return g.mul(g.mul(p, g.twoTo(first)), g.twoTo(g.plus(g.sub(n, half), g.shifter())))
}

// exponential returns base^x, where log2 is the base's binary logarithm, step
// its reciprocal in parts, and 1 + r*p(r) is base^r.
func (g Gen) exponential(x val, log2 float64, step []float64, p table) val {
	limit := float64(g.bias()) / log2
	size := x
	if g.Fast {
		// The usual path then gives zero for all that is too small.
		x, step = g.atLeast(x, -limit), step[:1]
	} else {
		size = g.abs(x)
	}
	n, shifted := g.nearest(x, log2)
	y := g.onePlus(p, g.lessMultiple(x, n, step, 1))
	return g.unless(g.below(size, limit-1/log2), g.mul(y, g.twoTo(shifted)), func() val { return g.scaleAny(y, n) })
}

// Exp returns e^x.
func (g Gen) Exp(x *ir.Value) *ir.Value {
	return g.exponential(x, math.Log2E, g.row(ln2Parts), expPoly)
}

// Exp2 returns 2^x.
func (g Gen) Exp2(x *ir.Value) *ir.Value { return g.exponential(x, 1, []float64{1}, exp2Poly) }

// Exp10 returns 10^x.
func (g Gen) Exp10(x *ir.Value) *ir.Value {
	return g.exponential(x, math.Ln10/math.Ln2, g.row(log10Of2Parts), exp10Poly)
}

// reduceExp splits x into n*log(2) + r.
func (g Gen) reduceExp(x val) (r, n, shifted val) {
	n, shifted = g.nearest(x, math.Log2E)
	return g.lessMultiple(x, n, g.row(ln2Parts), 1), n, shifted
}

// expPair returns e^x as p*2^n.
func (g Gen) expPair(x pair) (p, n val) {
	r, n, _ := g.reduceExp(x.hi)
	return g.onePlus(expPoly, g.add(r, x.lo)), n
}

// expLimit bounds the |x| for which reduceExp gives a normal 2^n, with room to spare.
func (g Gen) expLimit() float64 { return by[float64](g, 86, 707) }

// expm1 returns e^x - 1 for |x| < expLimit, but loses the sign of a zero.
func (g Gen) expm1(x val) val {
	r, _, shifted := g.reduceExp(x)
	scale := g.twoTo(shifted)
	return g.fma(g.fma(g.mul(r, r), g.poly(expm1Poly, r), r), scale, g.plus(scale, -1))
}

// Expm1 returns e^x - 1.
func (g Gen) Expm1(x *ir.Value) *ir.Value {
	y := g.sel(g.is(x, 0), x, g.expm1(g.atLeast(x, -40)))
	return g.unless(g.below(x, g.expLimit()), y, func() val { return g.Exp(x) })
}

// hyperbolic returns sinh(a) or cosh(a) for a >= 0, by the addition theorem
// for n*log(2) + r, which needs no division.
func (g Gen) hyperbolic(a val, sine bool) val {
	r, n, shifted := g.reduceExp(a)
	up := g.twoTo(g.plus(shifted, -1))
	down := g.twoTo(g.sub(g.k(g.shifter()-1), n))
	own, other := g.add(up, down), g.sub(up, down)
	if sine {
		own, other = other, own
	}
	square := g.mul(r, r)
	sinh, coshm1 := g.odd(sinhPoly, r, square), g.mul(square, g.poly(coshPoly, square))
	return g.unless(g.below(a, g.expLimit()), g.fma(own, coshm1, g.fma(other, sinh, own)), func() val {
		return g.scaleAny(g.plus(g.add(sinh, coshm1), 1), g.plus(n, -1))
	})
}

// Sinh returns the hyperbolic sine.
func (g Gen) Sinh(x *ir.Value) *ir.Value { return g.flip(g.hyperbolic(g.abs(x), true), g.signOf(x)) }

// Cosh returns the hyperbolic cosine.
func (g Gen) Cosh(x *ir.Value) *ir.Value { return g.hyperbolic(g.abs(x), false) }

// Tanh returns the hyperbolic tangent.
func (g Gen) Tanh(x *ir.Value) *ir.Value {
	t := g.expm1(g.times(g.atMost(g.abs(x), 20), 2))
	return g.flip(g.div(t, g.plus(t, 2)), g.signOf(x))
}
