package spmd

import (
	"fmt"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
)

// phase is the code from the start of the kernel, or from a barrier, to the
// next barrier or the end. Phase i follows barrier i, counted from 1. Its last
// act is to keep, in nextSlot, the number of the barrier that it reached, or 0.
type phase struct {
	*ir.Func
	nest    *ir.Nest
	barrier ir.Pos
	agrees  bool  // all of the group is sure to get to the same place
	next    []int // what it may keep in nextSlot
}

// slot carries a value across barriers.
type slot struct {
	typ      ir.Type
	shared   bool  // the whole group has the same value
	barriers []int // where it is in use
	offset   int64 // of the work-items' values in the frame
}

const (
	nextSlot = 0
	// maxPhaseCode bounds the values of all phases, which can overlap.
	maxPhaseCode = 1 << 20
	// maxRecomputed is the most operations that are repeated to spare a slot.
	maxRecomputed = 24
)

// split cuts f into phases.
func (k *kernel) split(f *ir.Func, c *opt.Config) error {
	starts, positions := cutAtBarriers(f)
	if len(starts) == 1 {
		k.phases = []*phase{{Func: f, nest: closeLoops(f)}}
		return nil
	}
	k.rebaseCounters(f, k.acrossGroup(f))
	recompute(f, k.acrossGroup(f))
	slotOf := k.assignSlots(f, starts)
	carried := make([][]*ir.Value, len(starts))
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for _, i := range slotOf[v].barriers {
				before := starts[i].Preds[0]
				before.Values = append(before.Values, f.Place(before, ir.OpKeep, ir.Void, uint64(slotOf[v].slot), v))
				carried[i] = append(carried[i], v)
			}
		}
	}
	vars := f.Demote(func(*ir.Block) bool { return true })
	size := 0
	for i := range starts {
		p := &phase{Func: f.Sibling(), barrier: positions[i]}
		b := ir.NewBuilder(p.Func)
		for _, v := range carried[i] {
			if x, ok := vars[v]; ok {
				b.Set(x, b.Emit(ir.OpRestore, v.Type, uint64(slotOf[v].slot)))
			}
		}
		p.copyFrom(b, starts, i, make([]*ir.Value, f.NumValues()))
		if size += p.Size(); size > maxPhaseCode {
			return fmt.Errorf("%w: the code between its barriers has more than %d operations", ErrTooLarge, maxPhaseCode)
		}
		err := c.Run(p.Func, opt.Tidy, opt.Reduce, opt.Hoist, opt.Pass{Name: "slots", Run: tidySlots})
		if err != nil {
			return err
		}
		p.nest = closeLoops(p.Func)
		p.agrees = len(p.next) == 1 || k.analyse(p.Func, p.nest, 0, inGroup).settlesNext()
		k.phases = append(k.phases, p)
	}
	return nil
}

// settlesNext reports whether the way out of a phase follows from shared values
// alone. Memory does not count, since it can change between vectors.
func (a *analysis) settlesNext() bool {
	for _, b := range a.Order {
		for _, v := range b.Values {
			if v.Op == ir.OpLoad && a.shape(v).uniform() || v.Op == ir.OpKeep && v.Aux == nextSlot && !a.shape(v.Args[0]).uniform() {
				return false
			}
		}
	}
	return true
}

// cutAtBarriers replaces each barrier by an edge. It returns the entry and the
// block after each barrier, and the barriers' positions.
func cutAtBarriers(f *ir.Func) ([]*ir.Block, []ir.Pos) {
	starts, positions := []*ir.Block{f.Blocks[0]}, []ir.Pos{0}
	for i := 0; i < len(f.Blocks); i++ {
		b := f.Blocks[i]
		if at := slices.IndexFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.OpBarrier }); at >= 0 {
			positions = append(positions, b.Values[at].Pos)
			starts = append(starts, f.SplitBlock(b, at+1))
			b.Values = b.Values[:at]
		}
	}
	return starts, positions
}

// acrossGroup finds the values that are the same for a whole group.
func (k *kernel) acrossGroup(f *ir.Func) *analysis {
	a := k.analyse(f, closeLoops(f), 0, inGroup)
	openLoops(f)
	return a
}

// rebaseCounters rewrites a counter that starts differently in each work-item
// but steps alike, as its start plus a counter that the group shares.
func (k *kernel) rebaseCounters(f *ir.Func, a *analysis) {
	for _, l := range a.Loops {
		h, latch := l.Header, l.Latch()
		for _, phi := range slices.Clone(h.Phis()) {
			start, next := phi.Args[0].Resolve(), phi.Args[1].Resolve()
			if next.Op != ir.OpAdd || int(next.ID) >= len(a.shapes) || !slices.Contains(next.Args, phi) || a.shape(phi).uniform() {
				continue
			}
			step := next.Args[1-slices.Index(next.Args, phi)]
			if !a.shape(step).uniform() || step.Block != nil && a.staggered(step.Block, next.Block) {
				continue
			}
			steps := f.Place(h, ir.OpPhi, phi.Type, 0, f.Const(phi.Type, 0), nil)
			steps.Args[1] = f.Place(latch, ir.OpAdd, phi.Type, 0, steps, step)
			latch.Values = append(latch.Values, steps.Args[1])
			sum := f.Place(h, ir.OpAdd, phi.Type, 0, start, steps)
			h.Values = slices.Insert(h.Values, len(h.Phis()), steps, sum)
			phi.ReplaceWith(sum)
		}
	}
	f.Sweep()
}

// recompute repeats, in each block that uses it, an index that follows cheaply
// from ids and shared values. That spares a slot and keeps the index's shape.
func recompute(f *ir.Func, a *analysis) {
	const kept, impossible = 0, maxRecomputed + 1
	cost := map[*ir.Value]int{}
	for _, b := range a.Order {
		for _, v := range b.Values {
			n := impossible
			if v.Op.Pure() && !v.Type.IsFloat() {
				n = 1
				for _, x := range v.Args {
					n = min(n+cost[x], impossible)
				}
			}
			if n == impossible && a.shape(v).uniform() {
				n = kept
			}
			cost[v] = n
		}
	}
	for _, b := range slices.Backward(a.Order) {
		var values []*ir.Value
		copies := map[*ir.Value]*ir.Value{}
		var use func(v *ir.Value) *ir.Value
		use = func(v *ir.Value) *ir.Value {
			if v.Block == b || cost[v] == kept || cost[v] == impossible {
				return v
			}
			if copies[v] == nil {
				w := f.Place(b, v.Op, v.Type, v.Aux, v.Args...)
				for i, x := range v.Args {
					w.Args[i] = use(x)
				}
				copies[v], values = w, append(values, w)
			}
			return copies[v]
		}
		b.RewriteUses(&values, use)
	}
	f.RemoveDead()
}

// carriage says where a value crosses barriers.
type carriage struct {
	slot     int
	barriers []int
}

// assignSlots gives a slot to each value that is live at a barrier. A phi
// shares one with its arguments where it can, so that nothing need be copied.
func (k *kernel) assignSlots(f *ir.Func, starts []*ir.Block) map[*ir.Value]carriage {
	a := k.acrossGroup(f)
	live := f.LiveIn()
	carried := map[*ir.Value]carriage{}
	for i, start := range starts {
		for _, v := range live[start.ID] {
			carried[v] = carriage{barriers: append(carried[v].barriers, i)}
		}
	}
	k.slots = []slot{nextSlot: {typ: ir.I32, shared: true}}
	assign := func(v *ir.Value, preferred int) int {
		c := carried[v]
		if c.slot != 0 || len(c.barriers) == 0 {
			return max(c.slot, preferred)
		}
		shared := a.shape(v).uniform() && !slices.ContainsFunc(c.barriers, func(i int) bool { return a.staggered(v.Block, starts[i]) })
		c.slot = preferred
		if s := &k.slots[preferred]; preferred == 0 || s.shared != shared ||
			slices.ContainsFunc(c.barriers, func(i int) bool { return slices.Contains(s.barriers, i) }) {
			c.slot = len(k.slots)
			k.slots = append(k.slots, slot{typ: v.Type, shared: shared})
		}
		k.slots[c.slot].barriers = append(k.slots[c.slot].barriers, c.barriers...)
		carried[v] = c
		return c.slot
	}
	for _, b := range a.Order {
		for _, phi := range b.Phis() {
			preferred := assign(phi, 0)
			for _, x := range phi.Args {
				preferred = assign(x, preferred)
			}
		}
	}
	for _, b := range a.Order {
		for _, v := range b.Values {
			assign(v, 0)
		}
	}
	return carried
}

// copyFrom fills p with the blocks that starts[first] reaches without passing a barrier.
func (p *phase) copyFrom(b *ir.Builder, starts []*ir.Block, first int, scratch []*ir.Value) {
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
		old, reached := work[0], 0
		b.Block = copies[old]
		if len(old.Succs) > 0 {
			reached = slices.Index(starts, old.Succs[0])
		}
		if reached < 0 {
			for _, s := range old.Succs {
				b.Block.Link(copyOf(s))
			}
			continue
		}
		if !slices.Contains(p.next, reached) {
			p.next = append(p.next, reached)
		}
		b.Set(next, b.Int(ir.I32, int64(reached)))
		b.Jump(end)
	}
	b.Block = end
	b.Emit(ir.OpKeep, ir.Void, nextSlot, b.Get(next))
	p.Finish()
}

// tidySlots drops each keep of what its slot holds already, and delays each
// restore until its first use or the end of the entry block.
func tidySlots(f *ir.Func, _ *opt.Config) bool {
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
			return v.Op == ir.OpKeep && v.Args[0].Op == ir.OpRestore && v.Args[0].Aux == v.Aux
		})
	}
	f.RemoveDead()
	entry := f.Blocks[0]
	var values, restores []*ir.Value
	place := func(v *ir.Value) {
		if i := slices.Index(restores, v); i >= 0 {
			values, restores = append(values, v), slices.Delete(restores, i, i+1)
		}
	}
	for _, v := range entry.Values {
		switch v.Op {
		case ir.OpRestore:
			restores = append(restores, v)
			continue
		case ir.OpKeep: // it may overwrite a slot that is yet to be restored
			values, restores = append(values, restores...), nil
		}
		for _, x := range v.Args {
			if x.Op == ir.OpRestore {
				place(x)
			}
		}
		values = append(values, v)
	}
	entry.Values = append(values, restores...)
	return false
}
