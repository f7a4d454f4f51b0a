package turns

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// A wait is a loop that may not end until another item writes what it reads.
type wait struct {
	*ir.Loop
	k       *kernel
	decides map[*ir.Value]bool // the values on which the end of the loop depends
	reads   []*ir.Value        // those of them that watch another item's writes
	lock    bool               // one of them is an atomic update: the items compete

	// followed has the ends of the ways whose conditions are marked, which many phis may
	// share. For the exits of a loop, the second is nil.
	followed map[[2]*ir.Block]bool
	regions  map[*ir.Value]bool // those whose writes are marked
}

// waits finds the loops that wait. When in doubt a loop counts, which costs only time.
func (k *kernel) waits() (waits []*wait) {
	reads := k.watchers()
	for _, l := range k.nest.Loops {
		w := &wait{Loop: l, k: k, decides: map[*ir.Value]bool{}, reads: reads[l]}
		if len(w.reads) == 0 || w.endsAlone() {
			continue
		}
		w.followed, w.regions = map[[2]*ir.Block]bool{}, map[*ir.Value]bool{}
		w.followExits(l)
		w.reads = lists.DeleteFunc(w.reads, func(v *ir.Value) bool { return !w.decides[v] })
		if len(w.reads) > 0 {
			waits = append(waits, w)
		}
	}
	return waits
}

// watchers returns, for each loop, its volatile reads of what the kernel may write.
func (k *kernel) watchers() map[*ir.Loop][]*ir.Value {
	reads, written := map[*ir.Loop][]*ir.Value{}, map[*ir.Value]bool{} // the latter by region
	for _, v := range k.shared {
		l := k.nest.Of(v.Block)
		if l == nil || v.Op == ir.OpStore || v.Flags&ir.Volatile == 0 {
			continue
		}
		region := v.Args[0]
		if _, known := written[region]; !known {
			written[region] = len(k.signals(v)) > 0
		}
		for ; l != nil && written[region]; l = l.Parent {
			reads[l] = append(reads[l], v)
		}
	}
	return reads
}

// signals returns the writes that may change what read sees. If there is none by
// that name, the launch may give the same buffer for another parameter.
func (k *kernel) signals(read *ir.Value) []*ir.Value {
	var named, others []*ir.Value
	for _, v := range k.shared {
		switch {
		case v.Op == ir.OpLoad:
		case k.memory.MayAlias(v.Args[0], read.Args[0]):
			lists.Push(&named, v)
		case v.Flags&ir.Volatile != 0 && k.f.InSpace(v, lang.Global) && k.f.InSpace(read, lang.Global):
			lists.Push(&others, v)
		}
	}
	if named == nil {
		named = others
	}
	if k.callsReach(read) {
		lists.PushAll(&named, k.calls...)
	}
	return named
}

// callsReach reports whether a callee may access the same region as v.
func (k *kernel) callsReach(v *ir.Value) bool {
	return v.Op == ir.OpCall || !v.Args[0].IsConst() || k.memory.Escapes(int(v.Args[0].Aux))
}

//go:noinline
func (w *wait) has(v *ir.Value) bool { return w.k.nest.Contains(w.Loop, v.Block) }

// always reports whether each iteration of the loop passes b.
//
//go:noinline
func (w *wait) always(b *ir.Block) bool { return w.k.nest.Dominates(b, w.Latch()) }

// isNew notes a way as followed, and reports whether it was not before.
func (w *wait) isNew(from, to *ir.Block) bool {
	way := [2]*ir.Block{from, to}
	known := w.followed[way]
	w.followed[way] = true
	return !known
}

// followExits marks what decides when l, the loop or one within it, ends.
func (w *wait) followExits(l *ir.Loop) {
	if !w.isNew(l.Header, nil) {
		return
	}
	for _, b := range l.Blocks {
		if !w.k.nest.Exits(l, b) {
			continue
		}
		w.follow(b.Cond)
		if !w.k.nest.Dominates(b, l.Latch()) {
			w.followBranches(l.Header, b)
		}
	}
}

// followBranches marks the conditions on the ways to b from top, which dominates it.
func (w *wait) followBranches(top, b *ir.Block) {
	w.follow(top.Cond)
	for work := []*ir.Block{b}; len(work) > 0; {
		x := lists.Pop(&work)
		if !w.isNew(top, x) {
			continue
		}
		for _, p := range x.Preds {
			if p != top {
				w.follow(p.Cond)
				lists.Push(&work, p)
			}
		}
	}
}

// follow marks v, which may be nil, and all that it depends on: by arguments, by
// control flow and through memory.
func (w *wait) follow(v *ir.Value) {
	if v == nil || w.decides[v] {
		return
	}
	w.decides[v] = true
	w.lock = w.lock || v.Op == ir.OpAtomic
	for _, x := range v.Args {
		w.follow(x)
	}
	if !w.has(v) {
		return
	}
	// What an inner loop leaves behind depends on when that ended.
	nest := w.k.nest
	inner := nest.Of(v.Block)
	if inner != w.Loop {
		w.followExits(inner)
	}
	switch {
	case v.Op == ir.OpPhi && v.Block != inner.Header:
		w.followBranches(nest.Parent(v.Block), v.Block)
	case (v.Op == ir.OpStore || v.Op == ir.OpCall) && !w.always(v.Block):
		w.followBranches(w.Header, v.Block)
	case v.Op == ir.OpResult:
		for _, x := range v.Block.Values {
			if x.Op == ir.OpCall {
				w.follow(x)
			}
		}
	}
	if v.Op == ir.OpLoad || v.Op == ir.OpCall {
		var region *ir.Value // nil stands for what calls reach
		if v.Op == ir.OpLoad {
			region = v.Args[0]
		}
		if w.regions[region] {
			return
		}
		w.regions[region] = true
		for _, store := range w.writesTo(v) {
			w.follow(store)
		}
	}
}

// writesTo returns the loop's writes and calls that may reach what the access or call v does.
func (w *wait) writesTo(v *ir.Value) (writes []*ir.Value) {
	for _, b := range w.Blocks {
		for _, x := range b.Values {
			mayWrite := x.Op == ir.OpCall || x.Op.IsAccess() && x.Op != ir.OpLoad
			if mayWrite && w.k.mayMeet(x, v) {
				lists.Push(&writes, x)
			}
		}
	}
	return writes
}

// mayMeet reports whether two accesses or calls may reach the same region.
func (k *kernel) mayMeet(v, w *ir.Value) bool {
	if v.Op == ir.OpCall || w.Op == ir.OpCall {
		return k.callsReach(v) && k.callsReach(w)
	}
	return k.memory.MayAlias(v.Args[0], w.Args[0])
}

// endsAlone reports whether the loop is lock-free: each iteration has a way out
// that an item is sure to take if no other item runs.
func (w *wait) endsAlone() bool {
	for _, b := range w.Blocks {
		if !w.k.nest.Exits(w.Loop, b) || !w.always(b) || !b.Cond.Op.IsCompare() {
			continue
		}
		x, y := b.Cond.Args[0], b.Cond.Args[1]
		staysIfTrue := w.k.nest.Contains(w.Loop, b.Succs[0])
		switch b.Cond.Op {
		case ir.OpEq, ir.OpFEq, ir.OpNe, ir.OpFNe:
			unequal := b.Cond.Op == ir.OpNe || b.Cond.Op == ir.OpFNe
			if unequal == staysIfTrue && (w.retries(x, y, b.Cond) || w.retries(y, x, b.Cond)) {
				return true
			}
		case ir.OpLtS, ir.OpLeS, ir.OpLtU, ir.OpLeU:
			if !staysIfTrue {
				x, y = y, x
			}
			if w.rises(x) && !w.has(y) {
				return true
			}
		}
	}
	return false
}

// bits looks through the operations that keep a value's meaning for endsAlone.
//
//go:noinline
func bits(v *ir.Value) *ir.Value {
	for v.Op == ir.OpBitcast || v.Op.Is(ir.Extension) {
		v = v.Args[0]
	}
	return v
}

// retries reports whether found is a compare-and-swap at a fixed place that
// expects what was last seen there, as in an atomic sum of floats. It then fails
// only because another item has succeeded.
func (w *wait) retries(found, expected, test *ir.Value) bool {
	swap, expected := bits(found), bits(expected)
	if swap.Op != ir.OpAtomic || swap.AtomicOp() != ir.AtomicCmpXchg || bits(swap.Args[3]) != expected {
		return false
	}
	seen := w.previous(expected)
	if seen.Op == ir.OpSelect && seen.Args[0] == test { // C11's form keeps what it expected if it succeeds
		onFailure := seen.Args[2]
		if test.Op == ir.OpNe {
			onFailure = seen.Args[1]
		}
		seen = bits(onFailure)
	}
	addsNothing := seen.Op == ir.OpAtomic && seen.AtomicOp() == ir.AtomicAdd && seen.Args[2].Is(0)
	isRead := seen == swap || (seen.Op == ir.OpLoad || addsNothing) && samePlace(seen, swap)
	return isRead && w.has(seen) && w.stays(swap)
}

// rises reports whether v takes numbers from a counter that the loop only raises,
// as for a queue of work.
func (w *wait) rises(v *ir.Value) bool {
	v = w.previous(v)
	adds := v.Op == ir.OpAtomic && v.AtomicOp() == ir.AtomicAdd && v.Args[2].IsConst() && v.Args[2].Int() > 0
	return adds && w.has(v) && w.stays(v) && len(w.writesTo(v)) == 1
}

// previous returns v or, if the loop carries it, what the iteration before computed for it.
func (w *wait) previous(v *ir.Value) *ir.Value {
	v = bits(v)
	if v.Op == ir.OpPhi && v.Block == w.Header {
		return bits(v.Args[1])
	}
	return v
}

// stays reports whether the access v has the same address in every iteration.
func (w *wait) stays(v *ir.Value) bool { return !w.has(v.Args[0]) && !w.has(v.Args[1]) }
