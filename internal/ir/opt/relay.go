package opt

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Lanes that jump ahead wait at their targets, and each block that they pass over must know
// of all those. So no more than mostPending are allowed, and a relay serves relayTargets.
var mostPending, relayTargets = 96, 8

// relay bounds the joins that jumps may be on their way to at once. Where they are too many,
// a jump goes to the next of a chain of relays, which each serve the few joins that follow them.
//
//	if (a) goto x;  if (b) goto y;  ...        if (a) { to = X; goto r; }  if (b) { to = Y; goto r; }  ...
//	x: f();                               =>   r: if (to != X) goto s;  f();  to = Y;
//	y: g();                                    s: g();
func relay(f *ir.Func, _ *Config) bool {
	if len(f.Blocks) <= mostPending {
		return false
	}
	nest := f.Loops()
	chains := crowdedJoins(nest)
	if len(chains) == 0 {
		return false
	}
	r := newRouter(f)
	for _, joins := range chains {
		r.relay(nest, joins)
	}
	f.Finish()
	return true
}

// crowdedJoins returns runs of joins, each in one loop and in order, of which too many may be pending at once.
func crowdedJoins(nest *ir.Nest) (chains [][]*ir.Block) {
	// A join is pending from the first block that leads to it.
	opens, pending := make([]int, len(nest.Order)), make([]bool, len(nest.Order))
	for i, b := range nest.Order {
		first := i
		for _, p := range b.Preds {
			first = min(first, nest.Place(p))
		}
		l := nest.Of(b)
		isHeader := l != nil && l.Header == b
		if len(b.Preds) > 1 && !isHeader {
			opens[first]++
			pending[i] = true
		}
	}
	// From where they are too many, all are taken until few are left.
	runs := map[*ir.Loop]int{} // 1 + an index in chains
	count := 0
	for i, b := range nest.Order {
		if l := nest.Of(b); pending[i] {
			if runs[l] == 0 && count > mostPending {
				chains = append(chains, nil)
				runs[l] = len(chains)
			}
			count--
			if n := runs[l]; n != 0 && count >= relayTargets {
				lists.Push(&chains[n-1], b)
			} else {
				delete(runs, l)
			}
		}
		count += opens[i]
	}
	// Joins that nest, as those of ifs within ifs, are reached one at a time.
	return lists.DeleteFunc(chains, func(joins []*ir.Block) bool { return len(joins) <= relayTargets })
}

// relay puts a relay before every few of the joins, and leads the edges that pass over one through it.
func (r *router) relay(nest *ir.Nest, joins []*ir.Block) {
	f, route := r.b.Func, r.newRoute(joins)
	var relays []*ir.Block
	var places []int // of the join that each comes before
	for i, join := range joins {
		if i%relayTargets == 0 {
			lists.Push(&relays, f.NewBlock())
			lists.Push(&places, nest.Place(join))
		}
		for _, p := range lists.Clone(join.Preds) {
			if next, _ := slices.BinarySearch(places, nest.Place(p)+1); next < len(relays) {
				route.divert(p, i, relays[next])
			}
		}
	}
	for i, relay := range relays {
		first, end := i*relayTargets, min((i+1)*relayTargets, len(joins))
		r.b.Block = relay
		if end < len(joins) {
			here := f.NewBlock()
			r.b.Branch(r.b.Imm(ir.OpLtS, r.b.Get(route.label), int64(end)), here, relays[i+1])
			r.b.Block = here
		}
		route.dispatch(first, end)
	}
}
