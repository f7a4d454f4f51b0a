package mathgen

import (
	"math"

	"github.com/cleat-go/cleat/internal/ir"
)

// quotientBits is how many low bits of the quotient Remquo gives.
const quotientBits = 7

// divideOnce returns the exact remainder and quotient of a/d, where estimate is
// that quotient as the division rounded it, and has bits to spare.
func (g Gen) divideOnce(a, d, estimate val) (r, q val) {
	q = g.trunc(estimate)
	r = g.sel(g.is(q, 0), a, g.fnma(q, d, a))
	over := g.below(r, 0)
	return g.sel(over, g.add(r, d), r), g.sel(over, g.plus(q, -1), q)
}

// divide returns the exact remainder of a/d, for numbers that are not negative,
// and a quotient whose low bits are right.
func (g Gen) divide(a, d val) (r, q val) {
	b, limit := g.B, math.Ldexp(1, int(g.fractionBits()))
	estimate := g.div(a, d)
	a, estimate = g.unlessBoth(g.below(estimate, limit), a, estimate, func() (_, _ val) {
		rest := b.Let(g.k(nan))
		b.If(g.and(g.below(a, inf), g.above(d, 0)), func() {
			b.Set(rest, a)
			_, low := g.normalise(d)
			// Each round takes away a multiple of d that leaves the low bits alone.
			b.DoWhile(func() val {
				a := b.Get(rest)
				_, high := g.normalise(a)
				multiple := g.Ldexp(d, b.Imm(ir.OpSub, b.Op(ir.OpSub, high, low), g.fractionBits()-quotientBits-1))
				a, _ = g.divideOnce(a, multiple, g.div(a, multiple))
				b.Set(rest, a)
				return b.Op(ir.OpFLe, g.k(limit), g.div(a, d))
			})
		})
		a := b.Get(rest)
		return a, g.div(a, d)
	})
	return g.divideOnce(a, d, estimate)
}

// Fmod returns x - y*trunc(x/y), exactly.
func (g Gen) Fmod(x, y *ir.Value) *ir.Value {
	r, _ := g.divide(g.abs(x), g.abs(y))
	return g.flip(r, g.signOf(x))
}

// Remainder returns x - y*rint(x/y), exactly.
func (g Gen) Remainder(x, y *ir.Value) *ir.Value {
	r, _ := g.Remquo(x, y)
	return r
}

// Remquo returns Remainder and, as an I32, the sign and low bits of the quotient.
func (g Gen) Remquo(x, y *ir.Value) (r, quotient *ir.Value) {
	b, d := g.B, g.abs(y)
	r, q := g.divide(g.abs(x), d)
	short := g.sub(d, r)
	up := g.or(g.lt(short, r), g.and(g.eq(short, r), g.isOdd(q)))
	q = g.sel(up, g.plus(q, 1), q)
	q = g.fma(g.floor(g.times(q, 1.0/(1<<quotientBits))), g.k(-(1 << quotientBits)), q)
	q = g.flip(g.sel(g.isNaN(q), g.k(0), q), b.Op(ir.OpXor, g.signOf(x), g.signOf(y)))
	return g.flip(g.sel(up, g.neg(short), r), g.signOf(x)), b.Convert(ir.OpFToS, ir.I32, q)
}
