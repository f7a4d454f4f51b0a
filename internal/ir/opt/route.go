package opt

import "github.com/cleat-go/cleat/internal/ir"

// A router sends the edges of a function by way of new blocks.
type router struct {
	*ir.Builder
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
	route := &route{router: r, targets: targets, label: r.Func.NewVar(ir.I32)}
	for _, t := range targets {
		route.carriers.Reserve(r.Func, r.phis[t.ID])
	}
	return route
}

// divert makes the edge from b to target i go to another block.
func (r *route) divert(b *ir.Block, i int, via *ir.Block) {
	t := r.targets[i]
	r.Block = r.Func.SplitEdge(b, t)
	r.Set(r.label, r.Int(ir.I32, int64(i)))
	r.carriers.Pack(r.Builder, r.phis[t.ID])
	r.Block.Redirect(t, via)
}

// dispatch ends the block with a jump to the target that was meant, one of those from first up to end.
func (r *route) dispatch(first, end int) {
	here := r.Block
	var numbers []int
	var arms []*ir.Block
	for i, t := range r.targets[first:end] {
		r.Block = r.Func.NewBlock()
		numbers, arms = append(numbers, first+i), append(arms, r.Block)
		r.carriers.Unpack(r.Builder, r.phis[t.ID])
		r.Jump(t)
	}
	r.Block = here
	r.Switch(r.Get(r.label), numbers, func(n int) *ir.Block { return arms[n-first] })
}
