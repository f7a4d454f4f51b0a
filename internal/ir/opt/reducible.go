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
	f.Demote(func(*ir.Block) bool { return true })
	for work := [][]*ir.Block{slices.Clone(f.Blocks)}; len(work) > 0; work = work[1:] {
		for _, cycle := range components(work[0]) {
			entries := slices.DeleteFunc(slices.Clone(cycle), func(b *ir.Block) bool {
				return !slices.ContainsFunc(b.Preds, func(p *ir.Block) bool { return !slices.Contains(cycle, p) })
			})
			// With the edges to its entries cut, what is left of the cycle has the nested ones.
			if len(entries) > 1 {
				dispatch(f, entries)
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
	for _, b := range slices.Backward(finished) {
		if set := walk(b, false, nil); len(set) > 1 {
			sets = append(sets, set)
		}
	}
	return sets
}

// dispatch sends every edge to one of the entries through a new block.
func dispatch(f *ir.Func, entries []*ir.Block) {
	b := ir.NewBuilder(f)
	label, hub := f.NewVar(ir.I32), f.NewBlock()
	for i, e := range entries {
		for _, p := range slices.Clone(e.Preds) {
			b.Block = f.SplitEdge(p, e)
			b.Set(label, b.Int(ir.I32, int64(i)))
			b.Block.Redirect(e, hub)
		}
	}
	b.Block = hub
	for i, e := range entries[:len(entries)-1] {
		next := f.NewBlock()
		b.Branch(b.Imm(ir.OpEq, b.Get(label), int64(i)), e, next)
		b.Block = next
	}
	b.Jump(entries[len(entries)-1])
}
