package phase

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// Slot carries a value across barriers.
type Slot struct {
	Type    ir.Type
	Uniform bool // the whole group has the same value
	Shared  bool // so it is one variable, and needs no room for each item
	// Lodged says that the value is kept where it is computed, by the items that do
	// so, and restored wherever it is used. Any other is kept at each barrier.
	Lodged bool
	// Partial says that some keep of it is made by only some of the items. The others
	// leave it as it is.
	Partial bool
}

// The limits that keep the work from growing with values times barriers.
const (
	longLife   = 32 // in barriers
	mostLong   = 16 // values with a longer life than that, or all of them are lodged
	mostShared = 32 // uniform slots, or none of them is shared
)

// NextSlot is the slot that says which phase comes next.
const NextSlot = 0

// carriage says where a value crosses barriers.
type carriage struct {
	slot     int
	barriers []int
}

// assignSlots gives a slot to each value that is live at a barrier, and returns them by ID.
func (k *Kernel) assignSlots(f *ir.Func, starts []*ir.Block) []carriage {
	k.Slots = []Slot{NextSlot: {Type: ir.I32, Uniform: true}}
	a, carried := k.findCarried(f, starts)
	busy := map[int]bool{} // by slot and barrier
	use := func(slot, barrier int) int { return slot*len(starts) + barrier }
	// assign gives v the preferred slot, if there is one and it suits. It returns the slot to prefer next.
	assign := func(v *ir.Value, preferred int) int {
		c := &carried[v.ID]
		if c.slot != 0 || len(c.barriers) == 0 {
			return max(c.slot, preferred)
		}
		uniform := a.Uniform(v) && !lists.Any(c.barriers, func(i int) bool { return a.Staggered(v.Block, starts[i]) })
		taken := lists.Any(c.barriers, func(i int) bool { return busy[use(preferred, i)] })
		suits := preferred != 0 && k.Slots[preferred].Uniform == uniform && !taken
		c.slot = preferred
		if !suits {
			c.slot = k.addSlot(Slot{Type: v.Type, Uniform: uniform})
		}
		for _, i := range c.barriers {
			busy[use(c.slot, i)] = true
		}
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
	for _, block := range a.Order {
		for _, v := range block.Values {
			assign(v, 0)
		}
	}
	k.share()
	return carried
}

// share chooses the slots that are variables, which live through all phases.
func (k *Kernel) share() {
	for i, s := range k.Slots {
		if s.Uniform && !s.Lodged {
			lists.Push(&k.Shared, i)
		}
	}
	if len(k.Shared) > mostShared {
		k.Shared = []int{NextSlot}
	}
	for _, i := range k.Shared {
		k.Slots[i].Shared = true
	}
}

// findCarried finds the barriers at which each value is live, once it has lodged those
// that are too many to carry. It also returns the analysis of f as it then is.
func (k *Kernel) findCarried(f *ir.Func, starts []*ir.Block) (*shape.Analysis, []carriage) {
	a := shape.AcrossGroup(f)
	live, lodgers := f.Live()
	carried := make([]carriage, f.NumValues())
	var long []*ir.Value
	for i, start := range starts {
		for _, v := range live[start.ID] {
			barriers := &carried[v.ID].barriers
			lists.Push(barriers, i)
			if len(*barriers) == longLife+1 {
				lists.Push(&long, v)
			}
		}
	}
	if len(long) > mostLong {
		lists.PushAll(&lodgers, long...)
	}
	if len(lodgers) == 0 {
		return a, carried
	}
	for _, v := range lodgers {
		carried[v.ID].barriers = nil
	}
	k.lodge(f, a, lodgers)
	a = shape.AcrossGroup(f)
	all := make([]carriage, f.NumValues()) // with the restores
	copy(all, carried)
	return a, all
}

// lodge keeps each of the values at the end of its block, and restores it in the others.
func (k *Kernel) lodge(f *ir.Func, a *shape.Analysis, lodgers []*ir.Value) {
	slots := make([]int, f.NumValues())
	for _, v := range lodgers {
		if slots[v.ID] != 0 {
			continue
		}
		// The items of a vector may be in different iterations of a loop, once it is cut.
		uniform := a.Uniform(v) && a.Of(v.Block) == nil
		slots[v.ID] = k.addSlot(Slot{Type: v.Type, Uniform: uniform, Lodged: true, Partial: true})
		keep(f, v.Block, slots[v.ID], v)
	}
	for _, b := range f.Blocks {
		var values []*ir.Value
		restored := map[*ir.Value]*ir.Value{}
		b.RewriteUses(&values, func(v *ir.Value) *ir.Value {
			if v.Block == b || slots[v.ID] == 0 {
				return v
			}
			if restored[v] == nil {
				w := k.restore(f, slots[v.ID])
				w.Block, restored[v] = b, w
				lists.Push(&values, w)
			}
			return restored[v]
		})
	}
}

//go:noinline
func (k *Kernel) addSlot(s Slot) int {
	k.Slots = append(k.Slots, s)
	return len(k.Slots) - 1
}

// keep makes b end by writing v to a slot.
//
//go:noinline
func keep(f *ir.Func, b *ir.Block, slot int, v *ir.Value) {
	lists.Push(&b.Values, f.Place(b, ir.OpKeep, ir.Void, uint64(slot), v))
}

// restore returns a value, as yet in no block of f, that reads a slot.
func (k *Kernel) restore(f *ir.Func, slot int) *ir.Value {
	v := f.NewValue(ir.OpRestore, k.Slots[slot].Type, uint64(slot))
	if k.Slots[slot].Uniform {
		v.Flags = ir.Shared
	}
	return v
}
