package opt

import (
	"math"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// ranges finds what is true of integers at one place, given the branches and the
// checks on the way there. It is dearer than [Facts], which it keeps up to date as
// it walks down the dominator tree.
//
//	if (i < n) a[i];   =>   within the if, i is below the most that n can be
type ranges struct {
	Facts
	nest     *ir.Nest
	assumed  map[*ir.Value]Interval // for the phis of loops' headers
	incoming map[*ir.Value]Interval // what has come to each phi in this walk
	below    map[[2]*ir.Value]int   // how often the first is known to be less, as signed
	undo     []func()
	final    bool // what is assumed has borne itself out
}

// The ends to which the range of a loop's phi is widened, in turn.
var (
	floors   = [...]int64{0, -1 << 30, math.MinInt32, -1 << 60, math.MinInt64}
	ceilings = [...]int64{0, 1 << 30, math.MaxInt32, 1 << 60, math.MaxInt64}
)

// walkRanges calls visit for each value of f, with what is known there. It adds
// empty blocks, so that what a branch tells has a block to hold in.
func walkRanges(f *ir.Func, visit func(*ranges, *ir.Value)) {
	const maxRounds = 10
	for _, b := range f.Blocks {
		for _, s := range b.Succs {
			if b.Cond != nil && len(s.Preds) > 1 {
				f.SplitEdge(b, s)
			}
		}
	}
	k := &ranges{nest: f.NormalLoops(), assumed: map[*ir.Value]Interval{}, below: map[[2]*ir.Value]int{}}
	k.places = make([]int32, f.NumValues())
	// Hope that loops change nothing, and widen the hope until it bears itself out.
	for round, widened := 0, len(k.nest.Loops) > 0; widened; round++ {
		k.walk(func(*ranges, *ir.Value) {})
		widened = false
		for phi, r := range k.assumed {
			in, whole := k.incoming[phi], Whole(phi.Type)
			for i := 0; in.Lo < r.Lo; i++ {
				r.Lo = min(r.Lo, max(floors[i], whole.Lo))
			}
			for i := 0; in.Hi > r.Hi; i++ {
				r.Hi = max(r.Hi, min(ceilings[i], whole.Hi))
			}
			if round == maxRounds {
				r = whole
			}
			widened, k.assumed[phi] = widened || r != k.assumed[phi], r
		}
	}
	k.assumed, k.final = k.incoming, true // which is true too, and often tighter
	k.walk(visit)
}

func (k *ranges) walk(visit func(*ranges, *ir.Value)) {
	type scope struct {
		block *ir.Block
		mark  int
	}
	var scopes []scope
	k.incoming = map[*ir.Value]Interval{}
	for _, b := range k.nest.DomTree.Order {
		for len(scopes) > 0 && !k.nest.Dominates(scopes[len(scopes)-1].block, b) {
			k.forget(lists.Pop(&scopes).mark)
		}
		scopes = append(scopes, scope{b, len(k.undo)})
		if len(b.Preds) == 1 && b.Preds[0].Cond != nil {
			k.assume(b.Preds[0].Cond, b.Preds[0].Succs[0] == b, 4)
		}
		for _, v := range b.Values {
			if v.Type.IsInt() {
				k.define(v)
			}
			visit(k, v)
			// A check that may be left to an access has not yet been made.
			if isCheck(v) && lengthChecked(v) == nil {
				k.assume(v.Last(), true, 4)
			}
		}
		for _, s := range b.Succs {
			for _, phi := range s.Phis() {
				r := k.at(phi.Args[s.PredIndex(b)])
				if earlier, ok := k.incoming[phi]; ok {
					r = r.union(earlier)
				}
				k.incoming[phi] = r
			}
		}
	}
	k.forget(0)
}

func (k *ranges) forget(mark int) {
	for len(k.undo) > mark {
		lists.Pop(&k.undo)()
	}
}

// define finds the range of v where it is computed.
func (k *ranges) define(v *ir.Value) {
	r, ok := k.incoming[v], true
	switch {
	case k.startsLoop(v):
		r = k.carried(v, r)
	case v.Op == ir.OpPhi:
	case v.Op == ir.OpSelect:
		r = k.given(v.Args[0], true, v.Args[1]).union(k.given(v.Args[0], false, v.Args[2]))
	default:
		for _, x := range v.Args {
			k.at(x)
		}
		r, ok = k.interval(v)
	}
	ok = ok && r.Within(Whole(v.Type))
	if !ok {
		r = Whole(v.Type)
	}
	*k.entry(v) = fact{Interval: r, exact: ok}
}

// carried returns the range of the phi of a loop's header, which starts in the given one.
func (k *ranges) carried(phi *ir.Value, start Interval) Interval {
	l := k.nest.Of(phi.Block)
	if end := l.Latch().Preds[0]; len(l.Latch().Preds) == 1 && end.Cond != nil && end.Succs[0] == l.Latch() {
		k.induce(l, phi, end.Cond, 4)
	}
	r, ok := k.assumed[phi]
	if !ok {
		r, k.assumed[phi] = start, start
	}
	if k.final && !r.Within(Int32) && start.Within(Int32) {
		if s, ok := k.total(phi); ok {
			return Interval{start.Lo + s.Lo, start.Hi + s.Hi}
		}
	}
	return r
}

// induce notes that phi is below a bound in each iteration of l, if it is in the
// first, and c, on which the loop goes on, says so of the next.
func (k *ranges) induce(l *ir.Loop, phi, c *ir.Value, depth int) {
	switch {
	case c.Op == ir.OpAnd && depth > 0:
		k.induce(l, phi, c.Args[0], depth-1)
		k.induce(l, phi, c.Args[1], depth-1)
	case c.Op == ir.OpLtS && c.Args[0] == phi.Args[1]:
		if bound := c.Args[1]; !k.nest.Contains(l, bound.Block) && k.less(phi.Args[0], bound) {
			k.order(phi, bound)
		}
	}
}

// given returns the range of x if the Bool c is as wanted.
func (k *ranges) given(c *ir.Value, want bool, x *ir.Value) Interval {
	defer k.forget(len(k.undo))
	k.assume(c, want, 2)
	return k.at(x)
}

// at returns the range of v here. If v is a slight change of another value, it learns
// from what has been found of that since.
func (k *ranges) at(v *ir.Value) Interval {
	if v.Type.IsInt() && (v.Op.Is(ir.Extension) || v.HasImm(ir.OpAdd) || v.HasImm(ir.OpShl)) {
		if r, ok := k.interval(v); ok && r.Within(Whole(v.Type)) {
			k.confine(v, r)
		}
	}
	return k.Range(v)
}

// confine notes that v is in r. A contradiction tells nothing, as it is never reached.
func (k *ranges) confine(v *ir.Value, r Interval) {
	old := k.Range(v)
	r = Interval{max(r.Lo, old.Lo), min(r.Hi, old.Hi)}
	if r == old || r.Lo > r.Hi {
		return
	}
	k.entry(v).Interval = r
	k.undo = append(k.undo, func() { k.entry(v).Interval = old })
	switch {
	case v.Op == ir.OpSExt, v.Op == ir.OpZExt && k.Range(v.Args[0]).Lo >= 0:
		k.confine(v.Args[0], r)
	case v.HasImm(ir.OpAdd) && r.Within(roomy) && k.Range(v.Args[1]).Within(roomy):
		// Sums wrap, so no other argument can give these results.
		if n := v.Args[1].Int(); (Interval{r.Lo - n, r.Hi - n}).Within(Whole(v.Type)) {
			k.confine(v.Args[0], Interval{r.Lo - n, r.Hi - n})
		}
	}
}

// assume notes that the Bool c is as wanted.
func (k *ranges) assume(c *ir.Value, want bool, depth int) {
	switch op := c.Op; {
	case depth > 0 && (op == ir.OpAnd && want || op == ir.OpOr && !want):
		k.assume(c.Args[0], want, depth-1)
		k.assume(c.Args[1], want, depth-1)
	case depth > 0 && c.IsNot():
		k.assume(c.Args[0], !want, depth-1)
	case op.Is(ir.Equality) && c.Args[0].Type.IsInt():
		x, r, s := c.Args[0], k.at(c.Args[0]), k.at(c.Args[1])
		switch equal := (op == ir.OpEq) == want; {
		case equal:
			k.confine(x, s)
		case s == Interval{r.Lo, r.Lo} && r.Lo < r.Hi:
			k.confine(x, Interval{r.Lo + 1, r.Hi})
		}
	case op.Is(ir.Order):
		x, y, gap := c.Args[0], c.Args[1], int64(0)
		if !want {
			x, y = y, x
		}
		if op.Strict() == want {
			gap = 1
		}
		r, s := k.at(x), k.at(y)
		if op.Is(ir.Natural) { // below a number that is not negative, it is as for signed ones
			if s.Lo < 0 {
				return
			}
			r.Lo = max(r.Lo, 0)
		}
		k.confine(x, Interval{r.Lo, max(s.Hi, math.MinInt64+1) - gap})
		k.confine(y, Interval{min(r.Lo, math.MaxInt64-1) + gap, s.Hi})
		if gap > 0 {
			k.order(x, y)
		}
	}
}

// pairOf looks through the extensions that keep a number's value.
func (k *ranges) pairOf(x, y *ir.Value) [2]*ir.Value {
	pair := [...]*ir.Value{x, y}
	for i, v := range pair {
		if v.Op == ir.OpSExt || v.Op == ir.OpZExt && k.Range(v.Args[0]).Lo >= 0 {
			pair[i] = v.Args[0]
		}
	}
	return pair
}

// order notes that x is less than y.
func (k *ranges) order(x, y *ir.Value) {
	pair := k.pairOf(x, y)
	k.below[pair]++
	k.undo = append(k.undo, func() { k.below[pair]-- })
}

func (k *ranges) less(x, y *ir.Value) bool {
	return k.at(x).Hi < k.at(y).Lo || k.below[k.pairOf(x, y)] > 0 || k.lead(x, y) > 0
}

// lead returns the least that y is above x, if it is x plus something. Else it is negative.
func (k *ranges) lead(x, y *ir.Value) int64 {
	if i := slices.Index(y.Args, x); i >= 0 && y.Op == ir.OpAdd && k.of(y).exact {
		return k.at(y.Args[1-i]).Lo
	}
	return -1
}

// sure reports whether the Bool c is as wanted whenever this place is reached.
func (k *ranges) sure(c *ir.Value, want bool, depth int) bool {
	switch op := c.Op; {
	case c.IsConst():
		return c.Is(1) == want
	case depth > 0 && (op == ir.OpAnd || op == ir.OpOr):
		x, y := k.sure(c.Args[0], want, depth-1), k.sure(c.Args[1], want, depth-1)
		if (op == ir.OpAnd) == want {
			return x && y
		}
		return x || y
	case !op.Is(ir.IntTest) || !c.Args[0].Type.IsInt():
		return false
	}
	x, y := c.Args[0], c.Args[1]
	if c.Op.Is(ir.Equality) {
		return (c.Op == ir.OpNe) == want && (k.less(x, y) || k.less(y, x))
	}
	if !want {
		x, y = y, x
	}
	asSigned := !c.Op.Is(ir.Natural) || k.at(x).Lo >= 0
	mayEqual := c.Op.Strict() != want
	return asSigned && (k.less(x, y) || mayEqual && (k.at(x).Hi <= k.at(y).Lo || k.lead(x, y) == 0))
}
