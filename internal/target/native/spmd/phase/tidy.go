package phase

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// tidySlots leaves values in their slots for as long as it can. A phase begins by
// restoring all that it uses, and ends by keeping all that is live.
//
//	x = restore 1;  if (c) x = f(x);  keep 1 x   =>   if (c) keep 1 f(restore 1)
func (k *Kernel) tidySlots(f *ir.Func, _ *opt.Config) bool {
	moved := k.raiseKeeps(f)
	for _, b := range f.Blocks {
		b.Values = lists.DeleteFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.OpKeep && restores(v.Args[0], v.Aux) })
	}
	f.RemoveDead()
	k.sinkRestores(f, moved)
	for _, b := range f.Blocks {
		delayRestores(b)
	}
	return false
}

func restores(v *ir.Value, slot uint64) bool { return v.Op == ir.OpRestore && v.Aux == slot }

// hasVectors reports whether v keeps or restores a slot that has a value for each item,
// and is kept at each barrier.
func (k *Kernel) hasVectors(v *ir.Value) bool {
	return (v.Op == ir.OpKeep || v.Op == ir.OpRestore) && !k.Slots[v.Aux].Uniform && !k.Slots[v.Aux].Lodged
}

// raiseKeeps moves the one keep of a slot to where its value changes, if that is on only
// some ways through the phase. It returns, by slot, the ID of the block that then has it.
func (k *Kernel) raiseKeeps(f *ir.Func) map[int]int {
	var keeps []*ir.Value
	count := map[int]int{}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.OpKeep && k.hasVectors(v) {
				lists.Push(&keeps, v)
				count[int(v.Aux)]++
			}
		}
	}
	moved := map[int]int{}
	if len(f.Blocks) == 1 || len(keeps) == 0 {
		return moved
	}
	uses, nest := f.CountUses(), f.Loops()
	for _, v := range keeps {
		phi, slot := v.Args[0], int(v.Aux)
		simple := phi.Op == ir.OpPhi && len(phi.Args) == 2 && uses[phi.ID] == 1 && count[slot] == 1
		for i := 0; simple && i < 2; i++ {
			// Any way from the join leads to the keep, or to where the slot is not wanted.
			arm, old := phi.Block.Preds[i], phi.Args[1-i]
			if restores(old, v.Aux) && old.Block == f.Blocks[0] && len(arm.Succs) == 1 && nest.Of(arm) == nil && nest.Of(phi.Block) == nil {
				keep(f, arm, slot, phi.Args[i])
				v.Args[0], moved[slot], k.Slots[slot].Partial = old, int(arm.ID), true
				break
			}
		}
	}
	return moved
}

// sinkRestores moves each restore of the entry block to the one other block that uses it,
// if that is in no loop, and the slot cannot have changed by then.
func (k *Kernel) sinkRestores(f *ir.Func, keptIn map[int]int) {
	if len(f.Blocks) == 1 {
		return
	}
	nest, entry, users := f.Loops(), f.Blocks[0], make([]*ir.Block, f.NumValues())
	use := func(v *ir.Value, b *ir.Block) {
		if users[v.ID] != nil && users[v.ID] != b {
			b = entry
		}
		users[v.ID] = b
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for _, x := range v.Args {
				if v.Op == ir.OpPhi {
					use(x, entry)
				}
				use(x, b)
			}
		}
		if b.Cond != nil {
			use(b.Cond, b)
		}
	}
	entry.Values = lists.DeleteFunc(entry.Values, func(v *ir.Value) bool {
		b := users[v.ID]
		keeper, moved := keptIn[int(v.Aux)]
		if v.Op != ir.OpRestore || !k.hasVectors(v) || b == entry || nest.Of(b) != nil || moved && keeper != int(b.ID) {
			return false
		}
		v.Block, b.Values = b, lists.Insert(b.Values, len(b.Phis()), v)
		return true
	})
}

// delayRestores moves each restore of b to its first use, or else to the end.
func delayRestores(b *ir.Block) {
	if !lists.Any(b.Values, func(v *ir.Value) bool { return v.Op == ir.OpRestore }) {
		return
	}
	var values, delayed []*ir.Value
	for _, v := range b.Values {
		switch v.Op {
		case ir.OpRestore:
			lists.Push(&delayed, v)
			continue
		case ir.OpKeep: // it may overwrite a slot that is yet to be restored
			lists.PushAll(&values, delayed...)
			delayed = nil
		}
		for _, x := range v.Args {
			if i := slices.Index(delayed, x); i >= 0 {
				lists.Push(&values, x)
				delayed = slices.Delete(delayed, i, i+1)
			}
		}
		lists.Push(&values, v)
	}
	lists.PushAll(&values, delayed...)
	b.Values = values
}
