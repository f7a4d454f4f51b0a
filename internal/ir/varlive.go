package ir

import "github.com/cleat-go/cleat/internal/sys/lists"

// varLiveness finds where one variable after another may be live.
//
// It walks back from the reads to the writes. For many variables that live long, that
// would take variables times blocks, so the walks have a budget. A variable that passes
// it counts as live wherever a read may follow, which only gives it phis that are dead.
type varLiveness struct {
	written, live []int32 // by block: the stamp of the last variable that was
	earliest      []int32 // by block: the first block that may run after it, or itself
	stamp         int32
	budget        int   // in edges
	lastRead      int32 // the block of that, if the walk was given up; else -1
}

// The budget that each block brings, and each read.
const walksPerBlock, stepsPerRead = 32, 64

// newVarLiveness takes a function that is pruned.
func newVarLiveness(f *Func) *varLiveness {
	n := len(f.Blocks)
	l := &varLiveness{written: make([]int32, n), live: make([]int32, n), earliest: make([]int32, n), budget: walksPerBlock * n}
	// Each block in turn marks those that can reach it, and no earlier one.
	for _, first := range f.Blocks[1:] {
		for work := []*Block{first}; len(work) > 0; {
			if b := lists.Pop(&work); b.ID != 0 && l.earliest[b.ID] == 0 {
				l.earliest[b.ID] = first.ID
				work = append(work, b.Preds...)
			}
		}
	}
	return l
}

// find takes the blocks that read a variable before they write it, in their order, and
// those that write it. It consumes reads.
func (l *varLiveness) find(reads, writes []*Block) {
	l.stamp++
	for _, b := range writes {
		l.written[b.ID] = l.stamp
	}
	l.budget, l.lastRead = max(l.budget, 0)+stepsPerRead*len(reads), reads[len(reads)-1].ID
	for work := reads; len(work) > 0; {
		b := lists.Pop(&work)
		if l.live[b.ID] == l.stamp {
			continue
		}
		l.live[b.ID], l.budget = l.stamp, l.budget-len(b.Preds)
		if l.budget < 0 {
			return
		}
		for _, p := range b.Preds {
			if l.written[p.ID] != l.stamp {
				work = append(work, p)
			}
		}
	}
	l.lastRead = -1
}

// at reports whether the variable may be live on entry to b.
func (l *varLiveness) at(b *Block) bool {
	return l.live[b.ID] == l.stamp || l.earliest[b.ID] <= l.lastRead
}
