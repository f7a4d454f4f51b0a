package x86

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

// An update is x op y in the lanes of a mask, and another value in the others. Carries and counts
// are such, and so is what a divergent branch or loop does to a variable.
type update struct {
	op      ir.Op
	x, y    *ir.Value
	other   *ir.Value // usually x
	mask    *ir.Value
	inverse bool // it happens in the other lanes
}

// asUpdate matches m ? x op y : x, and x op (m ? y : 0).
func (s *selector) asUpdate(v *ir.Value) (u update, ok bool) {
	sole := func(w *ir.Value) bool { return w.Block == s.Block && s.uses[w.ID] == 1 }
	for i := range 2 {
		switch {
		case v.Op == ir.OpSelect:
			w, x := v.Args[1+i], v.Args[2-i]
			if !sole(w) || maskable(w.Op, v.Type) == 0 {
				continue
			}
			if w.Args[0] == x {
				return update{w.Op, x, w.Args[1], x, v.Args[0], i == 1}, true
			}
			if w.Args[1] == x && w.Op.Commutes() {
				return update{w.Op, x, w.Args[0], x, v.Args[0], i == 1}, true
			}
			// The operation then waits for the mask, which only a quick one can afford.
			if s.level == AVX512 && i == 0 && w.Op.Is(ir.Wrapping) && !x.IsConst() {
				return update{w.Op, w.Args[0], w.Args[1], x, v.Args[0], false}, true
			}
		case v.Op == ir.OpAdd || v.Op == ir.OpSub && i == 0:
			if w := v.Args[1-i]; w.Op == ir.OpSelect && w.Block == s.Block && w.Args[2].Is(0) {
				return update{v.Op, v.Args[i], w.Args[1], v.Args[i], w.Args[0], false}, true
			}
		}
	}
	return u, false
}

// maskable returns the instruction for op if it can take a write mask for the lanes of t, or 0.
func maskable(o ir.Op, t ir.Type) opcode {
	switch {
	case o.Is(ir.Logic):
		return lanewise[o][0] | sizeOf(t)
	case o.Is(ir.Extreme), o == ir.OpAdd, o == ir.OpSub, o == ir.OpFAdd, o == ir.OpFSub, o == ir.OpFMul, o == ir.OpFMin, o == ir.OpFMax:
		return lanewise[o].of(t)
	}
	return 0
}

// masked lowers v if it is an update that needs no blend, and otherwise returns nil.
func (s *selector) masked(v *ir.Value) []vreg {
	t := v.Type
	if !t.IsVector() {
		return nil
	}
	u, ok := s.asUpdate(v)
	sum := u.op == ir.OpAdd || u.op == ir.OpSub
	if !ok || s.level == AVX2 && !sum {
		return nil
	}
	masks, inverse := s.eitherMask(t, u.mask)
	inverse = inverse != u.inverse
	if s.level == AVX512 && inverse {
		if !u.inverse || !s.compares(u.mask) || u.mask.Args[0].Type.Wide() != t.Wide() {
			return nil
		}
		masks = s.compareAgain(u.mask, true, nil)
	}
	xs, ys, code := s.Parts(u.x), s.Parts(u.y), maskable(u.op, t)
	return isel.Each(len(xs), func(i int) vreg {
		switch {
		case s.level == AVX512:
			x, into := xs[i], s.Emit(regalloc.Vector, opOf(formCopy, 0), first, s.Parts(u.other)[i])
			if u.other == u.x {
				x = into
			}
			return s.Emit(regalloc.Vector, opOf(formMasked, code), third, into, x, ys[i], masks[i])
		case inverse:
			return s.binary(code, 0, xs[i], s.binary(vpandn, 0, masks[i], ys[i]))
		case u.y.Is(1) && u.op == ir.OpAdd: // a true lane is -1
			return s.binary(maskable(ir.OpSub, t), 0, xs[i], masks[i])
		case u.y.Is(1):
			return s.symmetric(maskable(ir.OpAdd, t), xs[i], masks[i])
		}
		return s.binary(code, 0, xs[i], s.symmetric(vpand, masks[i], ys[i]))
	})
}

// masked overwrites its first input, which nothing else uses.
func (a *assembler) masked(c *instr) {
	a.put(c.Op.code, fields{reg: reg(c, 0), vvvv: reg(c, 1), rm: a.in(c, 2), mask: reg(c, 3)})
	a.copy(c.OutLoc, c.InLoc[0])
}

// eitherMask is maskFor, but gives the inverse if that is what was computed.
func (s *selector) eitherMask(t ir.Type, m *ir.Value) (parts []vreg, inverse bool) {
	switch l := s.optional(m); {
	case l.inverse != nil && !t.Wide():
		return l.inverse, true
	case l.wideNot != nil && t.Wide():
		return l.wideNot, true
	}
	return s.maskFor(t, m), false
}

// wideLogic combines masks that came from 64-bit lanes in that form too, for a user
// that has such lanes.
func (s *selector) wideLogic(v *ir.Value) {
	direct := func(m *ir.Value) []vreg {
		l := s.optional(m)
		if l.wideNot != nil {
			return isel.Each(len(l.wideNot), func(i int) vreg { return s.logic(ir.OpXor, l.wideNot[i], s.Constant(boolVector, 1)) })
		}
		if l.wideIn != nil {
			return nil
		}
		return l.wide
	}
	if xs := direct(v.Args[0]); xs != nil {
		if ys := direct(v.Args[1]); ys != nil {
			s.optional(v).wide = isel.Each(len(xs), func(i int) vreg { return s.logic(v.Op, xs[i], ys[i]) })
		}
	}
}

// compareWithin lowers the conjunction of a mask and a comparison that has no other use, which
// AVX-512 does at once. For anything else it returns nil.
func (s *selector) compareWithin(m, c *ir.Value) []vreg {
	negate := c.IsNot() && s.uses[c.ID] == 1
	if negate {
		c = c.Args[0]
	}
	if s.level != AVX512 || !s.compares(c) || c.Args[0].Type.Wide() {
		return nil
	}
	return s.compareAgain(c, negate, s.Parts(m))
}

// compares reports whether c is a comparison that its one user may do in another way.
func (s *selector) compares(c *ir.Value) bool {
	return c.Op.IsCompare() && c.Block == s.Block && s.uses[c.ID] == 1
}

// compareAgain does the comparison c or its opposite at AVX-512, in the lanes of any masks.
func (s *selector) compareAgain(c *ir.Value, negate bool, within []vreg) []vreg {
	o, x, y := s.comparer(c, negate)
	xs, ys := s.Parts(x), s.Parts(y)
	if within == nil {
		within = make([]vreg, len(xs))
	}
	return isel.Each(len(xs), func(i int) vreg { return s.Emit(regalloc.Mask, o, second, xs[i], ys[i], within[i]) })
}

// vptestm finds the lanes in which two vectors share a bit, at AVX-512, and vptestnm the others.
const vptestm, vptestnm = v38 | 0x27, simd | pF3 | m0F38 | 0x27

// comparer returns AVX-512's instruction for the comparison c or its opposite, and its operands.
func (s *selector) comparer(c *ir.Value, negate bool) (o op, x, y *ir.Value) {
	const opposite = 4 // the bit of a predicate, for integers and floats alike
	x, y = c.Args[0], c.Args[1]
	code := vpcmp | sizeOf(x.Type)
	switch {
	case c.Op.Is(ir.Equality) && y.Is(0) && x.Op == ir.OpAnd && s.Near(x) && s.uses[x.ID] == 1:
		code = vptestm
		if (c.Op == ir.OpEq) != negate {
			code = vptestnm
		}
		return opOf(formBinary, code|sizeOf(x.Type)), x.Args[0], x.Args[1]
	case x.Type.IsFloat():
		code = vcmp.of(x.Type)
	case c.Op.Is(ir.Natural):
		code = vpcmpu | sizeOf(x.Type)
	}
	return opOf(formBinary, code).with(int64(predicates[c.Op]) ^ opposite*int64(bit(negate))), x, y
}
