package opt

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// A router sends the edges of a function by way of new blocks.
type router struct {
	b    *ir.Builder
	phis [][]ir.Var // by block ID
}

// newRouter demotes all of f.
func newRouter(f *ir.Func) *router {
	_, phis := f.DemoteAll()
	return &router{ir.NewBuilder(f), phis}
}

// A route takes edges to some targets through blocks that they share.
type route struct {
	*router
	targets  []*ir.Block
	label    ir.Var      // an index in targets
	carriers ir.Carriers // of that one's phis
}

func (r *router) newRoute(targets []*ir.Block) *route {
	route := &route{router: r, targets: targets, label: r.b.Func.NewVar(ir.I32)}
	for _, t := range targets {
		route.carriers.Reserve(r.b.Func, r.phis[t.ID])
	}
	return route
}

// divert makes the edge from b to target i go to another block.
func (r *route) divert(b *ir.Block, i int, via *ir.Block) {
	t := r.targets[i]
	r.b.Block = r.b.Func.SplitEdge(b, t)
	r.b.Set(r.label, r.b.Int(ir.I32, int64(i)))
	r.carriers.Pack(r.b, r.phis[t.ID])
	r.b.Block.Redirect(t, via)
}

// dispatch ends the block with a jump to the target that was meant, one of those from first up to end.
func (r *route) dispatch(first, end int) {
	here := r.b.Block
	var numbers []int
	var arms []*ir.Block
	for i, t := range r.targets[first:end] {
		r.b.Block = r.b.Func.NewBlock()
		lists.Push(&numbers, first+i)
		lists.Push(&arms, r.b.Block)
		r.carriers.Unpack(r.b, r.phis[t.ID])
		r.b.Jump(t)
	}
	r.b.Block = here
	r.b.Switch(r.b.Get(r.label), numbers, func(n int) *ir.Block { return arms[n-first] })
}
