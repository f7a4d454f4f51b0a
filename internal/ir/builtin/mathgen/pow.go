package mathgen

import (
	"math"

	"github.com/cleat-go/cleat/internal/ir"
)

// exponent is the y of x^y. It has a low part only if it is no float.
type exponent = pair

// The greatest |y * log2(1+f)| for which a logarithm in working precision
// keeps a power within its bound, and the greatest |y| for a rough one.
const (
	modestProduct = 5
	roughExponent = 2.5
)

// modest reports whether y is a constant for which no x needs a wide logarithm.
//
//go:noinline
func modest(y exponent) bool { return y.hi.IsConst() && math.Abs(y.hi.Float()) <= 2*modestProduct }

// reducePower writes y * log2((1+f) * 2^e) as n + r. The product with e loses
// nothing, so the error grows only with the other one, which it returns too.
func (g Gen) reducePower(f, e val, y exponent) (r, n, shifted, inexact val) {
	p := log2Poly
	if modest(y) && math.Abs(y.hi.Float()) <= roughExponent {
		p = roughLog2Poly
	}
	log := g.mul(f, g.poly(p, f))
	inexact = g.mul(y.hi, log)
	n, shifted = g.nearest(g.fma(y.hi, e, inexact), 1)
	r = g.fma(y.hi, log, g.fms(y.hi, e, n))
	if y.lo != nil {
		r = g.fma(y.lo, g.add(e, log), r)
	}
	return r, n, shifted, inexact
}

// usualPower returns a^y, and whether a and y are such that it is right.
func (g Gen) usualPower(a val, y exponent) (power, ok val) {
	f, e := g.split(a)
	r, n, shifted, inexact := g.reducePower(f, e, y)
	power = g.mul(g.onePlus(exp2Poly, r), g.twoTo(shifted))
	reach := float64(g.bias() - 2)
	if modest(y) {
		bound := math.Ldexp(1, int(reach/max(math.Abs(y.hi.Float()), 1)))
		return power, g.within(a, 1/bound, bound)
	}
	return power, g.and(g.positiveNormal(a), g.and(g.below(g.abs(n), reach), g.below(g.abs(inexact), modestProduct)))
}

// anyPower returns a^y for a >= 0. It is 1 if y is zero or a is one.
func (g Gen) anyPower(a val, y exponent) val {
	// With a zero or an infinity on either side, the result is one of them.
	limit := g.sel(g.B.Op(ir.OpXor, g.above(a, 1), g.above(y.hi, 0)), g.k(0), g.k(inf))
	limit = g.sel(g.or(g.isNaN(a), g.isNaN(y.hi)), g.k(nan), limit)
	ordinary := g.and(g.and(g.above(a, 0), g.below(a, inf)), g.finite(y.hi))
	power := g.unless(g.B.Not(ordinary), limit, func() val {
		if modest(y) {
			f, e := g.splitPositive(a)
			r, n, _, _ := g.reducePower(f, e, y)
			return g.scaleAny(g.onePlus(exp2Poly, r), n)
		}
		if y.lo == nil {
			return g.scaleAny(g.expPair(g.scalePair(g.wideLog(a), y.hi)))
		}
		return g.scaleAny(g.expPair(g.mulPairs(g.wideLog(a), y)))
	})
	return g.sel(g.or(g.is(y.hi, 0), g.is(a, 1)), g.k(1), power)
}

// wholePower multiplies out x^n, for n >= 1.
func (g Gen) wholePower(x val, n int) val {
	switch {
	case n == 1:
		return x
	case n%2 == 1:
		return g.mul(g.wholePower(x, n-1), x)
	}
	return g.wholePower(g.mul(x, x), n/2)
}

// simplePower returns x^y if a few products and a root give it within the
// bound, and else nil.
func (g Gen) simplePower(x val, y float64) val {
	switch whole := y == math.Trunc(y); {
	case y == 0:
		return g.k(1)
	case whole && y > 0 && y <= 16:
		return g.wholePower(x, int(y))
	case whole && y < 0 && y >= -8:
		return g.wholePower(g.div(g.k(1), x), int(-y))
	case whole || 2*y != math.Trunc(2*y) || y < -1.5 || y > 8:
		return nil
	}
	a := g.sel(g.is(x, -inf), g.k(inf), g.plus(x, 0)) // both have a positive power
	switch {
	case y < 0:
		return g.wholePower(g.B.Unary(ir.OpRSqrt, a), int(-2*y))
	case y > 1:
		return g.mul(g.sqrt(a), g.wholePower(a, int(y)))
	}
	return g.sqrt(a)
}

// isOdd reports whether x is an odd integer.
func (g Gen) isOdd(x val) val {
	half := g.times(x, 0.5)
	return g.is(g.abs(g.sub(half, g.rint(half))), 0.5)
}

// Pow returns x^y, with C's special cases.
func (g Gen) Pow(x, y *ir.Value) *ir.Value {
	if y.IsConst() {
		if power := g.simplePower(x, y.Float()); power != nil {
			return power
		}
	}
	power, ok := g.usualPower(x, exponent{hi: y})
	return g.unless(ok, power, func() val {
		power := g.anyPower(g.abs(x), exponent{hi: y})
		power = g.sel(g.isOdd(y), g.flip(power, g.signOf(x)), power)
		return g.sel(g.and(g.and(g.below(x, 0), g.above(x, -inf)), g.B.Op(ir.OpFNe, g.rint(y), y)), g.k(nan), power)
	})
}

// Powr returns x^y as exp(y * log(x)) defines it: a NaN for x < 0, 0^0 and so on.
func (g Gen) Powr(x, y *ir.Value) *ir.Value {
	if g.Fast {
		if y.IsConst() {
			if power := g.simplePower(x, y.Float()); power != nil {
				return power
			}
		}
		return g.Exp2(g.mul(y, g.Log2(x)))
	}
	power, ok := g.usualPower(x, exponent{hi: y})
	return g.unless(ok, power, func() val {
		// This is a NaN in the same cases as y * log(x), and for x < 0.
		log := g.sel(g.is(x, 0), g.k(inf), g.plus(g.sqrt(x), -1))
		log = g.sel(g.and(g.is(log, 0), g.B.Not(g.is(x, 1))), g.k(1), log)
		return g.sel(g.isNaN(g.mul(y, log)), g.k(nan), g.anyPower(g.abs(x), exponent{hi: y}))
	})
}

// fromInt returns the I32 n exactly.
func (g Gen) fromInt(n val) pair {
	b := g.B
	if g.T == ir.F64 || n.IsConst() && n.Int() == int64(float32(n.Int())) {
		return pair{b.Convert(ir.OpSToF, g.T, n), g.k(0)}
	}
	return g.orderedSum(b.Convert(ir.OpSToF, g.T, b.Imm(ir.OpAnd, n, ^0xff)), b.Convert(ir.OpSToF, g.T, b.Imm(ir.OpAnd, n, 0xff)))
}

// signedPower returns |x|^y, with the sign of x if the I32 n is odd.
func (g Gen) signedPower(x, n val, y exponent) val {
	a := g.abs(x)
	power, ok := g.usualPower(a, y)
	power = g.unless(ok, power, func() val { return g.anyPower(a, y) })
	return g.sel(g.oddInt(n), g.flip(power, g.signOf(x)), power)
}

func (g Gen) oddInt(n val) val { return g.B.Imm(ir.OpNe, g.B.Imm(ir.OpAnd, n, 1), 0) }

// Pown returns x^n for an I32 n.
func (g Gen) Pown(x, n *ir.Value) *ir.Value {
	if n.IsConst() {
		if power := g.simplePower(x, float64(n.Int())); power != nil {
			return power
		}
	}
	return g.signedPower(x, n, g.fromInt(n))
}

// Rootn returns x^(1/n) for an I32 n.
func (g Gen) Rootn(x, n *ir.Value) *ir.Value {
	degree := g.fromInt(n).hi
	y := g.div(g.k(1), degree)
	root := g.signedPower(x, n, exponent{y, g.mul(g.fnma(y, degree, g.k(1)), y)})
	return g.sel(g.or(g.is(degree, 0), g.and(g.below(x, 0), g.B.Not(g.oddInt(n)))), g.k(nan), root)
}

// Cbrt returns the cube root.
func (g Gen) Cbrt(x *ir.Value) *ir.Value {
	f, e := g.splitAny(g.abs(x))
	third, shifted := g.nearest(e, 1.0/3)
	rest := g.fma(third, g.k(-3), e) // -1, 0 or 1
	w := g.mul(g.plus(f, 1), g.twoTo(g.plus(rest, g.shifter())))

	// Estimate w^(-1/3), whose Newton steps need no division. The parabola is
	// 2^(-rest/3) at the three points that count.
	const up, down = 1.2599210498948732, 1 / 1.2599210498948732
	r := g.mul(g.poly(cbrtPoly, f), g.horner([]float64{1, (down - up) / 2, (down+up)/2 - 1}, 1, rest))
	if g.T == ir.F64 {
		r = g.fma(g.times(r, 1.0/3), g.fnma(g.mul(w, r), g.mul(r, r), g.k(1)), r)
	}
	square := g.mul(r, r)
	root := g.mul(w, square)
	root = g.fma(g.fnma(g.mul(root, root), root, w), g.times(square, 1.0/3), root)
	return g.sel(g.finite(e), g.flip(g.mul(root, g.twoTo(shifted)), g.signOf(x)), x)
}
