package x86

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

func (s *selector) unary(code opcode, imm int64, x vreg) vreg {
	return s.Emit(regalloc.Vector, opOf(formUnary, code).with(imm), first, x)
}

func (s *selector) binary(code opcode, imm int64, x, y vreg) vreg {
	return s.Emit(regalloc.Vector, opOf(formBinary, code).with(imm), second, x, y)
}

func (s *selector) symmetric(code opcode, x, y vreg) vreg {
	return s.Emit(regalloc.Vector, opOf(formBinary, code), first|second, x, y)
}

func (s *selector) shiftBy(o ir.Op, t ir.Type, x vreg, n int64) vreg {
	return s.Emit(regalloc.Vector, opOf(formShift, shiftsByImm[o].of(t)).with(n), 0, x)
}

// vector lowers an operation on numbers in vector registers.
func (s *selector) vector(v *ir.Value) []vreg {
	t, o := v.Type, v.Op
	if parts := s.masked(v); parts != nil {
		return parts
	}
	if o == ir.OpAdd {
		if parts := s.addCounts(v); parts != nil {
			return parts
		}
	}
	switch dot := s.dotToAdd(v); {
	case o == ir.OpPopcount:
		return s.popcount(v)
	case dot >= 0:
		return s.addDot(v.Args[1-dot], v.Args[dot])
	case o == ir.OpSelect:
		return s.blend(v.Args[0], v.Args[1], v.Args[2])
	case o == ir.OpFMA:
		return s.fma(v)
	case s.level == AVX512 && o.Is(ir.Logic):
		return s.ternary(v)
	case o == ir.OpAnd && t.IsVector() && lists.Any(v.Args, (*ir.Value).IsNot):
		return s.andNot(v.Args[0], v.Args[1])
	}
	xs, ys := s.Parts(v.Args[0]), s.Parts(v.Last())
	return isel.Each(len(xs), func(i int) vreg {
		x, y := xs[i], ys[i]
		switch {
		case o.Is(ir.Shift):
			return s.shift(o, t, x, y, v.Args[1])
		case o == ir.OpMul && t.Wide():
			return s.mulWide(v.Args[0], v.Args[1], i)
		case o.Is(ir.HighProduct):
			return s.mulHigh(v, x, y)
		case o.Is(ir.Extreme) && t.Wide() && s.level == AVX2: // it has no instruction for these
			greater := s.greater(t, o.Is(ir.Natural), x, y)
			if o.Is(ir.Maximum) {
				return s.blendPart(t, greater, x, y)
			}
			return s.blendPart(t, greater, y, x)
		case len(v.Args) == 1:
			return s.single(o, t, x)
		case o.Commutes():
			return s.symmetric(lanewise[o].of(t), x, y)
		}
		return s.binary(lanewise[o].of(t), 0, x, y)
	})
}

func (s *selector) single(o ir.Op, t ir.Type, x vreg) vreg {
	switch {
	case o == ir.OpFNeg:
		return s.symmetric(vpxor, x, s.Constant(t, t.SignBit()))
	case o == ir.OpFAbs:
		return s.symmetric(vpand, x, s.Constant(t, t.Mask()>>1))
	case roundings[o] != 0:
		return s.unary(vround.of(t), int64(roundings[o]), x)
	case o == ir.OpRSqrtGuess && s.level == AVX2:
		return s.unary(vrsqrtps, 0, x)
	case o == ir.OpRSqrtGuess:
		return s.unary(vrsqrt14ps, 0, x)
	}
	return s.unary(lanewise[o].of(t), 0, x)
}

func (s *selector) andNot(x, y *ir.Value) []vreg {
	if !x.IsNot() {
		x, y = y, x
	}
	xs, ys := s.Parts(x.Args[0]), s.Parts(y)
	return isel.Each(len(xs), func(i int) vreg { return s.binary(vpandn, 0, xs[i], ys[i]) })
}

func (s *selector) fma(v *ir.Value) []vreg {
	code := vfmadd132ps | sizeOf(v.Type)
	var args [3][]vreg
	var negated opcode
	for i, x := range v.Args {
		if x.Op == ir.OpFNeg {
			x, negated = x.Args[0], negated^[...]opcode{4, 4, 2}[i]
		}
		args[i] = s.Parts(x)
	}
	return isel.Each(len(args[0]), func(i int) vreg {
		return s.Emit(regalloc.Vector, opOf(formFMA, code+negated), first|second|third, args[2][i], args[0][i], args[1][i])
	})
}

// shift shifts or rotates one part. The instructions do not wrap their counts.
func (s *selector) shift(o ir.Op, t ir.Type, x, counts vreg, count *ir.Value) vreg {
	width, n := int64(t.Bits()), count.Int()
	native := o != ir.OpRotl || s.level == AVX512
	wrapped := func(counts vreg) vreg { return s.symmetric(vpand, counts, s.Constant(t, uint64(width-1))) }
	switch {
	case count.Is(1) && o == ir.OpShl: // more units can add than shift
		return s.symmetric(lanewise[ir.OpAdd].of(t), x, x)
	case count.IsConst() && native:
		return s.shiftBy(o, t, x, n)
	case count.Is(32): // a long's halves change places
		return s.unary(vpshufd, 0xb1, x)
	case count.IsConst() && n%8 == 0:
		return s.binary(vpshufb, 0, x, s.Table(t, func(lane int) (order uint64) {
			for i := range width / 8 {
				order |= uint64(int64(lane)*width/8+(i-n/8)&(width/8-1)) & 15 << (8 * i)
			}
			return order
		}))
	case count.IsConst():
		return s.symmetric(vpor, s.shift(ir.OpShl, t, x, counts, count), s.shiftBy(ir.OpShrU, t, x, width-n))
	case native:
		return s.binary(lanewise[o].of(t), 0, x, wrapped(counts))
	}
	left := wrapped(counts)
	right := s.binary(lanewise[ir.OpSub].of(t), 0, s.Constant(t, uint64(width)), left)
	return s.symmetric(vpor, s.binary(lanewise[ir.OpShl].of(t), 0, x, left), s.binary(lanewise[ir.OpShrU].of(t), 0, x, right))
}

// mulWide multiplies one part of the I64s a and b from products of their halves.
func (s *selector) mulWide(a, b *ir.Value, part int) vreg {
	t, x, y := a.Type, s.Parts(a)[part], s.Parts(b)[part]
	lowX, lowY := s.Parts(isel.LowHalf(a))[part], s.Parts(isel.LowHalf(b))[part]
	switch {
	case isel.IsSignedWord(a) && isel.IsSignedWord(b):
		return s.symmetric(vpmuldq, x, y)
	case isel.IsWord(a) && isel.IsWord(b):
		return s.symmetric(vpmuludq, lowX, lowY)
	case s.level == AVX512:
		return s.symmetric(vpmullq, x, y)
	}
	high := func(v *ir.Value, part vreg) vreg {
		if v.IsConst() {
			return s.Constant(t, v.Aux>>32)
		}
		return s.unary(vpshufd, 0xf5, part)
	}
	add := lanewise[ir.OpAdd].of(t)
	var cross vreg
	switch {
	case isel.IsWord(a):
		cross = s.symmetric(vpmuludq, lowX, high(b, y))
	case isel.IsWord(b):
		cross = s.symmetric(vpmuludq, high(a, x), lowY)
	default:
		cross = s.symmetric(add, s.symmetric(vpmuludq, x, high(b, y)), s.symmetric(vpmuludq, high(a, x), y))
	}
	return s.symmetric(add, s.symmetric(vpmuludq, lowX, lowY), s.shiftBy(ir.OpShl, t, cross, 32))
}

// mulHigh multiplies the even lanes and the odd ones, and merges the high halves.
func (s *selector) mulHigh(v *ir.Value, x, y vreg) vreg {
	code := vpmuludq
	if v.Op == ir.OpMulHiS {
		code = vpmuldq
	}
	down := func(z *ir.Value, part vreg) vreg {
		if z.IsConst() || z.Op == ir.OpSplat {
			return part
		}
		return s.unary(vpshufd, 0xf5, part)
	}
	even, odd := s.symmetric(code, x, y), s.symmetric(code, down(v.Args[0], x), down(v.Args[1], y))
	return s.unary(vpshufd, 0xd8, s.binary(vshufps, 0xdd, even, odd))
}
