package opt

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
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
	r := newRouter(f)
	for work := [][]*ir.Block{lists.Clone(f.Blocks)}; len(work) > 0; work = work[1:] {
		for _, cycle := range components(work[0]) {
			inside := map[*ir.Block]bool{}
			for _, b := range cycle {
				inside[b] = true
			}
			entries := lists.DeleteFunc(lists.Clone(cycle), func(b *ir.Block) bool {
				return !lists.Any(b.Preds, func(p *ir.Block) bool { return !inside[p] })
			})
			// With the edges to its entries cut, what is left of the cycle has the nested ones.
			if len(entries) > 1 {
				r.throughHub(entries)
			} else {
				cycle = lists.DeleteFunc(cycle, func(b *ir.Block) bool { return b == entries[0] })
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

// throughHub sends every edge to one of the entries through a new block.
func (r *router) throughHub(entries []*ir.Block) {
	hub, route := r.b.Func.NewBlock(), r.newRoute(entries)
	for i, e := range entries {
		for _, p := range lists.Clone(e.Preds) {
			route.divert(p, i, hub)
		}
	}
	r.b.Block = hub
	route.dispatch(0, len(entries))
}
