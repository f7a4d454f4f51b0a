package mathgen

import (
	"math"

	"github.com/cleat-go/cleat/internal/ir"
)

// Fmin returns the lesser argument, or the one that is no NaN.
func (g Gen) Fmin(x, y *ir.Value) *ir.Value { return g.extreme(ir.OpFMin, x, y) }

// Fmax returns the greater argument, or the one that is no NaN.
func (g Gen) Fmax(x, y *ir.Value) *ir.Value { return g.extreme(ir.OpFMax, x, y) }

func (g Gen) extreme(op ir.Op, x, y val) val {
	if x.IsConst() {
		x, y = y, x
	}
	if g.Fast || y.IsConst() && !math.IsNaN(y.Float()) {
		return g.B.Op(op, x, y)
	}
	return g.sel(g.isNaN(y), x, g.B.Op(op, x, y))
}

// Min is Fmin with any result for a NaN.
func (g Gen) Min(x, y *ir.Value) *ir.Value { return g.Relaxed().Fmin(y, x) }

// Max is Fmax with any result for a NaN.
func (g Gen) Max(x, y *ir.Value) *ir.Value { return g.Relaxed().Fmax(y, x) }

// Clamp returns Fmin(Fmax(x, lo), hi).
func (g Gen) Clamp(x, lo, hi *ir.Value) *ir.Value { return g.Fmin(g.Fmax(x, lo), hi) }

// Degrees converts radians to degrees.
func (g Gen) Degrees(x *ir.Value) *ir.Value { return g.times(x, 180/math.Pi) }

// Radians converts degrees to radians.
func (g Gen) Radians(x *ir.Value) *ir.Value { return g.times(x, math.Pi/180) }

// Mix returns x + (y-x)*a.
func (g Gen) Mix(x, y, a *ir.Value) *ir.Value { return g.fma(g.sub(y, x), a, x) }

// Step returns 0 if x < edge, and else 1.
func (g Gen) Step(edge, x *ir.Value) *ir.Value { return g.sel(g.lt(x, edge), g.k(0), g.k(1)) }

// Smoothstep rises from 0 at lo to 1 at hi along a cubic.
func (g Gen) Smoothstep(lo, hi, x *ir.Value) *ir.Value {
	t := g.Clamp(g.div(g.sub(x, lo), g.sub(hi, lo)), g.k(0), g.k(1))
	return g.mul(g.mul(t, t), g.fma(t, g.k(-2), g.k(3)))
}

// Sign returns 1 or -1, a zero unchanged, and 0 for a NaN.
func (g Gen) Sign(x *ir.Value) *ir.Value {
	return g.sel(g.above(x, 0), g.k(1), g.sel(g.below(x, 0), g.k(-1), g.sel(g.isNaN(x), g.k(0), x)))
}

// Copysign returns x with the sign of y.
func (g Gen) Copysign(x, y *ir.Value) *ir.Value { return g.flip(g.abs(x), g.signOf(y)) }

// Dot returns the dot product.
func (g Gen) Dot(x, y []*ir.Value) *ir.Value {
	sum := g.mul(x[0], y[0])
	for i := 1; i < len(x); i++ {
		sum = g.fma(x[i], y[i], sum)
	}
	return sum
}

// Cross returns the cross product of the first three components. A fourth is zero.
func (g Gen) Cross(x, y []*ir.Value) []*ir.Value {
	term := func(i, j int) val { return g.fms(x[i], y[j], g.mul(x[j], y[i])) }
	return []val{term(1, 2), term(2, 0), term(0, 1), g.k(0)}[:len(x)]
}

//go:noinline
func each(x []val, f func(val) val) []val {
	out := make([]val, len(x))
	for i, v := range x {
		out[i] = f(v)
	}
	return out
}

// soundSquares reports whether a sum of squares neither overflowed nor lost bits.
func (g Gen) soundSquares(sum val) val {
	return g.within(sum, by(g, 0x1p-120, 0x1p-1016), inf)
}

// rescale brings x, whose squares have an unsound sum, into range. It returns
// the factor that undoes this.
func (g Gen) rescale(x []val, sum val) (scaled []val, undo val) {
	small, down, up := g.below(sum, 1), by(g, 0x1p-70, 0x1p-520), by(g, 0x1p100, 0x1p600)
	return g.scale(x, g.sel(small, g.k(up), g.k(down))), g.sel(small, g.k(1/up), g.k(1/down))
}

// Length returns the Euclidean length, with no needless overflow or underflow.
func (g Gen) Length(x []*ir.Value) *ir.Value {
	if len(x) == 1 {
		return g.abs(x[0])
	}
	return g.length(x, func(v val) val { return v })
}

// FastLength is Length, if the sum of the squares is a normal number or zero.
func (g Gen) FastLength(x []*ir.Value) *ir.Value {
	if len(x) == 1 {
		return g.abs(x[0])
	}
	return g.sqrt(g.Dot(x, x))
}

// length passes the result for rare arguments through fix.
func (g Gen) length(x []val, fix func(val) val) val {
	sum := g.Dot(x, x)
	return g.unless(g.soundSquares(sum), g.sqrt(sum), func() val {
		x, undo := g.rescale(x, sum)
		return fix(g.mul(g.sqrt(g.Dot(x, x)), undo))
	})
}

// Hypot is Length for two components, but infinite if either is, even beside a NaN.
func (g Gen) Hypot(x, y *ir.Value) *ir.Value {
	return g.length([]val{x, y}, func(v val) val {
		return g.sel(g.or(g.is(g.abs(x), inf), g.is(g.abs(y), inf)), g.k(inf), v)
	})
}

// Difference returns x - y.
func (g Gen) Difference(x, y []*ir.Value) []*ir.Value {
	d := make([]val, len(x))
	for i := range d {
		d[i] = g.sub(x[i], y[i])
	}
	return d
}

//go:noinline
func (g Gen) scale(x []val, factor val) []val {
	return each(x, func(v val) val { return g.mul(v, factor) })
}

// Normalize scales x to length 1, unless it is zero. Infinite components
// outweigh all others.
func (g Gen) Normalize(x []*ir.Value) []*ir.Value {
	sum := g.Dot(x, x)
	return g.unlessAll(g.soundSquares(sum), g.scale(x, g.B.Unary(ir.OpRSqrt, sum)), func() []val {
		scaled, undo := g.rescale(x, sum)
		endless := g.is(g.Dot(scaled, scaled), inf)
		scaled = each(scaled, func(v val) val {
			return g.sel(endless, g.Copysign(g.sel(g.finite(v), g.k(0), g.k(1)), v), v)
		})
		factor := g.B.Unary(ir.OpRSqrt, g.atLeast(g.Dot(scaled, scaled), g.leastNormal()))

		// Scaling down may have lost a small component, so there it comes last.
		shrunk, down := g.and(g.above(undo, 1), g.B.Not(endless)), g.div(g.k(1), undo)
		out := make([]val, len(x))
		for i := range out {
			out[i] = g.sel(shrunk, g.mul(g.mul(x[i], factor), down), g.mul(scaled[i], factor))
		}
		return out
	})
}

// FastNormalize is Normalize, if the sum of the squares is a normal number. If
// that is less, it returns x, as OpenCL allows.
func (g Gen) FastNormalize(x []*ir.Value) []*ir.Value {
	sum := g.Dot(x, x)
	return g.scale(x, g.B.Unary(ir.OpRSqrt, g.sel(g.below(sum, g.leastNormal()), g.k(1), sum)))
}
