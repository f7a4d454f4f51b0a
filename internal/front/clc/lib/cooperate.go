package lib

import "github.com/cleat-go/cleat/internal/sys/strs"

// Cooperates reports whether work-items meet in the function, or talk through it.
func (id Identity) Cooperates() bool {
	waits := id.Op == Barrier || id.Op == WaitGroupEvents || id.Op == AsyncCopy || id.Op == AsyncStridedCopy
	fences := id.Op == MemFence || id.Op == ReadMemFence || id.Op == WriteMemFence || id.Op == WorkItemFence
	return waits || fences || id.Scope != 0 || strs.HasPrefix(table[id.Op].names, "atom")
}
