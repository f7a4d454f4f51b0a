package opt

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
)

// Memory says how a function uses its regions.
type Memory struct {
	// Escapes says, by region, whether an access whose region is not a
	// constant may reach it.
	Escapes []bool
	// Read and Written say whether the function may do so.
	Read, Written []bool

	regions []ir.Region
	aliased bool
}

// Survey finds how f uses its regions.
func (c *Config) Survey(f *ir.Func) *Memory { return surveyMemory(f, c) }

func surveyMemory(f *ir.Func, c *Config) *Memory {
	n := len(f.Regions)
	m := &Memory{Escapes: make([]bool, n), Read: make([]bool, n), Written: make([]bool, n), regions: f.Regions, aliased: c.Aliased}
	var readsAny, writesAny bool
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			reads, writes := v.Op == ir.OpLoad || v.Op == ir.OpAtomic, writes(v)
			for i, a := range v.Args {
				switch {
				case a.Type != ir.Reg:
				case !a.IsConst():
					readsAny, writesAny = readsAny || reads, writesAny || writes
				case i == 0 && (reads || writes):
					m.Read[a.Aux], m.Written[a.Aux] = m.Read[a.Aux] || reads, m.Written[a.Aux] || writes
				case v.Op == ir.OpPhi || v.Op == ir.OpSelect || v.Op == ir.OpAddress || v.Op == ir.OpSet || v.Op == ir.OpKeep:
					m.Escapes[a.Aux] = true
				}
			}
		}
	}
	shared := false
	for r := range n {
		m.Escapes[r] = m.Escapes[r] || f.Regions[r].Pinned || m.overlaps(r)
		m.Read[r] = m.Read[r] || readsAny && m.Escapes[r]
		m.Written[r] = m.Written[r] || writesAny && m.Escapes[r]
		shared = shared || m.Written[r] && m.overlaps(r)
	}
	for r := range n {
		m.Written[r] = m.Written[r] || shared && m.overlaps(r)
	}
	return m
}

func writes(v *ir.Value) bool {
	return v.Op == ir.OpStore || v.Op == ir.OpAtomic || v.Op == ir.OpImageWrite
}

// overlaps reports whether region r may share bytes with another.
func (m *Memory) overlaps(r int) bool {
	return m.aliased && m.regions[r].Origin == ir.Argument && m.regions[r].Space != ir.Local
}

// MayAlias reports whether accesses to the regions a and b may meet.
func (m *Memory) MayAlias(a, b *ir.Value) bool {
	if !a.IsConst() || !b.IsConst() {
		return (!a.IsConst() || m.Escapes[a.Aux]) && (!b.IsConst() || m.Escapes[b.Aux])
	}
	return a == b || m.overlaps(int(a.Aux)) && m.overlaps(int(b.Aux))
}

// Conflict reports whether the accesses v and w may touch the same byte.
func (m *Memory) Conflict(v, w *ir.Value) bool {
	x, i := SplitConst(v.Args[1])
	y, j := SplitConst(w.Args[1])
	if v.Args[0] == w.Args[0] && x == y {
		return i-j < w.Cell().Size() && j-i < v.Cell().Size()
	}
	return m.MayAlias(v.Args[0], w.Args[0])
}

// SplitConst returns the variable part of an offset, or nil, and its constant part.
func SplitConst(offset *ir.Value) (*ir.Value, int64) {
	switch {
	case offset.IsConst():
		return nil, offset.Int()
	case offset.HasImm(ir.OpAdd):
		return offset.Args[0], offset.Args[1].Int()
	}
	return offset, 0
}

// unchanging reports whether v loads from memory that the kernel never writes.
func (m *Memory) unchanging(v *ir.Value) bool {
	return v.Op == ir.OpLoad && v.Flags&ir.Volatile == 0 && v.Args[0].IsConst() && !m.Written[v.Args[0].Aux]
}

// Orders reports whether no access may move across v.
func Orders(v *ir.Value) bool {
	return v.Op == ir.OpBarrier || v.Op == ir.OpFence || v.Flags&ir.Volatile != 0
}

// forwardMemory gives a load the value that was last loaded from, or
// stored to, the same place. A lenient launch drops a store that is out of
// bounds, so there only a store that is known to be inside counts.
func forwardMemory(f *ir.Func, c *Config) (changed bool) {
	const window = 64
	m := surveyMemory(f, c)
	type summary struct {
		known  []*ir.Value
		writes int // in the blocks up to this one
	}
	dom, writes := f.Dominators(), 0
	after := make([]summary, len(f.Blocks))
	for _, b := range dom.Order {
		var known []*ir.Value
		// The ways from a block's dominator to it pass only blocks between them in the order.
		loops := slices.ContainsFunc(b.Preds, func(p *ir.Block) bool { return p.ID >= b.ID })
		if d := dom.Parent(b); d != nil && !loops && (len(b.Preds) == 1 || after[d.ID].writes == writes) {
			known = slices.Clone(after[d.ID].known)
		}
		for _, v := range b.Values {
			v.ResolveArgs()
			switch {
			case Orders(v):
				known, writes = known[:0], writes+1
				continue
			case v.Op == ir.OpStore:
				writes++
				known = slices.DeleteFunc(known, func(w *ir.Value) bool { return m.Conflict(v, w) })
				if v.Cell() < ir.B32 || c.Lenient && v.Flags&ir.InBounds == 0 {
					continue
				}
			case v.Op != ir.OpLoad:
				continue
			default:
				if w := recall(known, v); w != nil {
					v.ReplaceWith(w)
					changed = true
					continue
				}
			}
			known = append(known[max(0, len(known)-window):], v)
		}
		after[b.ID] = summary{known, writes}
	}
	f.Sweep()
	return changed
}

func recall(known []*ir.Value, load *ir.Value) *ir.Value {
	for _, w := range known {
		if w.Args[0] == load.Args[0] && w.Args[1] == load.Args[1] && w.Aux == load.Aux {
			if w.Op == ir.OpStore {
				w = w.Args[2]
			}
			if w.Type == load.Type {
				return w
			}
		}
	}
	return nil
}

// proveBounds flags the accesses that stay within a region of known size.
func proveBounds(f *ir.Func, _ *Config) bool {
	var facts Facts
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if !v.Op.IsAccess() || !v.Args[0].IsConst() {
				continue
			}
			r, at := &f.Regions[v.Args[0].Aux], facts.Range(v.Args[1])
			if at.Lo >= 0 && at.Hi <= r.Size-v.Cell().Size() && (v.Op == ir.OpLoad || r.Space >= ir.Local) {
				v.Flags |= ir.InBounds
			}
		}
	}
	f.RemoveDead()
	return false
}

// Add extends m to a new region, which is only read, and only by name.
func (m *Memory) Add() {
	m.Escapes, m.Read, m.Written = append(m.Escapes, false), append(m.Read, true), append(m.Written, false)
	m.regions = append(slices.Clip(m.regions), ir.Region{})
}
