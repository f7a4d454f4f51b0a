package thin

import (
	"cmp"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// merger finds the narrow accesses of a work-item that may become one access to a word.
type merger struct {
	f       *ir.Func
	lenient bool // then each access has its own fate
	memory  *opt.Memory
	paces   []int64 // by ID; 0 until it is known
	index   []int32 // by ID: the place of an access in its block
}

// A spot is the place of an access in a run: those of one block to consecutive cells.
type spot struct {
	run []*ir.Value
	at  int
}

// far is the pace of what does not plainly follow from an id.
const far = 1 << 20

// pace guesses the least by which the integer v differs between neighbouring work-items.
func (m *merger) pace(v *ir.Value) int64 {
	if int(v.ID) >= len(m.paces) || !v.Type.IsInt() {
		return far
	}
	if m.paces[v.ID] == 0 {
		m.paces[v.ID] = far // what a cycle of phis sees
		least := int64(far)
		switch n, scaled := v.Factor(); {
		case v.Op == ir.OpItem:
			least = 1
		case scaled && -far < n && n < far:
			least = min(max(n, -n, 1)*m.pace(v.Args[0]), far)
		case v.Op == ir.OpPhi, v.Op.Pure() && v.Op != ir.OpMul && v.Op != ir.OpShl:
			for _, x := range v.Args {
				least = min(least, m.pace(x))
			}
		}
		m.paces[v.ID] = least
	}
	return m.paces[v.ID]
}

// creeps reports whether v is a narrow access whose neighbours in memory are those of
// neighbouring work-items. Then it is better left to [Lanes].
func (m *merger) creeps(v *ir.Value) bool {
	return v.Op.HasCell() && v.Cell() < ir.B32 && m.pace(v.Args[1]) < 4
}

func (m *merger) mayMerge(v *ir.Value, op ir.Op) bool {
	if v.Op != op || v.Cell() >= ir.B32 || m.lenient || opt.Orders(v) {
		return false
	}
	r := m.f.RegionOf(v)
	return r != nil && r.Space != lang.Private && !m.creeps(v)
}

//go:noinline
func offsetOf(v *ir.Value) (index int32, constant int64) {
	x, n := v.Args[1].SplitConst()
	if x == nil {
		return -1, n
	}
	return x.ID, n
}

// compareAccesses orders them so that runs come together.
func compareAccesses(v, w *ir.Value) int {
	i, m := offsetOf(v)
	j, n := offsetOf(w)
	return cmp.Or(int(v.Args[0].ID-w.Args[0].ID), int(i-j), int(v.Cell().Size()-w.Cell().Size()), cmp.Compare(m, n))
}

// findRuns returns the spot of each load, or each store, that may merge.
func (m *merger) findRuns(op ir.Op) []spot {
	spots := make([]spot, m.f.NumValues())
	m.index = make([]int32, len(spots))
	for _, b := range m.f.Blocks {
		var sorted []*ir.Value
		for i, v := range b.Values {
			m.index[v.ID] = int32(i)
			if m.mayMerge(v, op) {
				lists.Push(&sorted, v)
			}
		}
		slices.SortStableFunc(sorted, compareAccesses)
		for len(sorted) > 0 {
			n := 1
			for n < len(sorted) && follows(sorted[n], sorted[n-1]) {
				n++
			}
			for at, v := range sorted[:n] {
				spots[v.ID] = spot{sorted[:n], at}
			}
			sorted = sorted[n:]
		}
	}
	return spots
}

func follows(v, before *ir.Value) bool {
	i, m := offsetOf(v)
	j, n := offsetOf(before)
	size := v.Cell().Size()
	return v.Args[0] == before.Args[0] && i == j && size == before.Cell().Size() && m-n == size
}

// perWord returns how many accesses like v make a word.
func perWord(v *ir.Value) int { return int(4 / v.Cell().Size()) }

// meet returns where the parts of a word can all take place: at the first of loads, or the last
// of stores. It is nil if one would pass a check, or an access that may touch its bytes.
func (m *merger) meet(parts []*ir.Value) *ir.Value {
	const longest = 1024
	lo, hi := m.index[parts[0].ID], m.index[parts[0].ID]
	for _, v := range parts {
		lo, hi = min(lo, m.index[v.ID]), max(hi, m.index[v.ID])
	}
	if _, ok := ir.MergedAux(parts); !ok || hi-lo > longest {
		return nil
	}
	span, loads := parts[0].Block.Values[lo:hi+1], parts[0].Op == ir.OpLoad
	for i, v := range span {
		if opt.Orders(v) || v.Op == ir.OpCheck {
			return nil
		}
		if !v.Op.IsAccess() || loads && v.Op == ir.OpLoad {
			continue
		}
		for _, part := range parts {
			passes := (int(m.index[part.ID]-lo) > i) == loads
			if passes && part != v && m.memory.Conflict(part, v) {
				return nil
			}
		}
	}
	if loads {
		return span[0]
	}
	return span[len(span)-1]
}

// merged adds the access that stands for the parts, beside one of them. For a load, stored is nil.
func merged(b *ir.Builder, parts []*ir.Value, beside *ir.Value, stored *ir.Value) *ir.Value {
	aux, _ := ir.MergedAux(parts)
	flags := parts[0].Flags
	for _, v := range parts {
		flags &= v.Flags
	}
	_, first := offsetOf(parts[0])
	_, here := offsetOf(beside)
	b.Pos = parts[0].Pos
	args := [...]*ir.Value{beside.Args[0], b.Imm(ir.OpAdd, beside.Args[1], first-here), stored}
	return b.EmitFlags(beside.Op, beside.Type, aux, flags, args[:len(beside.Args)]...)
}

// mergeStores makes words of the runs of stores, and reports whether there were any.
func (m *merger) mergeStores() (changed bool) {
	spots := m.findRuns(ir.OpStore)
	plans := make([][]*ir.Value, len(spots)) // the parts of the word that each store is one of
	for _, b := range m.f.Blocks {
		for _, v := range b.Values {
			s := spots[v.ID]
			if s.run == nil || s.at%perWord(v) != 0 || s.at+perWord(v) > len(s.run) {
				continue
			}
			parts := s.run[s.at:][:perWord(v)]
			if last := m.meet(parts); last != nil {
				for _, part := range parts {
					plans[part.ID] = parts[:0]
				}
				plans[last.ID], changed = parts, true
			}
		}
	}
	if !changed {
		return false
	}
	facts := opt.Hopeful(m.f)
	m.f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		parts := plans[v.ID]
		if parts == nil {
			return nil
		}
		word := b.Int(ir.I32, 0)
		for i, part := range parts {
			x, size := part.Args[2].Resolve(), part.Cell().Size()
			if cell := (opt.Interval{Hi: 1<<(8*size) - 1}); i < len(parts)-1 && !facts.Range(x).Within(cell) {
				x = b.Imm(ir.OpAnd, x, cell.Hi)
			}
			word = b.Op(ir.OpOr, word, b.Imm(ir.OpShl, x, 8*size*int64(i)))
		}
		if len(parts) == 0 {
			return word
		}
		return merged(b, parts, v, word)
	})
	return true
}

// A window is a word that may be loaded in place of its parts.
type window struct {
	parts []*ir.Value
	place *ir.Value // nil if it may not
	word  *ir.Value // once it is loaded
}

// useWindows moves those of a word's fields that lie in narrow loads to loads of words. It takes the
// one word that has them all, if the run has as many at that alignment as at its own.
func (s *words) useWindows(fields []field) {
	first := s.spotOf(fields[0].source)
	inOrder := first.run != nil && len(fields) == perWord(first.run[0]) && first.at+len(fields) <= len(first.run)
	for i := 0; inOrder && i < len(fields); i++ {
		inOrder = fields[i].source == first.run[first.at+i]
	}
	inOrder = inOrder && first.at%len(fields) <= len(first.run)%len(fields)
	for i, f := range fields {
		here := s.spotOf(f.source)
		if here.run == nil {
			continue
		}
		n, size := perWord(f.source), uint64(8*f.source.Cell().Size())
		start := min(here.at/n*n, len(here.run)-n)
		if inOrder {
			start = first.at
		}
		needsSign := f.source.Cell().Signed() && f.mask<<f.at>>size != 0
		if start < 0 || needsSign || f.at >= size {
			continue
		}
		if w := s.windowOf(here.run[start:][:n]); w.place != nil {
			fields[i] = field{w.parts[0], w, f.at + size*uint64(here.at-start), f.mask & (1<<(size-f.at) - 1)}
		}
	}
}

func (s *words) spotOf(v *ir.Value) spot {
	if int(v.ID) >= len(s.runs) {
		return spot{}
	}
	return s.runs[v.ID]
}

func (s *words) windowOf(parts []*ir.Value) *window {
	w := &s.windows[parts[0].ID]
	if *w == nil {
		*w = &window{parts: parts, place: s.meet(parts)}
	}
	return *w
}

// load returns the word of w, and takes the parts from that.
func (s *words) load(w *window) *ir.Value {
	if w.word == nil {
		s.before(w.place)
		w.word = merged(&s.Builder, w.parts, w.place, nil)
		for i, v := range w.parts {
			s.taken[v.ID] = true
			s.replace(v, CellAt(&s.Builder, w.word, int64(i)*8*v.Cell().Size(), v.Cell()))
		}
	}
	return w.word
}

// loadLongRuns takes the narrow loads that are left from words, where there are enough of those
// for a pack. The like parts of the words then make packs too, and nothing is transposed.
func (s *words) loadLongRuns() {
	const fewestWords = 4
	for _, here := range s.runs {
		if here.run == nil {
			continue
		}
		n := perWord(here.run[0])
		if here.at%n != 0 || here.at+n > len(here.run) || len(here.run) < fewestWords*n {
			continue
		}
		if w := s.windowOf(here.run[here.at:][:n]); w.place != nil && !s.taken[w.parts[0].ID] {
			s.load(w)
		}
	}
}
