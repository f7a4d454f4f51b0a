package x86

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

// A part of a Bool vector is a mask register at AVX512. At AVX2 it is a vector
// register with all ones in the 32-bit lanes that are true.

var boolVector = ir.Bool.Vector()

func (s *selector) logic(o ir.Op, x, y vreg) vreg {
	if s.level == AVX512 {
		return s.Emit(regalloc.Mask, opOf(formBinary, maskLogic[o]), 0, x, y)
	}
	return s.symmetric(lanewise[o][0], x, y)
}

// inverted returns the inverse of parts as those of v.
func (s *selector) inverted(v *ir.Value, parts []vreg) []vreg {
	s.optional(v).inverse = parts
	return isel.Each(len(parts), func(i int) vreg { return s.logic(ir.OpXor, parts[i], s.Constant(boolVector, 1)) })
}

// boolean lowers an operation that gives a Bool vector.
func (s *selector) boolean(v *ir.Value) []vreg {
	x, y := v.Args[0], v.Args[1]
	if v.Op.IsCompare() {
		return s.compare(v, x, y)
	}
	if v.Op == ir.OpAnd {
		for i := range 2 {
			if parts := s.compareWithin(v.Args[i], v.Args[1-i]); parts != nil {
				return parts
			}
		}
	}
	s.wideLogic(v)
	if s.optional(x).inverse == nil && s.optional(y).inverse != nil {
		x, y = y, x
	}
	xs, ys, notX := s.Parts(x), s.Parts(y), s.optional(x).inverse
	switch {
	case v.IsNot() && notX != nil:
		return notX
	case v.IsNot():
		return s.inverted(v, xs)
	}
	return isel.Each(len(xs), func(i int) vreg {
		switch {
		case v.Op != ir.OpAnd || notX == nil || !s.Near(x):
			return s.logic(v.Op, xs[i], ys[i])
		case s.level == AVX512:
			return s.Emit(regalloc.Mask, opOf(formBinary, kandnw), 0, notX[i], ys[i])
		}
		return s.binary(vpandn, 0, notX[i], ys[i])
	})
}

func (s *selector) compareFloats(o ir.Op, t ir.Type, x, y vreg) vreg {
	return s.Emit(s.Class(boolVector), opOf(formBinary, vcmp.of(t)).with(int64(predicates[o])), second, x, y)
}

// greater compares integers at AVX2.
func (s *selector) greater(t ir.Type, unsigned bool, x, y vreg) vreg {
	if unsigned {
		x, y = s.flipSign(t, x), s.flipSign(t, y)
	}
	return s.binary(vpcmpgt.of(t), 0, x, y)
}

// flipSign returns x with its top bits inverted. In a chain of carries, that was often just done.
func (s *selector) flipSign(t ir.Type, x vreg) vreg {
	const lookBack = 48
	want := instr{Op: opOf(formBinary, vpxor), In: [4]vreg{x, s.Constant(t, t.SignBit())}}
	for i := len(s.Code) - 1; i >= max(len(s.Code)-lookBack, 0); i-- {
		if c := &s.Code[i]; c.In == want.In && c.Op == want.Op {
			return c.Out
		}
	}
	return s.symmetric(vpxor, x, want.In[1])
}

func (s *selector) compare(v, x, y *ir.Value) []vreg {
	o, t := v.Op, x.Type
	unsigned := o.Is(ir.Natural)
	// AVX2 tests only for equal and greater, and has unsigned extremes only for 32 bits.
	// Where that gives the opposite, a user can often take it as it is.
	opposite := o == ir.OpNe || o == ir.OpLeS || o == ir.OpLeU && t.Wide() || o == ir.OpLtU && !t.Wide()
	inverse := s.level == AVX2 && opposite
	xs, ys := s.Parts(x), s.Parts(y)
	parts := isel.Each(len(xs), func(i int) vreg {
		a, b := xs[i], ys[i]
		switch {
		case t.IsFloat():
			return s.compareFloats(o, t, a, b)
		case s.level == AVX512:
			test, left, right := s.comparer(v, false)
			return s.Emit(regalloc.Mask, test, second, s.Parts(left)[i], s.Parts(right)[i])
		case o.Is(ir.Equality):
			return s.symmetric(vpcmpeq.of(t), a, b)
		case unsigned && !t.Wide() && inverse:
			return s.symmetric(vpcmpeq.of(t), a, s.symmetric(lanewise[ir.OpMaxU][0], a, b))
		case unsigned && !t.Wide():
			return s.symmetric(vpcmpeq.of(t), a, s.symmetric(lanewise[ir.OpMinU][0], a, b))
		case inverse:
			return s.greater(t, unsigned, a, b)
		}
		return s.greater(t, unsigned, b, a)
	})
	if halves := parts; t.Wide() {
		if inverse {
			s.optional(v).wideNot = halves
		} else {
			s.optional(v).wide = halves
		}
		parts = isel.Each(len(halves)/2, func(i int) vreg {
			if s.level == AVX512 {
				return s.Emit(regalloc.Mask, opOf(formBinary, kunpckbw), 0, halves[2*i+1], halves[2*i])
			}
			return s.lowWords(halves[2*i], halves[2*i+1])
		})
	}
	if inverse {
		return s.inverted(v, parts)
	}
	return parts
}

// maskFor returns the parts of the Bool vector m that go with those of a t.
func (s *selector) maskFor(t ir.Type, m *ir.Value) []vreg {
	parts, l := s.Parts(m), s.optional(m)
	switch {
	case !t.Wide():
		return parts
	case m.IsConst():
		return isel.Each(2*len(parts), func(int) vreg { return parts[0] })
	case l.wide != nil && (l.wideIn == nil || l.wideIn == s.Block):
		return l.wide
	}
	l.wideIn = s.Block
	l.wide = isel.Each(2*len(parts), func(i int) vreg {
		switch {
		case s.level == AVX2:
			return s.unary(vpmovsxdq, 0, s.half(parts, i))
		case i%2 == 0:
			return parts[i/2]
		}
		return s.Emit(regalloc.Mask, opOf(formUnary, kshiftrw).with(8), 0, parts[i/2])
	})
	return l.wide
}

func (s *selector) blendPart(t ir.Type, m, yes, no vreg) vreg {
	code := vblendvps
	if s.level == AVX512 {
		code = vblendmps | sizeOf(t)
	}
	return s.Emit(regalloc.Vector, opOf(formBinary, code), second, no, yes, m)
}

func (s *selector) blend(c, yes, no *ir.Value) []vreg {
	t := yes.Type
	var masks []vreg
	var inverse bool
	if t.IsVector() {
		masks, inverse = s.eitherMask(t, c)
	} else {
		masks = []vreg{s.splatBool(c)}
	}
	if inverse {
		yes, no = no, yes
	}
	xs, ys := s.Parts(yes), s.Parts(no)
	return isel.Each(len(xs), func(i int) vreg {
		switch {
		case s.level == AVX512:
		case no.Is(0):
			return s.symmetric(vpand, masks[i], xs[i])
		case yes.Is(0):
			return s.binary(vpandn, 0, masks[i], ys[i])
		}
		return s.blendPart(t, masks[i], xs[i], ys[i])
	})
}

// splatBool returns a part with the scalar Bool c in each lane.
func (s *selector) splatBool(c *ir.Value) vreg {
	// A scalar float fills its register, so comparing again fills a mask, unless that has a bit for each double.
	if c.Op.Is(ir.FloatTest) && (s.level == AVX2 || !c.Args[0].Type.Wide()) {
		return s.compareFloats(c.Op, c.Args[0].Type, s.one(c.Args[0]), s.one(c.Args[1]))
	}
	ones := s.general(opOf(formInPlace, neg), first, s.one(c))
	if s.level == AVX512 {
		return s.Emit(regalloc.Mask, opOf(formUnary, kmovwFromGPR), 0, ones)
	}
	return s.broadcast(ir.I32, ones)
}

// laneBits returns one part of a mask as the bits of a general register.
func (s *selector) laneBits(m vreg) vreg {
	if s.level == AVX512 {
		return s.general(opOf(formUnary, kmovwToGPR), 0, m)
	}
	return s.general(opOf(formUnary, vmovmskps), 0, m)
}

func (s *selector) maskBits(m *ir.Value) vreg {
	parts := s.Parts(m)
	bits := s.laneBits(parts[0])
	for i, part := range parts[1:] {
		moved := s.general(opOf(formInPlace, generalShifts[ir.OpShl][0]|wide).with(int64((i+1)*s.width)), 0, s.laneBits(part))
		bits = s.general(opOf(formTwoWay, or|wide), first|second, bits, moved)
	}
	return bits
}
