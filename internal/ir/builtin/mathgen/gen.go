// Package mathgen emits OpenCL's math functions as scalar IR.
//
// The code is meant to run with a work-item in each lane of a vector. So the
// usual path of a function is straight: polynomials evaluated with fused
// multiply-adds in the argument's own precision, selects, and no tables. It
// spends the error that the OpenCL specification allows on fewer operations.
// Rare arguments, such as NaNs, subnormals and huge angles, branch to a cold
// block, which an engine skips when no lane needs it.
package mathgen

import (
	"math"

	"github.com/cleat-go/cleat/internal/ir"
)

// Gen emits functions of one floating type. It is a pointer, since each of its
// many calls would otherwise load every field.
type Gen = *Generator

// A Generator is what a [Gen] points to.
type Generator struct {
	B *ir.Builder
	T ir.Type // F32 or F64
	// Fast allows the errors of OpenCL's relaxed math, and any result for an
	// infinity or a NaN.
	Fast bool
}

type val = *ir.Value

var inf, nan = math.Inf(1), math.NaN()

// Relaxed returns g with Fast set.
func (g Gen) Relaxed() Gen { return &Generator{g.B, g.T, true} }

// by returns the constant that suits g's type.
func by[T any](g Gen, single, double T) T {
	if g.T == ir.F64 {
		return double
	}
	return single
}

// The layout of g's type.
//
//go:noinline
func (g Gen) fractionBits() int64 { return by[int64](g, 23, 52) }

//go:noinline
func (g Gen) bias() int64    { return by[int64](g, 127, 1023) }
func (g Gen) signBit() int64 { return by[int64](g, math.MinInt32, math.MinInt64) }
func (g Gen) leastNormal() float64 {
	return by(g, 0x1p-126, 0x1p-1022)
}

// The next few are used hundreds of times, so inlining them would swell every program.

// k returns a constant.
//
//go:noinline
func (g Gen) k(x float64) val { return g.B.Float(g.T, x) }

//go:noinline
func (g Gen) add(x, y val) val { return g.B.Op(ir.OpFAdd, x, y) }

//go:noinline
func (g Gen) sub(x, y val) val { return g.B.Op(ir.OpFSub, x, y) }

//go:noinline
func (g Gen) mul(x, y val) val { return g.B.Op(ir.OpFMul, x, y) }

//go:noinline
func (g Gen) fma(x, y, z val) val { return g.B.Apply(ir.OpFMA, x, y, z) }

//go:noinline
func (g Gen) abs(x val) val { return g.B.Unary(ir.OpFAbs, x) }

//go:noinline
func (g Gen) div(x, y val) val { return g.B.Op(ir.OpFDiv, x, y) }
func (g Gen) neg(x val) val    { return g.B.Unary(ir.OpFNeg, x) }
func (g Gen) sqrt(x val) val   { return g.B.Unary(ir.OpSqrt, x) }
func (g Gen) rint(x val) val   { return g.B.Unary(ir.OpRint, x) }
func (g Gen) floor(x val) val  { return g.B.Unary(ir.OpFloor, x) }
func (g Gen) trunc(x val) val  { return g.B.Unary(ir.OpFTrunc, x) }

// fnma returns z - x*y, rounded once.
func (g Gen) fnma(x, y, z val) val { return g.fma(g.neg(x), y, z) }

// fms returns x*y - z, rounded once.
func (g Gen) fms(x, y, z val) val { return g.fma(x, y, g.neg(z)) }

func (g Gen) plus(x val, c float64) val  { return g.add(x, g.k(c)) }
func (g Gen) times(x val, c float64) val { return g.mul(x, g.k(c)) }

// atMost and atLeast limit x, and let a NaN through.
func (g Gen) atMost(x val, c float64) val  { return g.B.Op(ir.OpFMin, g.k(c), x) }
func (g Gen) atLeast(x val, c float64) val { return g.B.Op(ir.OpFMax, g.k(c), x) }

//go:noinline
func (g Gen) lt(x, y val) val            { return g.B.Op(ir.OpFLt, x, y) }
func (g Gen) eq(x, y val) val            { return g.B.Op(ir.OpFEq, x, y) }
func (g Gen) below(x val, c float64) val { return g.lt(x, g.k(c)) }
func (g Gen) above(x val, c float64) val { return g.lt(g.k(c), x) }
func (g Gen) is(x val, c float64) val    { return g.eq(x, g.k(c)) }
func (g Gen) isNaN(x val) val            { return g.B.Op(ir.OpFNe, x, x) }
func (g Gen) finite(x val) val           { return g.below(g.abs(x), inf) }
func (g Gen) signed(x val) val           { return g.B.Imm(ir.OpLtS, g.bits(x), 0) }

//go:noinline
func (g Gen) and(x, y val) val { return g.B.Op(ir.OpAnd, x, y) }
func (g Gen) or(x, y val) val  { return g.B.Op(ir.OpOr, x, y) }

//go:noinline
func (g Gen) sel(c, x, y val) val { return g.B.Select(c, x, y) }

func (g Gen) bits(x val) val  { return g.B.Convert(ir.OpBitcast, g.T.Int(), x) }
func (g Gen) float(x val) val { return g.B.Convert(ir.OpBitcast, g.T, x) }

// signOf returns the sign bit of x, in its place.
func (g Gen) signOf(x val) val { return g.B.Imm(ir.OpAnd, g.bits(x), g.signBit()) }

// flip negates x if sign, which has no other bit, is set.
func (g Gen) flip(x, sign val) val { return g.float(g.B.Op(ir.OpXor, g.bits(x), sign)) }

// within reports whether lo <= x < hi, for positive bounds, in one comparison.
func (g Gen) within(x val, lo, hi float64) val {
	first := g.k(lo).Int()
	return g.B.Imm(ir.OpLtU, g.B.Imm(ir.OpSub, g.bits(x), first), g.k(hi).Int()-first)
}

// unless returns usual if ok is true, and else what rare builds in a cold block.
func (g Gen) unless(ok, usual val, rare func() val) val {
	return g.unlessAll(ok, []val{usual}, func() []val { return []val{rare()} })[0]
}

// unlessBoth is unless for two values.
func (g Gen) unlessBoth(ok, x, y val, rare func() (_, _ val)) (_, _ val) {
	out := g.unlessAll(ok, []val{x, y}, func() []val {
		x, y := rare()
		return []val{x, y}
	})
	return out[0], out[1]
}

// unlessAll is unless for several values.
func (g Gen) unlessAll(ok val, usual []val, rare func() []val) []val {
	b := g.B
	switch {
	case ok.Is(1):
		return usual
	case ok.Is(0):
		return rare()
	}
	vars := make([]ir.Var, len(usual))
	for i, v := range usual {
		vars[i] = b.Let(v)
	}
	cold, end := b.NewBlock(), b.NewBlock()
	cold.Cold = true
	b.Branch(ok, end, cold)
	b.Block = cold
	for i, v := range rare() {
		b.Set(vars[i], v)
	}
	b.Jump(end)
	b.Block = end
	out := make([]val, len(vars))
	for i, x := range vars {
		out[i] = b.Get(x)
	}
	return out
}
