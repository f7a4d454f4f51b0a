package phase

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// These two steps spare slots, which cost a store and a load for each item, and
// hide that an index is linear.

// rebaseCounters rewrites a counter that starts differently in each work-item
// but steps alike, as its start plus a counter that the group shares.
//
//	for (i = l; ...; i += n) use(i);   =>   for (j = 0; ...; j += n) use(l + j);
func rebaseCounters(f *ir.Func, a *shape.Analysis) {
	analysed := int32(f.NumValues())
	for _, l := range a.Loops {
		h, latch := l.Header, l.Latch()
		for _, phi := range lists.Clone(h.Phis()) {
			start, next := phi.Args[0].Resolve(), phi.Args[1].Resolve()
			counts := next.ID < analysed && next.Op == ir.OpAdd && slices.Contains(next.Args, phi)
			if !counts || a.Uniform(phi) {
				continue
			}
			step := next.Args[1-slices.Index(next.Args, phi)]
			alike := a.Uniform(step) && (step.Block == nil || !a.Staggered(step.Block, next.Block))
			if !alike {
				continue
			}
			steps := f.Place(h, ir.OpPhi, phi.Type, 0, f.Const(phi.Type, 0), nil)
			steps.Args[1] = f.Place(latch, ir.OpAdd, phi.Type, 0, steps, step)
			lists.Push(&latch.Values, steps.Args[1])
			sum := f.Place(h, ir.OpAdd, phi.Type, 0, start, steps)
			h.Values = lists.Insert(h.Values, len(h.Phis()), steps, sum)
			phi.ReplaceWith(sum)
		}
	}
	f.Sweep()
}

// Costs are in operations. A shared value is free, since it waits in a register.
const free, tooDear = 0, 25

// recompute repeats, in each block that uses it, an index that follows cheaply
// from ids and shared values.
//
//	i = 2 * l;  barrier;  t[i]   =>   barrier;  t[2 * l]
func recompute(f *ir.Func, a *shape.Analysis) {
	cost := make([]uint8, f.NumValues())
	for _, b := range a.Order {
		for _, v := range b.Values {
			n := uint8(tooDear)
			if v.Op.Pure() && !v.Type.IsFloat() {
				n = 1
				for _, x := range v.Args {
					n = min(n+cost[x.ID], tooDear)
				}
			}
			if n == tooDear && a.Uniform(v) {
				n = free
			}
			cost[v.ID] = n
		}
	}
	// Later blocks go first, while the originals still have their own arguments.
	for _, b := range slices.Backward(a.Order) {
		repeatIn(f, b, cost)
	}
	f.RemoveDead()
}

// repeatIn gives b its own copies of the cheap values that it uses.
func repeatIn(f *ir.Func, b *ir.Block, cost []uint8) {
	var values []*ir.Value
	copies := map[*ir.Value]*ir.Value{}
	var use func(v *ir.Value) *ir.Value
	use = func(v *ir.Value) *ir.Value {
		if v.Block == b || cost[v.ID] == free || cost[v.ID] == tooDear {
			return v
		}
		if copies[v] == nil {
			w := f.Place(b, v.Op, v.Type, v.Aux, v.Args...)
			for i, x := range v.Args {
				w.Args[i] = use(x)
			}
			copies[v] = w
			lists.Push(&values, w)
		}
		return copies[v]
	}
	b.RewriteUses(&values, use)
}
