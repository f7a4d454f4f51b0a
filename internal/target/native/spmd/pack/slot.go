package pack

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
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
	*ir.Func
	Analysis *shape.Analysis // for Way.Items lanes
	// Each group is loads, or stores, whose offsets differ by constants and which may be made at once.
	Groups [][]*ir.Value
}

// Find returns a plan for each phase, and the shelves that they agree on.
func Find(phases []Phase, slots []phase.Slot, w Way) (plans []*Plan, shelves []Shelf) {
	const maxRounds = 3
	planAll := func(anyOrder bool) {
		plans = plans[:0]
		for _, p := range phases {
			plans = append(plans, (&finder{Phase: p, slots: slots, shelves: shelves, anyOrder: anyOrder}).find(w))
		}
	}
	planAll(true)
	shelves, asked := wishes(plans)
	for round := 1; asked; round++ {
		if round == maxRounds {
			shelves = nil
		}
		planAll(false)
		before := len(shelves)
		shelves = slices.DeleteFunc(shelves, func(s Shelf) bool { return !s.agreedBy(phases, plans) })
		asked = len(shelves) < before
	}
	return plans, shelves
}

func isSlot(v *ir.Value) bool { return v.Op == ir.OpKeep || v.Op == ir.OpRestore }

// wishes returns the shelves that the plans have, those of the costliest first, as far as
// they share no slot. It also reports whether any plan packs slots at all.
func wishes(plans []*Plan) (shelves []Shelf, asked bool) {
	var taken []int
	for left := slices.Clone(plans); len(left) > 0; {
		most := 0
		for i, plan := range left {
			if plan.Plain > left[most].Plain {
				most = i
			}
		}
		for _, p := range left[most].Packs {
			if p.Kind != Computed || !isSlot(p.Lead) {
				continue
			}
			var shelf Shelf
			for _, v := range p.Members {
				if v != nil && !slices.Contains(taken, int(v.Aux)) {
					shelf = append(shelf, int(v.Aux))
				}
			}
			if len(shelf) == len(p.Members) {
				shelves, taken = append(shelves, shelf), append(taken, shelf...)
			}
			asked = true
		}
		left = slices.Delete(left, most, most+1)
	}
	return shelves, asked
}

// agreedBy reports whether no plan keeps or restores a slot of s alone.
func (s Shelf) agreedBy(phases []Phase, plans []*Plan) bool {
	for i, p := range phases {
		for v := range p.Values() {
			if isSlot(v) && plans[i].values[v.ID].pack == nil && slices.Contains(s, int(v.Aux)) {
				return false
			}
		}
	}
	return true
}

// shelve makes packs of the keeps and restores of each shelf.
func (s *finder) shelve() {
	var bySlot []*ir.Value
	var lists [][]*ir.Value
	for i := 0; len(s.shelves) > 0 && i < 2*len(s.an.Order); i++ {
		op := [...]ir.Op{ir.OpRestore, ir.OpKeep}[i%2]
		bySlot = append(bySlot[:0], make([]*ir.Value, len(s.slots))...)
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
			if leadOf(members) != nil {
				lists = append(lists, members)
			}
		}
	}
	// Spreading makes no more of them.
	for _, members := range lists {
		s.anyOrder = true
		if s.suits(members) {
			s.make(members)
		}
		s.anyOrder = false
	}
	for _, p := range slices.Clip(s.Packs) {
		s.addArguments(p)
	}
}
