package opt

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Go has no ?:, and its && and || arrive as variables. These two passes give such code
// the shape that it has in C.

// isJoin reports whether several ways meet in b, which starts no loop. The function is pruned.
func isJoin(b *ir.Block) bool {
	return len(b.Preds) > 1 && !lists.Any(b.Preds, func(p *ir.Block) bool { return p.ID >= b.ID })
}

// thread lets a way into a join pass by its branch, if that way has decided it.
//
//	t = 0; if (c) t = a[i] > 0; if (t) f();   =>   if (c) if (a[i] > 0) f();
func thread(f *ir.Func, _ *Config) bool {
	const mostValues = 12
	if f.SubGroup != 0 { // a way that is sure to leave a loop would no longer be in it
		return false
	}
	f.Prune()
	ways := map[*ir.Block][]*ir.Block{}
	for _, b := range f.Blocks {
		if b.Cond == nil || !isJoin(b) || len(b.Values) > mostValues {
			continue
		}
		phi := b.Cond
		if phi.Op.Is(ir.Equality) && phi.Args[1].IsConst() {
			phi = phi.Args[0]
		}
		acts := lists.Any(b.Values[len(b.Phis()):], func(v *ir.Value) bool { return !v.Op.Pure() })
		if phi.Op != ir.OpPhi || phi.Block != b || acts {
			continue
		}
		for i, p := range b.Preds {
			if x := phi.Args[i]; x.Op == ir.OpSelect && x.Args[0] == p.Cond {
				phi.Args[i] = x.Args[1+slices.Index(p.Succs, b)]
			}
			if phi.Args[i].IsConst() && ways[p] == nil {
				ways[b] = append(ways[b], p)
			}
		}
	}
	if len(ways) == 0 {
		return false
	}
	// Each such way gets a copy of the join, in which folding finds the branch decided.
	f.Demote(func(b *ir.Block) bool { return ways[b] != nil })
	scratch := make([]*ir.Value, f.NumValues())
	for _, b := range lists.Clone(f.Blocks) {
		for _, p := range ways[b] {
			own := f.CopyBlock(b, scratch)
			p.Redirect(b, own)
			own.Link(b.Succs[0])
			own.Link(b.Succs[1])
		}
	}
	f.Finish()
	return true
}

// sinkStores makes one store of those with which all ways into a join end, if they are to
// one place. Lanes then need no mask for it.
//
//	if (c) a[i] = x; else a[i] = y;   =>   if (c) t = x; else t = y; a[i] = t;
func sinkStores(f *ir.Func, _ *Config) (changed bool) {
	f.Prune()
	for _, b := range f.Blocks {
		for isJoin(b) && sinkStore(f, b) {
			changed = true
		}
	}
	return changed
}

func sinkStore(f *ir.Func, join *ir.Block) bool {
	var stores []*ir.Value
	for _, p := range join.Preds {
		last := len(p.Values) - 1
		for last >= 0 && (p.Values[last].Op.Pure() || isCheck(p.Values[last])) {
			last--
		}
		if last < 0 || len(p.Succs) > 1 || p.Values[last].Op != ir.OpStore || Orders(p.Values[last]) {
			return false
		}
		lists.Push(&stores, p.Values[last])
		v, w := stores[0], p.Values[last]
		samePlace := v.Aux == w.Aux && v.Args[0] == w.Args[0] && alike(v.Args[1], w.Args[1], 8)
		// A way that loads keeps its mask, which only a narrow store cannot use.
		pays := w.Cell() < ir.B32 || !lists.Any(p.Values, func(x *ir.Value) bool { return x.Op == ir.OpLoad })
		if !samePlace || !pays || v.Moved() != w.Moved() {
			return false
		}
	}
	phi, first := f.Place(join, ir.OpPhi, stores[0].Moved(), 0), stores[0]
	for _, v := range stores {
		lists.Push(&phi.Args, v.Args[2])
		first.Flags = first.Flags & v.Flags
		first.MergeSpan(v)
		v.Block.Values = lists.DeleteFunc(v.Block.Values, func(w *ir.Value) bool { return w == v })
	}
	// What the ways do not share of the offset is computed again.
	added := []*ir.Value{phi}
	var again func(users []*ir.Value, arg int) *ir.Value
	again = func(users []*ir.Value, arg int) *ir.Value {
		x, all := users[0].Args[arg], make([]*ir.Value, len(users))
		for i, user := range users {
			all[i] = user.Args[arg]
		}
		if !lists.Any(all, func(y *ir.Value) bool { return y != x }) {
			return x
		}
		w := f.Place(join, x.Op, x.Type, x.Aux)
		for i := range x.Args {
			lists.Push(&w.Args, again(all, i))
		}
		lists.Push(&added, w)
		return w
	}
	first.Args[1] = again(stores, 1)
	first.Args[2], first.Block = phi, join
	join.Values = lists.Insert(join.Values, len(join.Phis()), append(added, first)...)
	return true
}

// alike reports whether x and y are computed in the same way from the same values.
func alike(x, y *ir.Value, depth int) bool {
	same := x.Op == y.Op && x.Type == y.Type && x.Aux == y.Aux && x.Op.Pure() && depth > 0
	return x == y || same && slices.EqualFunc(x.Args, y.Args, func(x, y *ir.Value) bool { return alike(x, y, depth-1) })
}
