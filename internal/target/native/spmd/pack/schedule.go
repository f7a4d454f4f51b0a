package pack

import (
	"cmp"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
)

// A pack can be computed once the arguments of all its members are there, and what
// uses one member has to wait for that. A pure value can wait. Anything else keeps its
// place, so a pack that would hold it up is dissolved, as is one that waits for itself.

// A timing is when a value or a pack can be computed, and the pack that makes it so late.
type timing struct {
	at    int
	cause *Pack
	state uint8
}

const (
	unvisited = iota
	visiting
	visited
)

// scheduler finds the timings.
type scheduler struct {
	*finder
	ofValue []timing // by ID; a pack's is that of its lead in ofPack
	ofPack  []timing
	bad     []bool // by the ID of a pack's lead
}

// schedule sets the times of the packs and sorts them, and marks the values that are late.
func (s *finder) schedule() {
	const maxRounds = 8
	n := len(s.values)
	t := &scheduler{finder: s, ofValue: make([]timing, n), ofPack: make([]timing, n), bad: make([]bool, n)}
	for round := 0; ; round++ {
		clear(t.ofValue)
		clear(t.ofPack)
		for _, b := range s.an.Order {
			for _, v := range b.Values {
				t.place(v)
			}
		}
		if !s.dissolve(func(p *Pack) bool { return t.bad[p.Lead.ID] || round == maxRounds }) {
			break
		}
	}
	slices.SortStableFunc(s.Packs, func(p, q *Pack) int {
		return cmp.Or(s.an.Place(p.Lead.Block)-s.an.Place(q.Lead.Block), p.Time-q.Time, int(p.Lead.ID-q.Lead.ID))
	})
}

// place finds when v can be computed, and blames a pack if that is too late.
func (t *scheduler) place(v *ir.Value) {
	n := t.note(v)
	due := int(n.index)
	if n.pack != nil {
		n.pack.Time = t.pack(n.pack).at
	}
	n.late = v.Op.Pure() && t.value(v).at > due && (n.pack == nil || n.pack.Kept)
	if v.Op.Pure() || v.Op == ir.OpPhi {
		return
	}
	if n.pack != nil && writes(v) {
		due = n.pack.Time
	}
	for _, x := range v.Args {
		if when := t.argument(x, v.Block, n.pack != nil); when.at > due {
			t.bad[cmp.Or(when.cause, n.pack).Lead.ID] = true
		}
	}
}

func writes(v *ir.Value) bool { return v.Op == ir.OpStore || v.Op == ir.OpKeep }

// argument returns the timing of x for a user in b. A pack may take x from its scalar or its pack.
func (t *scheduler) argument(x *ir.Value, b *ir.Block, forPack bool) timing {
	if x.Block != b {
		return timing{}
	}
	when := t.value(x)
	if p := t.note(x).pack; forPack && p != nil && t.pack(p).at > when.at {
		return t.pack(p)
	}
	return when
}

func (t *scheduler) value(v *ir.Value) timing {
	n, mine := t.note(v), &t.ofValue[v.ID]
	switch {
	case n.pack != nil && !n.pack.Kept:
		return t.pack(n.pack)
	case mine.state == visited:
		return *mine
	}
	// A cycle has a pack in it, and is found there.
	when := timing{at: int(n.index)}
	for i := 0; v.Op.Pure() && i < len(v.Args); i++ {
		if arg := t.argument(v.Args[i], v.Block, false); arg.at > when.at {
			when = arg
		}
	}
	when.state = visited
	*mine = when
	return when
}

// pack returns the timing of p. Stores happen at the last, and all else from the first on.
func (t *scheduler) pack(p *Pack) timing {
	mine := &t.ofPack[p.Lead.ID]
	if mine.state == visiting {
		t.bad[p.Lead.ID] = true
	}
	if mine.state != unvisited {
		return *mine
	}
	*mine = timing{int(t.note(p.Lead).index), p, visiting}
	for _, v := range p.Members {
		if v != nil && (int(t.note(v).index) < mine.at) != writes(v) {
			mine.at = int(t.note(v).index)
		}
	}
	for _, v := range p.Members {
		for i := 0; v != nil && v.Op.Pure() && i < len(v.Args); i++ {
			mine.at = max(mine.at, t.argument(v.Args[i], v.Block, true).at)
		}
	}
	mine.state = visited
	return *mine
}
