package opt

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
)

// makeReducible gives each cycle with several entries a single one: a block
// that goes on to whichever of them a variable names.
//
//	if (c) goto y;           to = c ? Y : X;
//	x: f();             =>   hub: if (to == X) { f(); to = Y; goto hub; }
//	y: if (g()) goto x;      if (g()) { to = X; goto hub; }
func makeReducible(f *ir.Func, _ *Config) bool {
	dom := f.Dominators()
	reducible := true
	for _, b := range f.Blocks {
		for _, s := range b.Succs {
			reducible = reducible && (s.ID > b.ID || dom.Dominates(s, b))
		}
	}
	if reducible {
		return false
	}
	d := dispatcher{Builder: ir.NewBuilder(f), phis: map[*ir.Block][]*ir.Value{}}
	for _, b := range f.Blocks {
		d.phis[b] = slices.Clone(b.Phis())
	}
	f.Demote(func(*ir.Block) bool { return true })
	for work := [][]*ir.Block{slices.Clone(f.Blocks)}; len(work) > 0; work = work[1:] {
		for _, cycle := range components(work[0]) {
			inside := map[*ir.Block]bool{}
			for _, b := range cycle {
				inside[b] = true
			}
			entries := slices.DeleteFunc(slices.Clone(cycle), func(b *ir.Block) bool {
				return !slices.ContainsFunc(b.Preds, func(p *ir.Block) bool { return !inside[p] })
			})
			// With the edges to its entries cut, what is left of the cycle has the nested ones.
			if len(entries) > 1 {
				d.dispatch(entries)
			} else {
				cycle = slices.DeleteFunc(cycle, func(b *ir.Block) bool { return b == entries[0] })
			}
			work = append(work, cycle)
		}
	}
	f.Finish()
	return true
}

// components returns the strongly connected sets of two or more of the blocks.
// It is Kosaraju's method: a walk forwards, then walks backwards from the last to finish.
func components(blocks []*ir.Block) (sets [][]*ir.Block) {
	open := map[*ir.Block]bool{} // the blocks that the present walk has yet to visit
	var walk func(b *ir.Block, forward bool, out []*ir.Block) []*ir.Block
	walk = func(b *ir.Block, forward bool, out []*ir.Block) []*ir.Block {
		if !open[b] {
			return out
		}
		open[b] = false
		next := b.Preds
		if forward {
			next = b.Succs
		}
		for _, n := range next {
			out = walk(n, forward, out)
		}
		return append(out, b)
	}
	for _, b := range blocks {
		open[b] = true
	}
	var finished []*ir.Block
	for _, b := range blocks {
		finished = walk(b, true, finished)
	}
	for _, b := range blocks {
		open[b] = true
	}
	for i := len(finished) - 1; i >= 0; i-- {
		b := finished[i]
		if set := walk(b, false, nil); len(set) > 1 {
			sets = append(sets, set)
		}
	}
	return sets
}

// A dispatcher adds hubs to a function that is demoted.
type dispatcher struct {
	*ir.Builder
	phis map[*ir.Block][]*ir.Value // which have become reads of variables
}

// dispatch sends every edge to one of the entries through a new block.
func (d dispatcher) dispatch(entries []*ir.Block) {
	f, numbers := d.Func, make([]int, len(entries))
	label, hub := f.NewVar(ir.I32), f.NewBlock()
	// With a variable each, the phis of many entries would all need a phi in the hub,
	// which has many edges too. But only those of one entry are wanted at a time.
	const few = 4
	carriers, arms := map[ir.Type][]ir.Var{}, make([]*ir.Block, len(entries))
	carry := func(e *ir.Block, move func(own, carrier ir.Var)) {
		if len(entries) <= few {
			return
		}
		taken := map[ir.Type]int{}
		for _, phi := range d.phis[e] {
			t := phi.Type
			if taken[t] == len(carriers[t]) {
				carriers[t] = append(carriers[t], f.NewVar(t))
			}
			move(ir.Var(phi.Aux), carriers[t][taken[t]])
			taken[t]++
		}
	}
	for i, e := range entries {
		for _, p := range slices.Clone(e.Preds) {
			d.Block = f.SplitEdge(p, e)
			d.Set(label, d.Int(ir.I32, int64(i)))
			carry(e, func(own, carrier ir.Var) { d.Set(carrier, d.Get(own)) })
			d.Block.Redirect(e, hub)
		}
		numbers[i], arms[i] = i, f.NewBlock()
		d.Block = arms[i]
		carry(e, func(own, carrier ir.Var) { d.Set(own, d.Get(carrier)) })
		d.Jump(e)
	}
	d.Block = hub
	d.Switch(d.Get(label), numbers, func(i int) *ir.Block { return arms[i] })
}
