package thin

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Words is the pass for a kernel as one work-item sees it. It starts from the words that are put
// together from narrow parts, as those that it makes of neighbouring stores, and from sums.
//
//	q[0] = min(p[0], 9); ... q[3] = min(p[3], 9);   =>   *(uint *)q = min.u8(*(uint *)p, 0x09090909);
var Words = opt.Pass{Name: "words", Run: packWords}

func packWords(f *ir.Func, c *opt.Config) bool {
	if !lists.Any(f.Blocks, func(b *ir.Block) bool { return lists.Any(b.Values, takesApart) }) {
		return false
	}
	s := new(words)
	s.merger = merger{f: f, lenient: c.Lenient, memory: c.Survey(f), paces: make([]int64, f.NumValues())}
	changed := s.mergeStores()
	changed = s.countBySums() || changed
	s.begin(f, s)
	s.uses, s.runs, s.windows = f.CountUses(), s.findRuns(ir.OpLoad), make([]*window, f.NumValues())
	// Users come first, so that the parts of a sum or a word are not taken for wholes.
	for _, b := range slices.Backward(f.Blocks) {
		for _, v := range slices.Backward(b.Values) {
			switch {
			case v.Op == ir.OpFromHalf && v.Args[0].Op == ir.OpLoad: // a pack loads halves as they are
				s.taken[v.Args[0].ID] = true
			case v.Type != ir.I32 || s.taken[v.ID] || b.Cold:
			case v.Op == ir.OpOr:
				s.packWord(v, s.operands(v, nil))
			case v.Op == ir.OpAdd:
				s.packSum(v, s.operands(v, nil))
			}
		}
	}
	s.loadLongRuns()
	return s.commit() || changed
}

// takesApart reports whether v moves a byte or a short, or takes the last one from a loaded word.
func takesApart(v *ir.Value) bool {
	if v.HasImm(ir.OpShrU) || v.HasImm(ir.OpShrS) {
		return v.Type == ir.I32 && v.Args[1].Aux >= 16 && v.Args[0].Op == ir.OpLoad
	}
	return v.Op.HasCell() && v.Cell() < ir.B32
}

// words is the layout in which a node is four scalars. As bytes they are one word. As
// shorts, the even ones are one word and the odd ones another, so that no byte has far to move.
type words struct {
	planner
	merger
	runs    []spot    // by ID
	windows []*window // by the IDs of their first loads
}

// operands appends those of v and of the like operations that only it uses, and takes these.
func (s *words) operands(v *ir.Value, list []*ir.Value) []*ir.Value {
	for _, x := range v.Args {
		if x.Op == v.Op && x.Block == v.Block && s.uses[x.ID] == 1 {
			s.taken[x.ID], list = true, s.operands(x, list)
		} else {
			lists.Push(&list, x)
		}
	}
	return list
}

// packWord replaces v, which is the or of the terms, if they are its bytes or its shorts.
func (s *words) packWord(v *ir.Value, terms []*ir.Value) {
	for w := bytes; w < whole; w++ {
		members, filled, ok := s.partsOf(terms, w)
		if !ok {
			continue
		}
		// A part that is unlike the others, as a pixel's alpha may be, is put in afterwards.
		var other *ir.Value
		n, mask := s.node(members), int64(-1)
		if odd := oddOneOut(members); odd >= 0 && w == bytes && n.from[w] != w {
			other, mask = filled[odd], ^(0xff << (8 * odd))
			members[odd] = members[odd^1]
			n = s.node(members)
		}
		if n.cost[w] > n.plain+whole.registers() { // the old code has yet to put the word together
			return
		}
		word := s.get(n, w)[0]
		s.before(v)
		word = s.Imm(ir.OpAnd, word, mask)
		if other != nil {
			word = s.Op(ir.OpOr, word, other)
		}
		s.replace(v, word)
		return
	}
}

// partsOf returns the members whose low bits the terms put into a word, and each one's term.
func (s *words) partsOf(terms []*ir.Value, w width) (members, filled values, ok bool) {
	size, mask := uint64(w.bits()), uint64(1)<<w.bits()-1
	var constant uint64
	for _, term := range terms {
		x, at := term, uint64(0)
		if x.IsConst() {
			constant |= x.Aux
			continue
		}
		if x.HasImm(ir.OpShl) {
			x, at = x.Args[0], x.Args[1].Aux
		}
		confined := at+size == 32 || s.facts.Range(x).Within(opt.Interval{Hi: int64(mask)})
		if at%size != 0 || !confined || members[at/8] != nil {
			return members, filled, false
		}
		members[at/8], filled[at/8] = lowBits(x, w), term
	}
	var variable int
	for at := uint64(0); at < 32; at += size {
		part := constant >> at & mask
		switch {
		case members[at/8] == nil:
			members[at/8], filled[at/8] = s.Func.Const(ir.I32, part), s.Func.Const(ir.I32, part<<at)
		case part != 0:
			return members, filled, false
		default:
			variable++
		}
		if w == shorts { // the odd word repeats the even one
			members[at/8+1] = members[at/8]
		}
	}
	return members, filled, variable >= 2
}

// lowBits returns x without what only extends its low bits.
func lowBits(x *ir.Value, w width) *ir.Value {
	if f := fieldOf(x, w); f.at == 0 && f.mask == 1<<w.bits()-1 && f.source.Op != ir.OpLoad {
		return f.source
	}
	if low := uint64(1)<<w.bits() - 1; x.HasImm(ir.OpAnd) && x.Args[1].Aux == low { // the last part has no such mask
		return x.Args[0]
	}
	return x
}

// oddOneOut returns the one member whose operation differs from that of the others, or -1.
func oddOneOut(members values) int {
	for i, v := range members {
		a, b, c := members[i^1], members[i^2], members[i^3]
		if sameOperation(a, b) && sameOperation(a, c) && !sameOperation(a, v) {
			return i
		}
	}
	return -1
}

func (s *words) holder(w width) (ir.Type, int) { return ir.I32, 1 << w }

// isLeaf reports whether the members of n are all one value, or parts of words.
func (s *words) isLeaf(n *node) bool {
	same := n.members[0] == n.members[1] && n.members[0] == n.members[2] && n.members[0] == n.members[3]
	return same || n.isNumber() && s.inWords(n, bytes)
}

func (s *words) special(n *node, w width) *way {
	if !n.isNumber() || n.alike || !s.inWords(n, w) {
		return noWay
	}
	return n.costing(w, s.gatherCost(n.members, w), byLayout)
}

func (s *words) buildSpecial(how *way) values {
	return s.gather(how.node.members, how.width, how.node.anchor)
}

func (s *words) rebuild(n *node) values {
	out := n.members
	if !n.alike || n.is(ir.OpPhi) || n.cost[whole] >= n.plain {
		return out
	}
	var args [4][]*ir.Value
	for i := range out[0].Args {
		for j, x := range s.get(s.arg(n, i), whole) {
			lists.Push(&args[j], x)
		}
	}
	s.after(n.anchor)
	for j, v := range out {
		out[j] = s.EmitFlags(v.Op, v.Type, v.Aux, v.Flags, args[j]...)
	}
	return out
}

func (s *words) conversion(n *node, from, to width) cost {
	total := to.registers() + 1
	switch {
	case from == whole && n.members[0] == n.members[2] && n.members[0] == n.members[1]:
		total = 1
	case from == whole:
		total = 7 - cost(to)
	case to == bytes:
		total = 3
	}
	if n.isBool() && max(from, to) == whole {
		total += whole.registers()
	}
	return total
}

func (s *words) convert(n *node, x values, from, to width) (out values) {
	c, _ := cellFor(min(from, to), n, n)
	switch {
	case from == whole:
		return s.gather(x, to, n.anchor)
	case to == whole:
		for i := range out {
			word, at := x[0], int64(8*i)
			if from == shorts {
				word, at = x[i%2], int64(i/2*16)
			}
			out[i] = CellAt(&s.Builder, word, at, c)
		}
		return out
	case to == bytes:
		even := x[0]
		if !n.fits(ir.U8) {
			even = s.Imm(ir.OpAnd, even, ir.U16.Repeat(0xff))
		}
		return values{s.Op(ir.OpOr, even, s.shifted(ir.PackedShl, ir.U16, x[1], 8))}
	case c.Signed():
		return values{s.extendSign(x[0], 8), s.shifted(ir.PackedShr, ir.S16, x[0], 8)}
	}
	return values{s.Imm(ir.OpAnd, x[0], ir.U16.Repeat(0xff)), s.shifted(ir.PackedShr, ir.U16, x[0], 8)}
}

// CellAt returns the cell that starts at a bit of a word.
func CellAt(b *ir.Builder, word *ir.Value, at int64, c ir.Cell) *ir.Value {
	switch spare := 32 - 8*c.Size(); {
	case c.Signed():
		return b.Imm(ir.OpShrS, b.Imm(ir.OpShl, word, spare-at), spare)
	case at == spare:
		return b.Imm(ir.OpShrU, word, spare)
	}
	return b.Extend(c, b.Imm(ir.OpShrU, word, at))
}
