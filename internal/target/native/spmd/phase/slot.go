package phase

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// Slot carries a value across barriers.
type Slot struct {
	Type     ir.Type
	Shared   bool  // the whole group has the same value
	barriers []int // where it is in use
}

// NextSlot is the slot that says which phase comes next.
const NextSlot = 0

// carriage says where a value crosses barriers.
type carriage struct {
	slot     int
	barriers []int
}

// assignSlots gives a slot to each value that is live at a barrier.
func (k *Kernel) assignSlots(f *ir.Func, starts []*ir.Block) map[*ir.Value]carriage {
	a, carried := shape.AcrossGroup(f), map[*ir.Value]carriage{}
	live := f.LiveIn()
	for i, start := range starts {
		for _, v := range live[start.ID] {
			carried[v] = carriage{barriers: append(carried[v].barriers, i)}
		}
	}
	k.Slots = []Slot{NextSlot: {Type: ir.I32, Shared: true}}
	// assign gives v the preferred slot, if there is one and it suits. It returns the slot to prefer next.
	assign := func(v *ir.Value, preferred int) int {
		c := carried[v]
		if c.slot != 0 || len(c.barriers) == 0 {
			return max(c.slot, preferred)
		}
		shared := a.Uniform(v) && !slices.ContainsFunc(c.barriers, func(i int) bool { return a.Staggered(v.Block, starts[i]) })
		taken := slices.ContainsFunc(c.barriers, func(i int) bool { return slices.Contains(k.Slots[preferred].barriers, i) })
		suits := preferred != 0 && k.Slots[preferred].Shared == shared && !taken
		c.slot = preferred
		if !suits {
			c.slot = len(k.Slots)
			k.Slots = append(k.Slots, Slot{Type: v.Type, Shared: shared})
		}
		k.Slots[c.slot].barriers = append(k.Slots[c.slot].barriers, c.barriers...)
		carried[v] = c
		return c.slot
	}
	// A phi shares a slot with its arguments where it can, so that nothing need be copied.
	for _, b := range a.Order {
		for _, phi := range b.Phis() {
			preferred := assign(phi, 0)
			for _, x := range phi.Args {
				preferred = assign(x, preferred)
			}
		}
	}
	for v := range ir.ValuesOf(a.Order) {
		assign(v, 0)
	}
	return carried
}

func (k *Kernel) restore(b *ir.Builder, slot int, t ir.Type) *ir.Value {
	v := b.Emit(ir.OpRestore, t, uint64(slot))
	if k.Slots[slot].Shared {
		v.Flags = ir.Shared
	}
	return v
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
	var values, delayed []*ir.Value
	for _, v := range entry.Values {
		switch v.Op {
		case ir.OpRestore:
			delayed = append(delayed, v)
			continue
		case ir.OpKeep: // it may overwrite a slot that is yet to be restored
			values, delayed = append(values, delayed...), nil
		}
		for _, x := range v.Args {
			if i := slices.Index(delayed, x); i >= 0 {
				values, delayed = append(values, x), slices.Delete(delayed, i, i+1)
			}
		}
		values = append(values, v)
	}
	entry.Values = append(values, delayed...)
	return false
}
