package phase

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// A cutter copies phases out of a kernel whose values are all in variables, so that a
// phase can start in the middle of any loop.
type cutter struct {
	*Kernel
	source, blank *ir.Func
	starts        []*ir.Block // by barrier
	barrier       []int       // by block ID: the one that the block follows, or 0
	restores      [][]restore // by barrier
	next          ir.Var      // the barrier that is reached
	scratch       []*ir.Value // for CopyBlock
}

// A restore gives a variable what waits in a slot.
type restore struct {
	x    ir.Var
	slot int
}

// newCutter makes f keep what is live at each barrier.
func (k *Kernel) newCutter(f *ir.Func, starts []*ir.Block) *cutter {
	c := &cutter{Kernel: k, source: f, blank: f.Sibling(), starts: starts, restores: make([][]restore, len(starts))}
	c.blank.Regions = nil // so that the phases need not each copy them
	carried := k.assignSlots(f, starts)
	kept := make([][]*ir.Value, len(starts))
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.OpKeep { // it may be new
				continue
			}
			for _, i := range carried[v.ID].barriers {
				keep(f, starts[i].Preds[0], carried[v.ID].slot, v)
				lists.Push(&kept[i], v)
			}
		}
	}
	vars := f.Demote(everyBlock)
	c.barrier, c.next, c.scratch = make([]int, f.NumBlocks()), f.NewVar(ir.I32), make([]*ir.Value, f.NumValues())
	for i, start := range starts {
		c.barrier[start.ID] = i
		for _, v := range kept[i] {
			if x, ok := vars[v]; ok {
				c.restores[i] = append(c.restores[i], restore{x, carried[v.ID].slot})
			}
		}
	}
	return c
}

func everyBlock(*ir.Block) bool { return true }

// entries returns, for each phase, the barriers that it follows.
//
// That is mostly one, and the code that several barriers lead to is copied for each.
// But where barriers can be skipped, each leads to much of what comes after it, and
// the copies would grow with their square. Those then share one phase.
func (c *cutter) entries() (phases [][]int) {
	const mostCopies, slack = 4, 512 // the slack is in values
	sharing := make([][]int, len(c.starts))
	sharing[0] = []int{0}
	for i, start := range c.starts {
		if sharing[i] == nil {
			// These barriers, and no others, lead to some of the same code.
			linked, size := c.flood(start, true)
			room := mostCopies*size + slack
			for j := 0; j < len(linked) && room >= 0; j++ {
				_, copied := c.flood(c.starts[linked[j]], false)
				room -= copied
			}
			for j, n := range linked {
				sharing[n] = linked[j : j+1]
				if room < 0 {
					sharing[n] = linked
				}
			}
		}
		if sharing[i][0] == i {
			lists.Push(&phases, sharing[i])
		}
	}
	return phases
}

// flood visits the blocks that start reaches without passing a barrier, if need be also
// against the edges. It returns the barriers that they follow, sorted, and their size.
func (c *cutter) flood(start *ir.Block, bothWays bool) (barriers []int, size int) {
	seen := map[*ir.Block]bool{}
	for work := []*ir.Block{start}; len(work) > 0; {
		b := lists.Pop(&work)
		if seen[b] {
			continue
		}
		seen[b], size = true, size+1+len(b.Values)
		if n := c.barrier[b.ID]; n != 0 {
			lists.Push(&barriers, n)
		} else if bothWays {
			lists.PushAll(&work, b.Preds...)
		}
		if _, ends := c.reached(b); !ends {
			lists.PushAll(&work, b.Succs...)
		}
	}
	lists.SortInts(barriers)
	return barriers, size
}

// reached reports whether a phase ends with b, and at which barrier; 0 if it returns.
func (c *cutter) reached(b *ir.Block) (barrier int, ends bool) {
	if len(b.Succs) == 0 {
		return 0, true
	}
	barrier = c.barrier[b.Succs[0].ID]
	return barrier, barrier != 0
}

// phase copies the blocks that the given barriers, which are sorted, lead to without
// passing another.
func (c *cutter) phase(entries []int) *Phase {
	p := &Phase{Func: c.blank.Sibling()}
	p.Regions = slices.Clip(c.Regions)
	b, end := ir.NewBuilder(p.Func), p.NewBlock()
	set := func(x ir.Var, v *ir.Value) { b.Emit(ir.OpSet, ir.Void, uint64(x), v) } // x is still the source's
	copies := map[*ir.Block]*ir.Block{}
	var work []*ir.Block
	copyOf := func(old *ir.Block) *ir.Block {
		if copies[old] == nil {
			copies[old] = p.CopyBlock(old, c.scratch)
			lists.Push(&work, old)
		}
		return copies[old]
	}
	// Each entry restores what it needs.
	arms := make([]*ir.Block, len(entries))
	b.Switch(b.Insert(c.restore(p.Func, NextSlot)), entries, func(n int) *ir.Block {
		i, _ := slices.BinarySearch(entries, n)
		arms[i] = p.NewBlock()
		return arms[i]
	})
	for i, n := range entries {
		b.Block = arms[i]
		for _, r := range c.restores[n] {
			set(r.x, b.Insert(c.restore(p.Func, r.slot)))
		}
		b.Jump(copyOf(c.starts[n]))
	}
	// Each way out says which barrier it is.
	returns := false
	for ; len(work) > 0; work = work[1:] {
		b.Block = copies[work[0]]
		barrier, ends := c.reached(work[0])
		if !ends {
			for _, s := range work[0].Succs {
				b.Block.Link(copyOf(s))
			}
			continue
		}
		if barrier != 0 || !returns {
			lists.Push(&p.Next, barrier)
			returns = returns || barrier == 0
		}
		set(c.next, b.Int(ir.I32, int64(barrier)))
		b.Jump(end)
	}
	b.Block = end
	b.Emit(ir.OpKeep, ir.Void, NextSlot, b.Emit(ir.OpGet, ir.I32, uint64(c.next)))
	p.AdoptVars(c.source)
	p.Finish()
	return p
}
