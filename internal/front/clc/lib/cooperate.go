package lib

import "strings"

// Fences reports whether the function is a fence, which may show that work-items
// count on running in step.
func (id Identity) Fences() bool {
	subGroupBarrier := id.Op == GroupBarrier && id.Scope == SubGroup
	return subGroupBarrier || id.Op == MemFence || id.Op == ReadMemFence || id.Op == WriteMemFence || id.Op == WorkItemFence
}

// Cooperates reports whether work-items meet in the function, or talk through it.
func (id Identity) Cooperates() bool {
	waits := id.Op == Barrier || id.Op == WaitGroupEvents || id.Op == AsyncCopy || id.Op == AsyncStridedCopy
	return waits || id.Scope != 0 || id.Fences() || strings.HasPrefix(table[id.Op].names, "atom")
}
