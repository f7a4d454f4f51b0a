package opt

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
)

// Memory says how a function uses its regions.
type Memory struct {
	// Escapes says, by region, whether an access whose region is not a
	// constant may reach it.
	Escapes []bool
	// Exposed is Escapes, but for what only calls are the cause of.
	Exposed []bool
	// Read and Written say whether the function may do so.
	Read, Written []bool

	regions []ir.Region
	aliased bool
}

// Survey finds how f uses its regions.
func (c *Config) Survey(f *ir.Func) *Memory {
	n := len(f.Regions)
	m := &Memory{Escapes: make([]bool, n), Exposed: make([]bool, n), Read: make([]bool, n), Written: make([]bool, n), regions: f.Regions, aliased: c.Aliased}
	var readsAny, writesAny bool // through a region that is not a constant
	calls := false
	for v := range f.Values() {
		calls = calls || v.Op == ir.OpCall
		reads := v.Op == ir.OpLoad || v.Op == ir.OpAtomic
		writes := v.Op == ir.OpStore || v.Op == ir.OpAtomic || v.Op == ir.OpImageWrite
		for i, a := range v.Args {
			switch {
			case a.Type != ir.Reg:
			case !a.IsConst():
				readsAny, writesAny = readsAny || reads, writesAny || writes
			case i == 0 && (reads || writes):
				m.Read[a.Aux], m.Written[a.Aux] = m.Read[a.Aux] || reads, m.Written[a.Aux] || writes
			case passesOn(v.Op):
				m.Exposed[a.Aux] = true
			case v.Op == ir.OpCall && f.Regions[a.Aux].Origin != ir.Literal:
				m.Escapes[a.Aux] = true
			}
		}
	}
	// A write to one argument is a write to all that it may overlap.
	shared := false
	readsAny, writesAny = readsAny || calls, writesAny || calls
	for r := range n {
		m.Exposed[r] = m.Exposed[r] || f.Regions[r].Pinned || m.overlaps(r)
		m.Escapes[r] = m.Escapes[r] || m.Exposed[r] || (calls || f.Called) && isCommon(f, &f.Regions[r])
		m.Read[r] = m.Read[r] || readsAny && m.Escapes[r]
		m.Written[r] = m.Written[r] || writesAny && m.Escapes[r]
		shared = shared || m.Written[r] && m.overlaps(r)
	}
	for r := range n {
		m.Written[r] = m.Written[r] || shared && m.overlaps(r)
	}
	return m
}

// isCommon reports whether a function other than f may reach r without f's help.
// A literal does not count, since it cannot be written.
func isCommon(f *ir.Func, r *ir.Region) bool {
	switch r.Origin {
	case ir.Argument, ir.Borrowed:
		return f.Called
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
		return (!a.IsConst() || m.Escapes[a.Aux]) && (!b.IsConst() || m.Escapes[b.Aux])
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
	return v.Op == ir.OpLoad && v.Flags&ir.Volatile == 0 && v.Args[0].IsConst() && !m.Written[v.Args[0].Aux]
}

// Orders reports whether no access may move across v.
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
	for v := range f.Values() {
		if r := f.RegionOf(v); r != nil && staysWithin(r, v, facts.Range(v.Args[1])) {
			v.Flags |= ir.InBounds
		}
	}
	f.RemoveDead() // a load that cannot fault need not stay
	return false
}
