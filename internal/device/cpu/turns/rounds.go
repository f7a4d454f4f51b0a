package turns

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// rounds makes a group run the code around its waits in rounds:
//
//	                            next = start
//	                      top:  if next is a place in the code, go there
//	before                      before
//	while (!ready) {}     wait: while (!ready) if (tired) { next = wait; vote; goto meet }
//	signal                      signal; next = after
//	                      meet: barrier; if anyone voted, goto top
//	after                       after
//
// The rounds take in all code from which an item can reach a wait, or a write
// that may end one, without a barrier. So an item that has left them holds up
// nobody, and the group goes on from there in step again.
type rounds struct {
	b           *ir.Builder
	top, meet   *ir.Block
	next, round ir.Var
	votes       int // a local region: the last even round with a vote, and the last odd one
	pulse       int
	// entries and exits are the places that next numbers, within the rounds and after them.
	entries, exits []place

	counters []counters             // by the depth of the loop that waits
	cargo    map[*ir.Block][]ir.Var // what the carriers take to a block; see mostWaits
	carriers ir.Carriers
}

// counters serve one wait after another.
type counters struct{ visits, spins, last ir.Var }

// In a kernel with more waits than this, what is live at one of them would cost too much at all
// the others, and goes by carriers. Those hide that a value is the same for the whole group.
const mostWaits = 4

type place struct {
	number int64
	block  *ir.Block
}

// rounds rewrites the kernel, and returns the region of its pulse and [Waiting.Stays].
func (k *kernel) rounds(waits []*wait, exchanges []*ir.Value) (pulse int, stays bool) {
	r := &rounds{b: ir.NewBuilder(k.f), next: k.f.NewVar(ir.I32), round: k.f.NewVar(ir.I32)}
	r.pulse = k.f.AddRegion(ir.Region{Name: "the pulse", Space: lang.Global, Origin: ir.Static, Size: launch.PulseSize})
	// The items of a loop that always passes a barrier take turns already.
	waits = lists.DeleteFunc(lists.Clone(waits), func(w *wait) bool {
		return lists.Any(w.Blocks, func(b *ir.Block) bool { return k.barriers[b] && w.always(b) })
	})
	if len(waits) == 0 {
		return r.pulse, false
	}
	k.inside = k.extent(waits)
	if k.partsSubGroups(waits) {
		for _, w := range waits {
			r.stay(w)
		}
		k.f.Finish()
		return r.pulse, true
	}
	r.votes = k.f.AddRegion(ir.Region{Name: "votes", Space: lang.Local, Origin: ir.Scratch, Size: 8})
	latches := make([]latch, len(waits))
	for i, w := range waits {
		latches[i] = r.watch(w, w.patience(exchanges))
	}
	k.liftInvariants()

	// With every value in a variable, edges can go anywhere.
	if len(waits) > mostWaits {
		r.cargo = k.demoteWithCargo()
	} else {
		k.f.Demote(func(*ir.Block) bool { return true })
	}
	r.b, r.top, r.meet = ir.NewBuilder(k.f), k.f.NewBlock(), k.f.NewBlock()
	for i, w := range waits {
		latches[i].resume = k.f.SplitEdge(w.Preheader(), w.Header)
		latches[i].cargo = r.cargo[w.Header]
		r.carriers.Reserve(k.f, latches[i].cargo)
		k.inside[latches[i].resume] = true
	}
	var crossings [][2]*ir.Block // the edges into the rounds and out of them
	for _, b := range k.f.Blocks {
		for _, s := range b.Succs {
			if k.inside[b] != k.inside[s] {
				lists.Push(&crossings, [2]*ir.Block{b, s})
				r.carriers.Reserve(k.f, r.cargo[s])
			}
		}
	}
	for _, edge := range crossings {
		if b, s := edge[0], edge[1]; k.inside[s] {
			r.detour(b, s, r.top, &r.entries)
		} else {
			r.detour(b, s, r.meet, &r.exits)
		}
	}
	for _, l := range latches {
		r.yield(l)
	}
	r.close()
	k.f.Finish()
	return r.pulse, false
}

// liftInvariants moves to the entry, which is outside the rounds, the values that
// follow from ids and arguments alone. The rounds would hide what is known of them.
func (k *kernel) liftInvariants() {
	entry := k.f.Blocks[0]
	isLater := func(x *ir.Value) bool { return x.Block != nil && x.Block != entry }
	for _, b := range k.nest.Order[1:] {
		b.Values = lists.DeleteFunc(b.Values, func(v *ir.Value) bool {
			if !k.inside[b] || !v.Op.Pure() || lists.Any(v.Args, isLater) {
				return false
			}
			v.Block = entry
			lists.Push(&entry.Values, v)
			return true
		})
	}
}

// demoteWithCargo demotes the kernel, and returns the variables that are live on entry to
// each block. It leaves out those that the entry sets, which need no phi.
func (k *kernel) demoteWithCargo() map[*ir.Block][]ir.Var {
	live, _ := k.f.Live()
	vars, phis := k.f.DemoteAll()
	cargo := map[*ir.Block][]ir.Var{}
	for _, b := range k.f.Blocks {
		own := phis[b.ID]
		for _, v := range live[b.ID] {
			if v.Block != k.f.Blocks[0] {
				own = append(own, vars[v])
			}
		}
		cargo[b] = own
	}
	return cargo
}

// extent returns the blocks of the rounds.
func (k *kernel) extent(waits []*wait) map[*ir.Block]bool {
	var ends []*ir.Block
	for _, w := range waits {
		lists.PushAll(&ends, w.Header, w.Latch())
		for _, read := range w.reads {
			w.signals(read)
		}
	}
	for _, writes := range k.signalled {
		for _, v := range writes {
			lists.Push(&ends, v.Block)
		}
	}
	return flood(ends, preds, func(b *ir.Block) bool { return !k.barriers[b] && b != k.f.Blocks[0] })
}

// signals returns the writes that the group may make, while w waits, to change what one of its
// reads sees. It records them in the kernel, since many waits may have the same.
func (w *wait) signals(read *ir.Value) []*ir.Value {
	k := w.k
	key := watched{k.stretch[w.Latch()], read.Args[0]}
	writes, known := k.signalled[key]
	if !known {
		writes = lists.DeleteFunc(k.signals(read), func(v *ir.Value) bool { return k.stretch[v.Block] != key.stretch })
		k.signalled[key] = writes
	}
	return writes
}

// patience returns after how many iterations an item gives up its turn. Lanes
// that are done with the loop go on only then, and are out of step until the
// rounds end.
func (w *wait) patience(exchanges []*ir.Value) int64 {
	k := w.k
	mayNeedStep := func(v *ir.Value) bool { return k.f.InSpace(v, lang.Local) && !w.has(v) }
	needsStep := lists.Any(exchanges, mayNeedStep)
	if needsStep {
		later := flood([]*ir.Block{w.Latch()}, succs, func(b *ir.Block) bool { return k.inside[b] })
		needsStep = lists.Any(exchanges, func(v *ir.Value) bool { return mayNeedStep(v) && later[v.Block] })
	}
	// Neither a lock that is given back within the loop, nor a look at the flags of
	// other groups, is likely to wait for a lane that stands at the exit.
	var needsLane bool
	if w.lock {
		needsLane = lists.Any(w.reads, func(read *ir.Value) bool {
			return lists.Any(w.signals(read), func(v *ir.Value) bool { return !w.has(v) })
		})
	} else {
		needsLane = lists.Any(w.reads, func(v *ir.Value) bool { return !k.f.InSpace(v, lang.Global) })
	}
	switch {
	case needsStep && !needsLane:
		return 1 << 28 // longer than the system keeps another group's thread waiting
	case w.lock && needsLane && k.f.InStep != 1:
		return 1
	}
	return 2 * warp // enough for a loop in which one lane of the warp wins each time
}

// latch is the end of an iteration of a wait.
type latch struct {
	block, resume *ir.Block
	cargo         []ir.Var
	tired         *ir.Value // the item has had enough
	digest        *ir.Value // of its state; one that stays the same is getting nowhere
	last          ir.Var    // the digest when it was last reported
}

// watch counts the iterations of w.
func (r *rounds) watch(w *wait, patience int64) latch {
	for len(r.counters) <= w.Depth {
		r.counters = append(r.counters, counters{r.b.Func.NewVar(ir.I64), r.b.Func.NewVar(ir.I64), r.b.Func.NewVar(ir.I64)})
	}
	visits, spins := r.counters[w.Depth].visits, r.counters[w.Depth].spins
	r.b.Block = w.Preheader()
	r.b.Set(visits, r.b.Imm(ir.OpAdd, r.b.Get(visits), 1))
	r.b.Set(spins, r.b.Int(ir.I64, 0))

	r.b.Block, r.b.Pos = w.Latch(), w.reads[0].Pos
	r.b.Set(spins, r.b.Imm(ir.OpAdd, r.b.Get(spins), 1))
	digest := r.b.Get(visits)
	for _, b := range w.Blocks {
		for _, v := range b.Values {
			isState := w.decides[v] && !v.Op.Pure() && (v.Type.IsInt() || v.Type.IsFloat())
			if isState && w.always(b) {
				digest = r.b.Op(ir.OpXor, r.b.Imm(ir.OpRotl, digest, 23), r.b.Recast(v, ir.I64))
			}
		}
	}
	return latch{block: r.b.Block, tired: r.b.Op(ir.OpLeS, r.b.Int(ir.I64, patience), r.b.Get(spins)), digest: digest, last: r.counters[w.Depth].last}
}

// bookmark adds b to a list of places, and has the item go on there with the cargo.
func (r *rounds) bookmark(b *ir.Block, cargo []ir.Var, list *[]place) {
	n, here := int64(len(r.entries)+len(r.exits)), r.b.Block
	r.b.Set(r.next, r.b.Int(ir.I32, n))
	r.carriers.Pack(r.b, cargo)
	if len(cargo) > 0 {
		arm := r.b.Func.NewBlock()
		r.b.Block = arm
		r.carriers.Unpack(r.b, cargo)
		r.b.Jump(b)
		r.b.Block, b = here, arm
	}
	*list = append(*list, place{n, b})
}

// detour makes the edge from b to s go by way of another block.
func (r *rounds) detour(b, s, via *ir.Block, list *[]place) {
	r.b.Block = r.b.Func.SplitEdge(b, s)
	r.bookmark(s, r.cargo[s], list)
	r.b.Block.Redirect(s, via)
}

// yield lets an item leave a wait, to come back in the next round.
func (r *rounds) yield(l latch) {
	leave, again := r.b.Func.NewBlock(), r.b.Func.SplitEdge(l.block, l.block.Succs[0])
	l.block.Unlink(again)
	r.b.Block, r.b.Pos = l.block, l.tired.Pos
	r.b.Branch(l.tired, leave, again)

	r.b.Block = leave
	r.bookmark(l.resume, l.cargo, &r.entries)
	r.b.Store(ir.B32, r.vote(), r.b.Get(r.round), atomic)
	r.reportMoving(l)
	r.b.Jump(r.meet)
}

const atomic = ir.Volatile | ir.Atomic

// vote returns where this round's votes go. The next round has another place,
// since its first items run before the last have read this one.
func (r *rounds) vote() ir.Pointer {
	return r.b.Index(r.b.Base(r.votes), r.b.Convert(ir.OpZExt, ir.I64, r.b.Imm(ir.OpAnd, r.b.Get(r.round), 1)), 4)
}

func (r *rounds) pulseAt(offset int64) ir.Pointer { return r.b.Advance(r.b.Base(r.pulse), offset) }

// close builds the two ends of a round.
func (r *rounds) close() {
	r.b.Block = r.top
	r.dispatch(r.entries, r.meet)

	r.b.Block = r.meet
	r.b.Emit(ir.OpBarrier, ir.Void, ir.Unordered)
	// The votes are never cleared. What an earlier group left costs one round at worst.
	voted := r.b.Op(ir.OpEq, r.b.Load(ir.I32, ir.B32, r.vote(), atomic|ir.Copy), r.b.Get(r.round))
	r.b.Set(r.round, r.b.Imm(ir.OpAdd, r.b.Get(r.round), 1))
	again, done := r.b.NewBlock(), r.b.NewBlock()
	r.b.Branch(voted, again, done)
	r.b.Block = done
	r.dispatch(r.exits[1:], r.exits[0].block)

	// The first item answers for the group.
	r.b.Block = again
	ids := r.b.Int(ir.I64, 0)
	for d := range uint64(3) {
		ids = r.b.Op(ir.OpOr, ids, r.b.Emit(ir.OpLocalID, ir.I64, d))
	}
	r.b.If(r.b.Imm(ir.OpEq, ids, 0), r.answer)
	r.b.Jump(r.top)
}

// dispatch goes to the one of the places that next names, or else to otherwise.
func (r *rounds) dispatch(places []place, otherwise *ir.Block) {
	for _, p := range places {
		rest := r.b.NewBlock()
		r.b.Branch(r.b.Imm(ir.OpEq, r.b.Get(r.next), p.number), p.block, rest)
		r.b.Block = rest
	}
	r.b.Jump(otherwise)
}
