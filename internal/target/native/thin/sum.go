package thin

import (
	"cmp"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// countBySums turns the counts that depend on creeping loads into sums, whose terms are narrow.
//
//	if (text[i] == c) n++;   =>   n += text[i] == c;
func (m *merger) countBySums() (changed bool) {
	counts := func(v *ir.Value) bool {
		steps := func(sum, before *ir.Value) bool { return sum.HasImm(ir.OpAdd) && sum.Args[0] == before }
		return v.Op == ir.OpSelect && v.Type == ir.I32 && (steps(v.Args[1], v.Args[2]) || steps(v.Args[2], v.Args[1])) && m.feelsCreeping(v.Args[0], 4)
	}
	for _, b := range m.f.Blocks {
		for _, v := range b.Values {
			changed = changed || counts(v)
		}
	}
	if !changed {
		return false
	}
	m.f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !counts(v) {
			return nil
		}
		c, sum, before := v.Args[0], v.Args[1], v.Args[2]
		if before.HasImm(ir.OpAdd) && before.Args[0] == sum {
			c, sum, before = b.Not(c), before, sum
		}
		return b.Op(ir.OpAdd, before, b.Select(c, sum.Args[1], b.Int(ir.I32, 0)))
	})
	m.f.RemoveDead()
	return true
}

// feelsCreeping reports whether v follows from a load that creeps, within so many operations.
func (m *merger) feelsCreeping(v *ir.Value, depth int) bool {
	return m.creeps(v) || depth > 0 && v.Op.Pure() && lists.Any(v.Args, func(x *ir.Value) bool { return m.feelsCreeping(x, depth-1) })
}

// A term is an operand of a sum. Those of one kind differ only in where their fields lie.
type term struct {
	value  *ir.Value
	kind   uint64
	at     int64     // the bit at which its first field lies, or -1
	creeps bool      // it depends on a load that does
	anchor *ir.Value // the last value that it needs
}

// describe adds to t what v is made of, down to a depth.
func (s *words) describe(t *term, v *ir.Value, depth int) {
	mix := func(n uint64) { t.kind = (t.kind + n + 1) * 0x9e3779b97f4a7c15 }
	if v.IsConst() {
		return
	}
	f := fieldOf(v, bytes)
	switch source := f.source; {
	case v.Type == ir.I32 && (source.Op == ir.OpLoad || source != v && s.facts.Range(source) == opt.Int32):
		at := int64(f.at)
		if here := s.spotOf(source); here.run != nil {
			source, at = here.run[0], at+8*source.Cell().Size()*int64(here.at)
		} else if source.Op == ir.OpLoad && s.facts.Range(v).Hi > 0xff { // two words make four shorts
			_, offset := offsetOf(source)
			source, at = source.Args[0], at+8*(offset&0xffff)
		}
		mix(uint64(source.ID)<<16 | f.at%8<<8 | f.mask)
		if t.at < 0 {
			t.at = at
		}
	case v.Op.Pure() && depth > 0:
		mix(uint64(v.Op))
		for _, x := range v.Args {
			s.describe(t, x, depth-1)
		}
	}
}

// packSum replaces v, the sum of the operands, if dot products can do some of it, or
// narrow lanes could once it is in another order.
//
//	s + a[0]*b[0] + ... + a[3]*b[3]   =>   s + dot(*(uint *)a, *(uint *)b)
func (s *words) packSum(v *ir.Value, operands []*ir.Value) {
	if len(operands) < 3 {
		return
	}
	var terms, rest []*term
	for _, x := range operands {
		t := &term{value: x, at: -1, creeps: s.feelsCreeping(x, 5), anchor: x}
		s.describe(t, x, 5)
		lists.Push(&terms, t)
	}
	slices.SortStableFunc(terms, func(a, b *term) int { return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.at, b.at)) })
	for len(terms) > 0 {
		t, used := terms[0], 1
		if len(terms) >= 4 && terms[3].kind == t.kind && t.at >= 0 && !t.creeps {
			if dot, n := s.dot(values{t.value, terms[1].value, terms[2].value, terms[3].value}); dot != nil {
				t.value, t.anchor, used = dot, n.anchor, 4
			}
		}
		lists.Push(&rest, t)
		terms = terms[used:]
	}
	creeping := 0
	for _, t := range rest {
		if t.creeps && s.isShort(t.value) {
			creeping++
		}
	}
	if len(rest) < len(operands) || creeping > 1 && !s.isShort(v) {
		s.replace(v, s.addUp(v, rest))
	}
}

func (s *words) isShort(v *ir.Value) bool { return isShort(s.facts.Range(v)) }

func isShort(r opt.Interval) bool {
	return r.Within(opt.Interval{Hi: 1<<16 - 1}) || r.Within(opt.Interval{Lo: -1 << 15, Hi: 1<<15 - 1})
}

// addUp adds each term as soon as it is there. Those that creep go to subtotals that fit a
// short.
func (s *words) addUp(sum *ir.Value, terms []*term) *ir.Value {
	slices.SortStableFunc(terms, func(a, b *term) int { return int(s.placeOf(a.anchor) - s.placeOf(b.anchor)) })
	total := s.Int(ir.I32, 0)
	subtotal, span := total, opt.Interval{}
	for _, t := range terms {
		if t.anchor.Block == sum.Block && t.anchor.Op != ir.OpPhi {
			s.after(t.anchor)
		} else {
			s.before(sum.Block.Values[len(sum.Block.Phis())])
		}
		r := s.facts.Range(t.value)
		if !t.creeps || !isShort(r) {
			total = s.Op(ir.OpAdd, total, t.value)
			continue
		}
		span = opt.Interval{Lo: span.Lo + r.Lo, Hi: span.Hi + r.Hi}
		if !isShort(span) {
			total, subtotal, span = s.Op(ir.OpAdd, total, subtotal), s.Int(ir.I32, 0), r
		}
		subtotal = s.Op(ir.OpAdd, subtotal, t.value)
	}
	s.before(sum)
	return s.Op(ir.OpAdd, total, subtotal)
}

// dot returns the sum of four terms by dot products, if that is cheaper, and their node.
func (s *words) dot(terms values) (*ir.Value, *node) {
	n, best, one := s.node(terms), noWay, s.Int(ir.I32, 1)
	ones := s.node(values{one, one, one, one})
	// Neighbouring bytes are in one order, and neighbouring shorts in another.
	for i, m := range [...]*node{n, n, s.node(values{terms[0], terms[2], terms[1], terms[3]})} {
		w := min(width(i), shorts)
		best = cheaper(best, m.products(w, m, ones))
		if m.is(ir.OpMul) {
			best = cheaper(best, m.products(w, s.arg(m, 0), s.arg(m, 1)))
		}
	}
	if best.cost >= n.plain+whole.registers()-1 {
		return nil, nil
	}
	sums := s.build(best)
	if sums[1] != nil {
		sums[0] = s.Op(ir.OpAdd, sums[0], sums[1])
	}
	return sums[0], n
}

// products is the way to the dot products of x and y, one for each word.
func (n *node) products(w width, x, y *node) *way {
	if !x.fits(ir.U8) && w == bytes {
		x, y = y, x
	}
	op, c := ir.PackedDot, w.cell()+1
	switch {
	case w == bytes && x.fits(ir.U8) && y.fits(ir.S8):
		op, c = ir.PackedMixedDot, ir.U8
	case w == bytes && x.fits(ir.U8) && y.fits(ir.U8):
		c = ir.U8
	case !x.fits(c) || !y.fits(c):
		return noWay
	}
	return n.apply(w, 3-cost(w), step{recipe: byPacking, packing: op, cell: c}, x, y, nil)
}
