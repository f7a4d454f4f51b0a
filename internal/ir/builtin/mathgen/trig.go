package mathgen

import (
	"math"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
)

// reduction describes how an angle x becomes n*step + r, with |r| <= step/2.
type reduction struct {
	steps   int64 // the binary logarithm of the steps in a turn
	quarter bool  // a quarter turn is added to x first
}

var (
	forSine    = reduction{steps: 1}
	forCosine  = reduction{steps: 1, quarter: true}
	forTangent = reduction{steps: 2}
)

// reduce returns r, and an integer whose sign bit is the low bit of n and whose
// other bits are zero.
func (g Gen) reduce(x val, how reduction) (r, odd val) {
	step := math.Ldexp(2, -int(how.steps)) // in units of pi
	shifter := by(g, 0x1.8p23, 0x1.8p52)
	var n, shifted val
	if how.quarter {
		shifted = g.plus(g.fma(x, g.k(1/math.Pi), g.k(0.5)), shifter)
		n = g.plus(g.plus(shifted, -shifter), -0.5)
	} else {
		shifted = g.fma(x, g.k(1/(step*math.Pi)), g.k(shifter))
		n = g.plus(shifted, -shifter)
	}
	odd = g.B.Imm(ir.OpShl, g.bits(shifted), int64(g.T.Bits()-1))
	if g.Fast {
		return g.lessMultiple(x, n, g.row(piParts)[:2], step), odd
	}
	r = g.lessMultiple(x, n, g.row(piParts), step)
	return g.unlessBoth(g.below(g.abs(x), by(g, 0x1p15, 0x1p30)), r, odd, func() (_, _ val) { return g.reduceHuge(x, how) })
}

// turns returns the fraction of |x|/(2*pi) in two words. As Payne and Hanek
// saw, only three words of 1/(2*pi) matter, and x's exponent says which.
func (g Gen) turns(x val) (hi, lo val) {
	b, word := g.B, g.T.Int()
	bits := g.bits(g.abs(x))
	// |x| is significand * 2^(8*whole), where the significand takes the spare bits.
	e := b.Imm(ir.OpSub, b.Imm(ir.OpShrU, bits, g.fractionBits()), g.bias()+g.fractionBits())
	significand := b.Imm(ir.OpOr, b.Imm(ir.OpAnd, bits, 1<<g.fractionBits()-1), 1<<g.fractionBits())
	significand = b.Op(ir.OpShl, significand, b.Imm(ir.OpAnd, e, 7))
	whole := b.Imm(ir.OpMaxS, b.Imm(ir.OpShrS, b.Recast(e, ir.I32), 3), turnsPoint-int64(len(turnsPerRadian)))
	end := b.Index(b.Advance(b.Base(g.turnsRegion()), turnsPoint), b.Convert(ir.OpSExt, ir.I64, whole), -1)
	var w [3]val
	for i := range w {
		w[i] = b.Load(word, ir.CellOf(word), b.Advance(end, -int64(i+1)*ir.CellOf(word).Size()), ir.InBounds)
	}
	middle := b.Op(ir.OpMul, significand, w[1])
	lo = b.Op(ir.OpAdd, middle, b.Op(ir.OpMulHiU, significand, w[2]))
	hi = b.Op(ir.OpAdd, b.Op(ir.OpMul, significand, w[0]), b.Op(ir.OpMulHiU, significand, w[1]))
	return g.sel(b.Op(ir.OpLtU, lo, middle), b.Imm(ir.OpAdd, hi, 1), hi), lo
}

// turnsRegion returns the region that holds turnsPerRadian.
func (g Gen) turnsRegion() int {
	const name = "1/(2*pi)"
	f := g.B.Func
	if i := slices.IndexFunc(f.Regions, func(r ir.Region) bool { return r.Name == name }); i >= 0 {
		return i
	}
	return f.AddRegion(ir.Region{Name: name, Space: lang.Constant, Origin: ir.Literal,
		Size: int64(len(turnsPerRadian)), ElemSize: 1, Init: turnsPerRadian})
}

// reduceHuge is reduce for a great, infinite or NaN x.
func (g Gen) reduceHuge(x val, how reduction) (r, odd val) {
	b, width := g.B, int64(g.T.Bits())
	hi, lo := g.turns(x)
	hi = b.Op(ir.OpAdd, hi, b.Imm(ir.OpShrU, lo, width-1)) // lo is signed from here on
	if how.quarter {
		hi = b.Imm(ir.OpAdd, hi, 1<<(width-2))
	}
	rest := b.Imm(ir.OpShrS, b.Imm(ir.OpShl, hi, how.steps), how.steps)
	odd = b.Imm(ir.OpShl, b.Op(ir.OpSub, hi, rest), how.steps-1)

	// The top of the rest converts exactly.
	const spare = 11
	bottom := b.Imm(ir.OpShrS, b.Imm(ir.OpShl, rest, width-spare), width-spare)
	toFloat := func(n val) val { return b.Convert(ir.OpSToF, g.T, n) }
	top, unit := toFloat(b.Op(ir.OpSub, rest, bottom)), math.Ldexp(1, -int(width))
	pi := g.row(piParts)
	r = g.times(g.fma(toFloat(lo), g.k(unit), toFloat(bottom)), 2*math.Pi*unit)
	r = g.fma(top, g.k(2*pi[0]*unit), g.fma(top, g.k(2*pi[1]*unit), r))
	if !how.quarter {
		r = g.flip(r, g.signOf(x))
	}
	return g.sel(g.finite(x), r, g.k(nan)), odd
}

// unit limits x to [-1, 1], which rounding errors might take it past.
func (g Gen) unit(x val) val { return g.atLeast(g.atMost(x, 1), -1) }

func (g Gen) sine(x val, how reduction) val {
	r, odd := g.reduce(x, how)
	square := g.mul(r, r)
	r = g.flip(r, odd)
	// Adding zero to the cube makes the last step keep the sign of a zero.
	y := g.fma(g.fma(r, square, g.k(0)), g.poly(sinPoly, square), r)
	if g.T == ir.F32 {
		return y // a test tries every r that comes near 1
	}
	return g.unit(y)
}

// Sin returns the sine.
func (g Gen) Sin(x *ir.Value) *ir.Value { return g.sine(x, forSine) }

// Cos returns the cosine.
func (g Gen) Cos(x *ir.Value) *ir.Value { return g.sine(x, forCosine) }

// Tan returns the tangent.
func (g Gen) Tan(x *ir.Value) *ir.Value {
	r, odd := g.reduce(x, forTangent)
	t := g.mul(r, g.onePlus(tanPoly, g.mul(r, r)))
	return g.sel(g.B.Imm(ir.OpNe, odd, 0), g.div(g.k(-1), t), t)
}

// halfTurns splits x into an integer and r, with |r| <= 1/2.
func (g Gen) halfTurns(x val) (r, odd val) {
	n := g.rint(x)
	return g.sub(x, n), g.isOdd(n)
}

// signedSinpi returns sin(pi*r), negated if odd is true. A zero is positive.
func (g Gen) signedSinpi(r, odd val) val {
	return g.unit(g.fma(g.sel(odd, g.neg(r), r), g.poly(sinpiPoly, g.mul(r, r)), g.k(0)))
}

// Sinpi returns sin(pi*x).
func (g Gen) Sinpi(x *ir.Value) *ir.Value {
	return g.flip(g.signedSinpi(g.halfTurns(g.abs(x))), g.signOf(x))
}

// Cospi returns cos(pi*x).
func (g Gen) Cospi(x *ir.Value) *ir.Value {
	r, odd := g.halfTurns(x)
	return g.signedSinpi(g.sub(g.k(0.5), g.abs(r)), odd)
}

// Tanpi returns tan(pi*x).
func (g Gen) Tanpi(x *ir.Value) *ir.Value {
	r, odd := g.halfTurns(x)
	a := g.abs(r)
	steep := g.above(a, 0.25)
	angle := g.times(g.sel(steep, g.sub(g.k(0.5), a), a), math.Pi)
	t := g.odd(tanPoly, angle, g.mul(angle, angle))
	sign := g.sel(g.is(r, 0), g.sel(odd, g.neg(x), x), r)
	return g.flip(g.sel(steep, g.div(g.k(1), t), t), g.signOf(sign))
}
