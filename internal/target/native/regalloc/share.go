package regalloc

import "cmp"

// shareSlots lets a phi that starts in memory have the slot of an input, if all that have
// had that slot are dead by then. A variable that waits in memory while the code branches
// and joins then needs no copy at each join. It returns, by register, the one whose slot
// that has, or 0, and makes the life of that one cover them all.
func (a *allocator[Op]) shareSlots() (owners []Reg) {
	owners = make([]Reg, len(a.values))
	for b := range a.Blocks {
		for _, phi := range a.Blocks[b].Phis {
			v := &a.values[phi.Out]
			if v.phiLoc.Where != InFrame {
				continue
			}
			for _, r := range phi.In {
				id := cmp.Or(owners[r], r)
				owner := &a.values[id]
				if r != 0 && owner.needsSlot && owner.last < a.info[b].first {
					owners[phi.Out], owner.first, owner.last = id, min(owner.first, v.first), max(v.last, a.info[b].first)
					break
				}
			}
		}
	}
	return owners
}
