package opt

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Memory says how a function uses its regions. It works out the answer for a region
// when it is asked, since a kernel may have many callees and many regions.
type Memory struct {
	// Named lists the regions that the function names.
	Named []int

	uses    []use // by region
	unknown use   // of the regions that are not constants
	regions []ir.Region

	aliased, writesOverlap bool
	called, calls          bool
}

// A use is a set of things that a function does with a region that it names.
type use uint8

const (
	reads use = 1 << iota
	writes
	exposes // it may become a region that is not a constant
	passes  // to a callee
	asks    // only for its length or the like
)

// Survey finds how f uses its regions.
func (c *Config) Survey(f *ir.Func) *Memory {
	m := &Memory{uses: make([]use, len(f.Regions)), regions: f.Regions, aliased: c.Aliased, called: f.Called}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.OpCall {
				m.calls, m.unknown = true, reads|writes
			}
			for i, a := range v.Args {
				switch {
				case a.Type != ir.Reg:
				case !a.IsConst():
					m.unknown |= useBy(v.Op, 0)
				case m.uses[a.Aux] == 0:
					lists.Push(&m.Named, int(a.Aux))
					fallthrough
				default:
					m.uses[a.Aux] |= useBy(v.Op, i)
				}
			}
		}
	}
	// A write to one argument is a write to all that it may overlap.
	m.writesOverlap = m.unknown&writes != 0
	for _, r := range m.Named {
		m.writesOverlap = m.writesOverlap || m.uses[r]&writes != 0 && m.overlaps(r)
	}
	return m
}

// useBy returns what op does with a region that is its argument i.
func useBy(op ir.Op, i int) use {
	switch {
	case i == 0 && op == ir.OpLoad:
		return reads
	case i == 0 && op == ir.OpAtomic:
		return reads | writes
	case i == 0 && (op == ir.OpStore || op == ir.OpImageWrite):
		return writes
	case passesOn(op):
		return exposes
	case op == ir.OpCall:
		return passes
	}
	return asks
}

// Escapes reports whether a callee, or an access whose region is not a constant, may reach region r.
func (m *Memory) Escapes(r int) bool {
	region := &m.regions[r]
	passed := m.uses[r]&passes != 0 && region.Origin != ir.Literal
	return passed || m.Exposed(r) || (m.calls || m.called) && m.isCommon(region)
}

// Exposed is Escapes, but for what only calls are the cause of.
func (m *Memory) Exposed(r int) bool {
	return m.uses[r]&exposes != 0 || m.regions[r].Pinned || m.overlaps(r)
}

// Read reports whether the function may read region r.
func (m *Memory) Read(r int) bool { return m.may(reads, r) }

// Written reports whether the function may change region r.
func (m *Memory) Written(r int) bool { return m.may(writes, r) || m.writesOverlap && m.overlaps(r) }

func (m *Memory) may(u use, r int) bool { return m.uses[r]&u != 0 || m.unknown&u != 0 && m.Escapes(r) }

// isCommon reports whether a function other than this one may reach r without its help.
// A literal does not count, since it cannot be written.
func (m *Memory) isCommon(r *ir.Region) bool {
	switch r.Origin {
	case ir.Argument, ir.Borrowed:
		return m.called
	case ir.Scratch:
		return r.Space == lang.Local
	}
	return r.Origin == ir.Static || r.Origin == ir.Output
}

// passesOn reports whether a region that is given to op can reach an access.
func passesOn(op ir.Op) bool {
	return op == ir.OpPhi || op == ir.OpSelect || op == ir.OpAddress || op == ir.OpSet || op == ir.OpKeep
}

// overlaps reports whether region r may share bytes with another.
func (m *Memory) overlaps(r int) bool {
	return m.aliased && m.regions[r].Origin == ir.Argument && m.regions[r].Space != lang.Local
}

// MayAlias reports whether accesses to the regions a and b may meet.
func (m *Memory) MayAlias(a, b *ir.Value) bool {
	if !a.IsConst() || !b.IsConst() {
		return (!a.IsConst() || m.Escapes(int(a.Aux))) && (!b.IsConst() || m.Escapes(int(b.Aux)))
	}
	return a == b || m.overlaps(int(a.Aux)) && m.overlaps(int(b.Aux))
}

// Conflict reports whether the accesses v and w may touch the same byte.
func (m *Memory) Conflict(v, w *ir.Value) bool {
	x, i := v.Args[1].SplitConst()
	y, j := w.Args[1].SplitConst()
	if v.Args[0] == w.Args[0] && x == y {
		return i-j < w.Cell().Size() && j-i < v.Cell().Size()
	}
	return m.MayAlias(v.Args[0], w.Args[0])
}

// unchanging reports whether v loads from memory that the kernel never writes.
func (m *Memory) unchanging(v *ir.Value) bool {
	return v.Op == ir.OpLoad && v.Flags&ir.Volatile == 0 && v.Args[0].IsConst() && !m.Written(int(v.Args[0].Aux))
}

// Orders reports whether no access may move across v.
//
//go:noinline
func Orders(v *ir.Value) bool {
	if v.Op == ir.OpMeet {
		return v.Aux != ir.Unordered
	}
	return v.Op == ir.OpBarrier || v.Op == ir.OpFence || v.Op == ir.OpCall || v.Flags&ir.Volatile != 0
}

func isCheck(v *ir.Value) bool { return v.Op == ir.OpCheck }

// proveBounds flags the accesses that stay within a region of known size.
//
//	int p[8];  p[i & 7]   needs no check
func proveBounds(f *ir.Func, _ *Config) bool {
	var facts Facts
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if r := f.RegionOf(v); r != nil && staysWithin(r, v, facts.Range(v.Args[1])) {
				v.Flags |= ir.InBounds
			}
		}
	}
	f.RemoveDead() // a load that cannot fault need not stay
	return false
}
