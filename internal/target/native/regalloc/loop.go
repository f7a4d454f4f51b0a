package regalloc

import (
	"slices"

	"github.com/cleat-go/cleat/internal/sys/lists"
)

// maxLookBack bounds the blocks that one eviction revises.
const maxLookBack = 48

// disown takes r, which is losing its register, out of that register from the start of the
// loops around that have not used it yet. Each iteration would otherwise load it for nothing.
// It reports whether there were such loops. The register then has r only in their first iteration.
func (a *allocator[Op]) disown(r Reg) bool {
	v := &a.values[r]
	if a.Blocks[a.block].Cold || a.Blocks[a.block].Depth == 0 {
		return false
	}
	header := -1
	for b := a.block; b >= max(a.block-maxLookBack, 0); b-- {
		own := !a.constant(r) && b == int(v.block)
		if own && v.phiLoc.Where == Nowhere || v.useFrom(a.info[b].first) <= a.pos {
			break
		}
		if a.Blocks[b].Loop == b && a.Blocks[b].LoopEnd > a.block {
			header = b
		}
		if own {
			break
		}
	}
	if header < 0 {
		return false
	}
	if !a.constant(r) && header == int(v.block) {
		v.phiLoc, v.early = a.memory(r), true
	}
	// Blocks share their states, with each other and with those before the loop.
	var old, revised *state
	for b, c := header, a.Homes[r].Class; b <= a.block; b++ {
		for _, s := range []**state{&a.info[b].entry, &a.info[b].exit} {
			if *s == nil {
				continue
			}
			if *s != old {
				old, revised = *s, *s
				if n := slices.Index(old[c][:], r); n >= 0 {
					revised = new(*old)
					revised[c][n] = 0
				}
			}
			*s = revised
		}
	}
	return true
}

// heir returns the phi whose slot r can have from here on, or 0. That phi of the loop
// at hand is in memory and dead, and r is its next value, so the back edge has nothing to copy.
func (a *allocator[Op]) heir(r Reg) Reg {
	v, block := &a.values[r], &a.Blocks[a.block]
	phi := &a.values[v.feeds]
	fresh := int(v.block) == a.block && !v.needsSlot && v.phiLoc.Where == Nowhere
	waits := phi.phiLoc.Where == InFrame && int(phi.block) == block.Loop && !phi.crowded
	if !fresh || !waits || block.Cold || len(a.Blocks[block.Loop].Preds) != 2 {
		return 0
	}
	// The instruction at hand may not have read its inputs yet.
	usedHere := phi.useFrom(a.current) <= a.info[a.block].last
	if usedHere || lists.Any(block.Succs, func(s int) bool { return a.liveAt(s, v.feeds) }) {
		return 0
	}
	return v.feeds
}
