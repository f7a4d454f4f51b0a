package mathgen

import (
	"math"

	"github.com/cleat-go/cleat/internal/ir"
)

// Erf returns the error function, as 1 - exp(log(erfc(x))): one formula that
// is accurate for small and for great x.
func (g Gen) Erf(x *ir.Value) *ir.Value {
	a := g.atMost(g.abs(x), by[float64](g, 4, 6))
	return g.Copysign(g.expm1(g.mul(a, g.poly(erfPoly, a))), x)
}

// Erfc returns 1 - erf(x).
func (g Gen) Erfc(x *ir.Value) *ir.Value {
	a := g.atMost(g.abs(x), by(g, 10.5, 28))
	inverse := g.div(g.k(1), g.plus(a, 3))
	p, n := g.expPair(g.product(g.neg(a), a))
	p = g.mul(p, g.mul(g.poly(erfcPoly, g.fma(g.add(a, a), inverse, g.k(-1))), inverse))
	y := g.scaleAny(p, n)
	return g.sel(g.below(x, 0), g.sub(g.k(2), y), g.sel(g.is(x, 0), g.k(1), y))
}

// logGamma returns gamma(a) as e^log / divisor, for a > 0. Stirling's formula
// serves from 8 on, and the recurrence takes a smaller a there.
func (g Gen) logGamma(a val) (log, divisor pair) {
	const from = 8
	divisor = pair{a, g.k(0)}
	for i := 1.0; i < from; i++ {
		divisor = g.mulPairs(divisor, g.sum(a, g.k(i)))
	}
	small := g.below(a, from)
	divisor = g.selPair(small, divisor, pair{g.k(1), g.k(0)})
	x := g.sum(a, g.sel(small, g.k(from), g.k(0)))

	inverse := g.div(g.k(1), x.hi)
	log = g.wideLog(x.hi)
	log.lo = g.fma(x.lo, inverse, log.lo)
	// (x - 1/2) * (log(x) - 1) overflows no sooner than the result.
	lessHalf := g.addOrdered(x, pair{g.k(-0.5), g.k(0)})
	log = g.mulPairs(lessHalf, g.addOrdered(log, pair{g.k(-1), g.k(0)}))
	rest := g.constant(stirlingParts)
	rest = g.orderedSum(g.plus(rest.hi, -0.5), g.fma(inverse, g.poly(stirlingPoly, g.mul(inverse, inverse)), rest.lo))
	return g.addOrdered(log, rest), divisor
}

// gammaIsReciprocal bounds the |x| for which gamma(x) rounds as 1/x does.
const gammaIsReciprocal = 0x1p-60

// Tgamma returns the gamma function. Below zero it is -pi / (a*sin(pi*a)*gamma(a)),
// where a is -x.
func (g Gen) Tgamma(x *ir.Value) *ir.Value {
	a, negative := g.atMost(g.abs(x), by[float64](g, 60, 200)), g.below(x, 0)
	log, divisor := g.logGamma(a)
	p, n := g.expPair(g.selPair(negative, g.negPair(log), log))
	d := g.add(divisor.hi, divisor.lo)
	p = g.div(g.sel(negative, g.mul(p, g.times(d, math.Pi)), p), g.sel(negative, g.mul(a, g.Sinpi(x)), d))
	y := g.Ldexp(p, g.B.Convert(ir.OpFToS, ir.I32, n))
	y = g.sel(g.eq(g.rint(x), x), g.sel(negative, g.k(nan), g.rint(y)), y)
	return g.sel(g.below(a, gammaIsReciprocal), g.div(g.k(1), x), y)
}

// Lgamma returns log|gamma(x)| and, as an I32, the sign of gamma(x), which is 0
// at a pole.
func (g Gen) Lgamma(x *ir.Value) (log, sign *ir.Value) {
	b, a := g.B, g.abs(x)
	shifted, divisor := g.logGamma(a)
	back := g.wideLog(divisor.hi)
	back.lo = g.add(back.lo, g.div(divisor.lo, divisor.hi))
	difference := g.sum(shifted.hi, g.neg(back.hi))
	log = g.add(difference.hi, g.add(difference.lo, g.sub(shifted.lo, back.lo)))
	log = g.sel(g.below(log, inf), log, g.k(inf))
	log = g.sel(g.or(g.is(a, 1), g.is(a, 2)), g.k(0), log)

	tiny, sine := g.below(a, gammaIsReciprocal), g.Sinpi(x)
	reflected := g.neg(g.Log(g.sel(tiny, a, g.abs(g.mul(g.times(sine, 1/math.Pi), a)))))
	log = g.sel(g.below(x, 0), g.sel(g.is(sine, 0), g.k(inf), g.sub(reflected, log)), log)
	log = g.sel(g.finite(x), g.sel(tiny, reflected, log), a)

	sign = g.sel(g.below(sine, 0), b.Int(ir.I32, -1), g.sel(g.above(sine, 0), b.Int(ir.I32, 1), b.Int(ir.I32, 0)))
	return log, g.sel(g.above(x, 0), b.Int(ir.I32, 1), sign)
}
