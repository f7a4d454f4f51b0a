package arm64

import (
	"math"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
)

// integer lowers arithmetic on vectors of integers.
func (s *selector) integer(v *ir.Value) []vreg {
	t, o, a, b := v.Type, v.Op, v.Args[0], v.Last()
	if o == ir.OpAdd && (s.foldsDot(a) || s.foldsDot(b)) {
		return s.addDot(a, b)
	}
	if o == ir.OpAdd && s.is(ir.OpMul, a) {
		a, b = b, a
	}
	accumulates := (o == ir.OpAdd || o == ir.OpSub) && s.is(ir.OpMul, b) // one instruction does both
	xs, ys, code := s.Parts(a), s.Parts(b), lanewise[o].of(t)
	return isel.Each(len(xs), func(i int) vreg {
		switch x, y := xs[i], ys[i]; {
		case o.Is(ir.Shift) && b.IsConst():
			return s.shiftBy(o, t, x, b.Int()&int64(t.Bits()-1))
		case o.Is(ir.Shift):
			return s.shift(o, t, x, y)
		case o == ir.OpMul && t.Wide():
			return s.mulWide(a, b, x, y)
		case o.Is(ir.HighProduct):
			return s.vector(vuzp2, s.vector(code, x, y), s.vector(code|upper, x, y))
		case o.Is(ir.Minimum) && t.Wide():
			return s.blend(s.comparePart(o.Less(), t, x, y), x, y)
		case o.Is(ir.Maximum) && t.Wide():
			return s.blend(s.comparePart(o.Less(), t, x, y), y, x)
		case o == ir.OpPopcount:
			return s.popcount(t, x)
		case len(v.Args) == 1:
			return s.vector(code, x)
		case accumulates && !t.Wide():
			return s.into(vmla|when(o == ir.OpSub, vmls), x, s.Parts(b.Args[0])[i], s.Parts(b.Args[1])[i])
		default:
			return s.vector(code, x, y)
		}
	})
}

func (s *selector) shiftBy(o ir.Op, t ir.Type, x vreg, n int64) vreg {
	switch width := int64(t.Bits()); {
	case n == 0:
		return x
	case o != ir.OpRotl:
		return s.vector(lanewise[o].by(t, n), x)
	case n == 16 && width == 32:
		return s.vector(vrev32, x)
	case n == 32:
		return s.vector(vrev64, x)
	default:
		return s.into(vsri.by(t, width-n), s.vector(vshl.by(t, n), x), x, 0)
	}
}

// shift shifts or rotates one part. The instructions do not wrap their counts,
// and go right if those are negative.
func (s *selector) shift(o ir.Op, t ir.Type, x, counts vreg) vreg {
	width := uint64(t.Bits())
	counts = s.vector(vand, counts, s.Constant(t, width-1))
	switch o {
	case ir.OpShl:
		return s.vector(vushl.of(t), x, counts)
	case ir.OpShrU:
		return s.vector(vushl.of(t), x, s.vector(vneg.of(t), counts))
	case ir.OpShrS:
		return s.vector(vsshl.of(t), x, s.vector(vneg.of(t), counts))
	}
	right := s.vector(vushl.of(t), x, s.vector(vsub.of(t), counts, s.Constant(t, width)))
	return s.vector(vorr, s.vector(vushl.of(t), x, counts), right)
}

// mulWide multiplies one part of the I64s a and b from products of their halves.
func (s *selector) mulWide(a, b *ir.Value, x, y vreg) vreg {
	low := func(v *ir.Value, part vreg) vreg {
		if v.IsConst() {
			return s.Constant(ir.I32.Vector(), v.Aux)
		}
		return s.vector(vxtn, part)
	}
	switch {
	case isel.IsSignedWord(a) && isel.IsSignedWord(b):
		return s.vector(vsmull, low(a, x), low(b, y))
	case isel.IsWord(a) && isel.IsWord(b):
		return s.vector(vumull, low(a, x), low(b, y))
	}
	swapped := s.Constant(b.Type, b.Aux<<32|b.Aux>>32)
	if !b.IsConst() {
		swapped = s.vector(vrev64, y)
	}
	cross := s.vector(vshl.by(a.Type, 32), s.vector(vuaddlp, s.vector(vmul, x, swapped)))
	return s.into(vumlal, cross, low(a, x), low(b, y))
}

func (s *selector) popcount(t ir.Type, x vreg) vreg {
	x = s.vector(vcnt, x)
	for size := int64(1); size < ir.CellOf(t).Size(); size *= 2 {
		x = s.vector(vuaddlp.lanes(size), x)
	}
	return x
}

// floating lowers arithmetic on floats, in vectors or not.
func (s *selector) floating(v *ir.Value) []vreg {
	t, o, a := v.Type, v.Op, v.Args[0]
	xs, ys := s.Parts(a), s.Parts(v.Last())
	switch {
	case o == ir.OpFMul || o == ir.OpFMA:
		return s.product(v)
	case o == ir.OpRSqrtGuess: // the estimate has 8 bits, and a step doubles them
		return isel.Each(len(xs), func(i int) vreg {
			y := s.vector(vfrsqrte, xs[i])
			return s.vector(vfmul, y, s.vector(vfrsqrts, s.vector(vfmul, xs[i], y), y))
		})
	case o == ir.OpFMin && !plainExtreme(v):
		return isel.Each(len(xs), func(i int) vreg { return s.blend(s.comparePart(ir.OpFLt, t, xs[i], ys[i]), xs[i], ys[i]) })
	case o == ir.OpFMax && !plainExtreme(v):
		return isel.Each(len(xs), func(i int) vreg { return s.blend(s.comparePart(ir.OpFLt, t, ys[i], xs[i]), xs[i], ys[i]) })
	case len(v.Args) == 1:
		ys = nil
	}
	return s.apply(lanewise[o].of(t), xs, ys)
}

// plainExtreme reports whether the processor's minimum or maximum is v. It
// differs for a signalling NaN, a NaN that comes second, and zeros of both signs.
func plainExtreme(v *ir.Value) bool {
	x, y := v.Args[0], v.Args[1]
	quiet := slices.Contains([]ir.Op{ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFMA}, x.Op) ||
		(x.Op == ir.OpFMin || x.Op == ir.OpFMax) && plainExtreme(x)
	return quiet && y.IsConst() && !math.IsNaN(y.Float()) && (y.Float() != 0 || math.Signbit(y.Float()) == (v.Op == ir.OpFMin))
}

// product lowers an FMul or FMA. A factor that was loaded as a scalar is read
// from its one lane.
func (s *selector) product(v *ir.Value) []vreg {
	a, b, negated := v.Args[0], v.Args[1], false
	if v.Op == ir.OpFMA && a.Op == ir.OpFNeg {
		a, negated = a.Args[0], true
	}
	if v.Op == ir.OpFMA && b.Op == ir.OpFNeg {
		b, negated = b.Args[0], !negated
	}
	lane := func(x *ir.Value) vreg {
		if s.is(ir.OpSplat, x) {
			x = x.Args[0]
		}
		if !s.Near(x) {
			return 0
		}
		return s.firstLane[x]
	}
	if lane(a) != 0 { // only the second factor can be a lane
		a, b = b, a
	}
	xs, ys, codes := s.Parts(a), s.Parts(b), [...]word{vfmul, vfmla, vfmls}
	if y := lane(b); y != 0 {
		ys, codes = isel.Each(len(xs), func(int) vreg { return y }), [...]word{vfmulLane, vfmlaLane, vfmlsLane}
	}
	if v.Op == ir.OpFMul {
		return s.apply(codes[0].of(v.Type), xs, ys)
	}
	code, addends := codes[1+when(negated, 1)].of(v.Type), s.Parts(v.Args[2])
	return isel.Each(len(xs), func(i int) vreg { return s.into(code, addends[i], xs[i], ys[i]) })
}
