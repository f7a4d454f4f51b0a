package arm64

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

// maskForms are the forms of a comparison that spare its users work.
type maskForms struct {
	narrow, wide []vreg // for 32-bit lanes and, if it compares those, 64-bit ones
	inverse      bool   // both are true where it is false
}

// plain returns the parts of v or, if that is less work, of its inverse.
func (s *selector) plain(v *ir.Value) (parts []vreg, inverse bool) {
	if v.IsNot() && s.Near(v) {
		parts, inverse = s.plain(v.Args[0])
		return parts, !inverse
	}
	if m := s.masks[v]; m != nil && s.Near(v) {
		return m.narrow, m.inverse
	}
	return s.Parts(v), false
}

// plainFor is like plain, for a Bool vector whose parts must go with those of a t.
func (s *selector) plainFor(t ir.Type, v *ir.Value) (parts []vreg, inverse bool) {
	if m := s.masks[v]; t.Wide() && m != nil && m.wide != nil {
		return m.wide, m.inverse
	}
	parts, inverse = s.plain(v)
	if t.Wide() {
		parts = s.widen(parts, 4, true)
	}
	return parts, inverse
}

// logic lowers And, Or and Xor on vectors.
func (s *selector) logic(v, x, y *ir.Value) []vreg {
	xs, notX := s.plain(x)
	ys, notY := s.plain(y)
	withInverse := lanewise[v.Op] | vbic
	switch {
	case v.IsNot() && notX:
		return xs
	case v.IsNot():
		return s.apply(vnot, xs, nil)
	case v.Op == ir.OpXor:
	case notY:
		return s.apply(withInverse, s.Parts(x), ys)
	case notX:
		return s.apply(withInverse, ys, xs)
	}
	return s.apply(lanewise[v.Op], s.Parts(x), s.Parts(y))
}

// comparePart compares one part. It gives the inverse of Ne and FNe.
func (s *selector) comparePart(o ir.Op, t ir.Type, x, y vreg) vreg {
	return s.vector(lanewise[o].of(t), y, x)
}

func (s *selector) compare(v, x, y *ir.Value) []vreg {
	t, m := x.Type, &maskForms{inverse: v.Op == ir.OpNe || v.Op == ir.OpFNe}
	code := lanewise[v.Op]
	if v.Op.Is(ir.Equality) && y.Is(0) {
		code, y, m.inverse = vcmtst, x, !m.inverse
		if s.is(ir.OpAnd, x) {
			x, y = x.Args[0], x.Args[1]
		}
	}
	m.narrow = s.apply(code.of(t), s.Parts(y), s.Parts(x))
	if t.Wide() {
		m.wide, m.narrow = m.narrow, s.narrow(vuzp1, m.narrow, 4)
	}
	s.masks[v] = m
	if m.inverse {
		return s.apply(vnot, m.narrow, nil)
	}
	return m.narrow
}

func (s *selector) blend(mask, yes, no vreg) vreg {
	return s.Emit(regalloc.Vector, op{form: formBlend}, 0, mask, yes, no)
}

func (s *selector) choose(c, yes, no *ir.Value) []vreg {
	masks, inverse := []vreg(nil), false
	if c.Type.IsVector() {
		masks, inverse = s.plainFor(yes.Type, c)
	} else {
		masks = []vreg{s.splatBool(c)}
	}
	if inverse {
		yes, no = no, yes
	}
	xs, ys := s.Parts(yes), s.Parts(no)
	switch {
	case no.Is(0):
		return s.apply(vand, xs, masks)
	case yes.Is(0):
		return s.apply(vbic, ys, masks)
	}
	return isel.Each(len(xs), func(i int) vreg { return s.blend(masks[i], xs[i], ys[i]) })
}

// splatBool returns a part with the scalar Bool c in each lane.
func (s *selector) splatBool(c *ir.Value) vreg {
	if c.Op == ir.OpFEq || c.Op == ir.OpFLt || c.Op == ir.OpFLe {
		return s.comparePart(c.Op, c.Args[0].Type, s.one(c.Args[0]), s.one(c.Args[1]))
	}
	return s.broadcast(ir.I32, s.general(sbfm.field(ir.I32, 0, 0), s.one(c)))
}

// merge combines parts into one, in a tree.
func (s *selector) merge(code word, parts []vreg) vreg {
	for n := len(parts) / 2; n > 0; n /= 2 {
		parts = s.apply(code, parts[:n], parts[n:])
	}
	return parts[0]
}

// testLanes sets the flags from whether any lane of m is true, or all.
func (s *selector) testLanes(all bool, m *ir.Value) instr {
	parts, inverse := s.plain(m)
	combine, across := vorr, vumaxv
	if all != inverse {
		combine, across = vand, vuminv
	}
	return test(compareWithZero, notEqual^cond(when(inverse, 1)), s.laneOf(ir.I32, s.vector(across, s.merge(combine, parts)), 0), 0)
}

// maskBits sums a bit for each lane, 32 lanes at a time.
func (s *selector) maskBits(parts []vreg) vreg {
	const most = 32 / 4
	if len(parts) > most {
		return s.general(orr|x64|32<<10, s.maskBits(parts[:most]), s.maskBits(parts[most:]))
	}
	weights := isel.Each(len(parts), func(i int) vreg {
		return s.Table(ir.I32, func(lane int) uint64 { return 1 << (4*i + lane) })
	})
	return s.laneOf(ir.I32, s.vector(vaddv, s.merge(vorr, s.apply(vand, parts, weights))), 0)
}
