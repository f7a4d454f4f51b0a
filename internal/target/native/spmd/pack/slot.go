package pack

import (
	"cmp"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/phase"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// A pack can wait at a barrier as it is, if every phase keeps and restores its slots as
// one. So the phases are planned first as if each could have the slots in any order, and
// then with the shelves that those plans asked for.

// A Shelf is slots that are only kept and restored together, as a pack.
type Shelf []int

// Phase is what planning needs of a phase.
type Phase struct {
	Func     *ir.Func
	Analysis *shape.Analysis // for Way.Items lanes
	// Each group is loads, or stores, whose offsets differ by constants and which may be made at once.
	Groups [][]*ir.Value
}

// Find returns a plan for each phase, and the shelves that they agree on.
func Find(phases []Phase, slots []phase.Slot, w Way) (plans []*Plan, shelves []Shelf) {
	const maxRounds = 3
	plans = make([]*Plan, len(phases))
	for round, again := 0, true; again; round++ {
		if round == maxRounds {
			shelves = nil
		}
		for i, p := range phases {
			plans[i] = (&finder{Phase: p, slots: slots, shelves: shelves, anyOrder: round == 0}).find(w)
		}
		if round == 0 {
			shelves, again = wishes(plans)
			continue
		}
		agreed := 0
		for _, s := range shelves {
			if s.agreedBy(phases, plans) {
				shelves[agreed] = s
				agreed++
			}
		}
		shelves, again = shelves[:agreed], agreed < len(shelves)
	}
	return plans, shelves
}

func isSlot(v *ir.Value) bool { return v.Op == ir.OpKeep || v.Op == ir.OpRestore }

// wishes returns the shelves that the plans have, those of the costliest first, as far as
// they share no slot. It also reports whether any plan packs slots at all.
func wishes(plans []*Plan) (shelves []Shelf, asked bool) {
	var taken []int
	plans = lists.Clone(plans)
	slices.SortStableFunc(plans, func(p, q *Plan) int { return cmp.Compare(q.Plain, p.Plain) })
	for _, plan := range plans {
		for _, p := range plan.Packs {
			if p.Kind != Computed || !isSlot(p.Lead) {
				continue
			}
			var shelf []int
			for _, v := range p.Members {
				if v != nil && !slices.Contains(taken, int(v.Aux)) {
					lists.Push(&shelf, int(v.Aux))
				}
			}
			if len(shelf) == len(p.Members) {
				shelves = append(shelves, shelf)
				lists.PushAll(&taken, shelf...)
			}
			asked = true
		}
	}
	return shelves, asked
}

// agreedBy reports whether no plan keeps or restores a slot of s alone.
func (s Shelf) agreedBy(phases []Phase, plans []*Plan) bool {
	for i, p := range phases {
		for _, b := range p.Func.Blocks {
			for _, v := range b.Values {
				if isSlot(v) && plans[i].values[v.ID].pack == nil && slices.Contains(s, int(v.Aux)) {
					return false
				}
			}
		}
	}
	return true
}

// shelve makes packs of the keeps and restores of each shelf.
func (s *finder) shelve() {
	if len(s.shelves) == 0 {
		return
	}
	s.anyOrder = true
	bySlot := make([]*ir.Value, len(s.slots))
	for i := range 2 * len(s.an.Order) {
		op := [...]ir.Op{ir.OpRestore, ir.OpKeep}[i%2]
		clear(bySlot)
		for _, v := range s.an.Order[i/2].Values {
			if v.Op == op {
				bySlot[v.Aux] = v
			}
		}
		for _, shelf := range s.shelves {
			members := make([]*ir.Value, len(shelf))
			for j, slot := range shelf {
				members[j] = bySlot[slot]
			}
			if leadOf(members) != nil && s.suits(members) {
				s.make(members)
			}
		}
	}
	s.anyOrder = false // spreading makes no more of them
	for _, p := range slices.Clip(s.Packs) {
		s.addArguments(p)
	}
}
