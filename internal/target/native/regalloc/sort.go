package regalloc

import (
	"slices"
	"sort"
)

// pairs is a list to sort. Each element has a key in its high half, and in its low half
// what breaks a tie. One more type for [slices.Sort] would link a whole sort.
type pairs []int64

func (p pairs) Len() int           { return len(p) }
func (p pairs) Less(i, j int) bool { return p[i] < p[j] }
func (p pairs) Swap(i, j int)      { p[i], p[j] = p[j], p[i] }

// sortBy keeps registers of one key in their given order.
func sortBy(regs []Reg, key func(Reg) int32) {
	keys := make(pairs, len(regs))
	for i, r := range regs {
		keys[i] = int64(key(r))<<32 | int64(i)
	}
	sort.Sort(keys)
	given := slices.Clone(regs)
	for i, key := range keys {
		regs[i] = given[int32(key)]
	}
}

// sortByRank puts the earlier of two steps of one rank first. It uses p as scratch.
func (p *pairs) sortByRank(steps, ranks []int32) {
	if len(steps) < 2 {
		return
	}
	*p = (*p)[:0]
	for _, j := range steps {
		*p = append(*p, int64(ranks[j])<<32|int64(j))
	}
	sort.Sort(p)
	for i, key := range *p {
		steps[i] = int32(key)
	}
}
