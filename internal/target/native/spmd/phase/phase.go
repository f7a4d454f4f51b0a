// Package phase cuts a kernel at its barriers. One thread can then run a group:
// each phase for all of its items, before the next.
//
//	x = a[id];                 phase 0:  x = a[id];  t[l] = x;  keep x;  keep next = 1
//	t[l] = x;            =>
//	barrier;                   phase 1:  restore x;  b[id] = x + t[0];  keep next = 0
//	b[id] = x + t[0];
//
// What is alive at a barrier waits in a slot, unless it is cheap to compute again.
package phase

import (
	"fmt"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// Kernel is a kernel that is cut into phases.
type Kernel struct {
	Phases  []*Phase
	Slots   []Slot
	Regions []ir.Region
}

// Phase is the code from the start of the kernel, or from a barrier, to the next
// barrier or the end. Phase i follows barrier i, counted from 1. If there are
// several, its last act is to keep in NextSlot the barrier that it reached, or 0.
type Phase struct {
	*ir.Func
	Nest    *ir.Nest // its loops, which are closed
	Barrier ir.Pos
	Next    []int // what it may keep in NextSlot
	Agrees  bool  // all of the group is sure to get to the same place
}

// maxCode bounds the values of all phases, which can overlap.
const maxCode = 1 << 20

// Split cuts f, which it consumes.
func Split(f *ir.Func, c *opt.Config) (*Kernel, error) {
	k := &Kernel{Regions: f.Regions}
	starts, positions := cutAtBarriers(f)
	if len(starts) == 1 {
		k.Phases = []*Phase{{Func: f, Nest: shape.CloseLoops(f)}}
		return k, nil
	}
	rebaseCounters(f, shape.AcrossGroup(f))
	recompute(f, shape.AcrossGroup(f))
	carried := k.assignSlots(f, starts)
	kept := make([][]*ir.Value, len(starts))
	for v := range f.Values() {
		for _, i := range carried[v].barriers {
			before := starts[i].Preds[0]
			before.Values = append(before.Values, f.Place(before, ir.OpKeep, ir.Void, uint64(carried[v].slot), v))
			kept[i] = append(kept[i], v)
		}
	}
	// With all values in variables, a phase can start in the middle of any loop.
	vars, size := f.Demote(func(*ir.Block) bool { return true }), 0
	for i := range starts {
		p := &Phase{Func: f.Sibling(), Barrier: positions[i]}
		b := ir.NewBuilder(p.Func)
		for _, v := range kept[i] {
			if x, ok := vars[v]; ok {
				b.Set(x, k.restore(b, carried[v].slot, v.Type))
			}
		}
		p.copyFrom(b, starts, i, make([]*ir.Value, f.NumValues()))
		size += p.Size()
		if size > maxCode {
			return nil, fmt.Errorf("kernel is too large: the code between its barriers has more than %d operations", maxCode)
		}
		c.Run(p.Func, opt.Tidy, opt.Reduce, opt.Hoist, opt.Pass{Name: "slots", Run: tidySlots})
		p.Nest = shape.CloseLoops(p.Func)
		p.Agrees = len(p.Next) == 1 || p.settlesNext()
		k.Phases = append(k.Phases, p)
	}
	return k, nil
}

// settlesNext reports whether the way out of a phase follows from shared values
// alone. Memory does not count, since it can change between vectors.
func (p *Phase) settlesNext() bool {
	a := shape.Analyse(p.Func, p.Nest, shape.WholeGroup, ir.InGroup)
	for v := range p.Values() {
		trustsMemory := v.Op == ir.OpLoad && a.Uniform(v)
		nextVaries := v.Op == ir.OpKeep && v.Aux == NextSlot && !a.Uniform(v.Args[0])
		if trustsMemory || nextVaries {
			return false
		}
	}
	return true
}

// cutAtBarriers replaces each barrier by an edge. It returns the entry and the
// block after each barrier, and the barriers' positions.
func cutAtBarriers(f *ir.Func) ([]*ir.Block, []ir.Pos) {
	starts, positions := []*ir.Block{f.Blocks[0]}, []ir.Pos{0}
	for _, after := range f.SplitAtBarriers() {
		starts, positions = append(starts, after), append(positions, ir.Pop(&after.Preds[0].Values).Pos)
	}
	return starts, positions
}

// copyFrom fills p with the blocks that starts[first] reaches without passing a barrier.
func (p *Phase) copyFrom(b *ir.Builder, starts []*ir.Block, first int, scratch []*ir.Value) {
	next, end := p.NewVar(ir.I32), p.NewBlock()
	copies := map[*ir.Block]*ir.Block{}
	var work []*ir.Block
	copyOf := func(old *ir.Block) *ir.Block {
		if copies[old] == nil {
			copies[old], work = p.CopyBlock(old, scratch), append(work, old)
		}
		return copies[old]
	}
	b.Jump(copyOf(starts[first]))
	for ; len(work) > 0; work = work[1:] {
		old, reached := work[0], 0 // a block that returns reaches 0
		b.Block = copies[old]
		if len(old.Succs) > 0 {
			reached = slices.Index(starts, old.Succs[0])
		}
		if reached < 0 { // the phase goes on
			for _, s := range old.Succs {
				b.Block.Link(copyOf(s))
			}
			continue
		}
		if !slices.Contains(p.Next, reached) {
			p.Next = append(p.Next, reached)
		}
		b.Set(next, b.Int(ir.I32, int64(reached)))
		b.Jump(end)
	}
	b.Block = end
	b.Emit(ir.OpKeep, ir.Void, NextSlot, b.Get(next))
	p.Finish()
}
