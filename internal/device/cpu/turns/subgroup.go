package turns

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// fixLoops makes sure that each collective operation stays in the loops that it is in,
// whatever later passes find out. Those loops decide which items come to it together.
//
//	for (...) if (c) { ballot; if (n) break; }
//
// Here a launch that fixes n at 1 would move the ballot to after the loop.
func fixLoops(f *ir.Func) {
	opt.Reduce.Run(f, nil)
	nest := f.NormalLoops()
	collective := nest.CollectiveLoops()
	if len(collective) == 0 {
		return
	}
	type tie struct{ block, latch *ir.Block }
	var ties []tie
	for _, l := range nest.Loops {
		if !collective[l] {
			continue
		}
		// A block that every iteration passes leaves the loop only if that is no loop any more.
		optional := func(b *ir.Block) bool { return nest.Contains(l, b) && !nest.Dominates(b, l.Latch()) }
		exits := lists.DeleteFunc(lists.Clone(l.Blocks), func(b *ir.Block) bool { return !nest.Exits(l, b) })
		loose := flood(exits, preds, optional)
		for _, b := range l.Blocks {
			if loose[b] && lists.Any(b.Values, ir.IsCollective) {
				ties = append(ties, tie{b, l.Latch()})
			}
		}
	}

	f.Demote(func(*ir.Block) bool { return len(ties) > 0 })
	b := ir.NewBuilder(f)
	for _, l := range nest.Loops {
		if collective[l] && !l.Inner { // an empty header would be merged with that of a loop within
			b.Block = l.Header
			b.Ballot(b.Bool(true))
		}
	}
	for _, t := range ties {
		rest := f.SplitBlock(t.block, len(t.block.Values))
		t.block.Unlink(rest)
		b.Block = t.block
		b.Tether(t.latch)
		b.Jump(rest)
	}
	f.Finish()
}

// partsSubGroups reports whether an item that gave up its turn in one of the waits
// could miss a collective operation, which the rest of its sub-group would do alone.
func (k *kernel) partsSubGroups(waits []*wait) bool {
	var latches []*ir.Block
	for _, w := range waits {
		lists.Push(&latches, w.Latch())
	}
	for b := range flood(latches, succs, func(b *ir.Block) bool { return k.inside[b] }) {
		if lists.Any(b.Values, ir.IsCollective) {
			return true
		}
	}
	return false
}

// stay leaves the items in w for as long as it takes, as on a GPU. Now and then they
// tell the scheduler that they wait, so that it can start the groups that they wait for.
func (r *rounds) stay(w *wait) {
	l := r.watch(w, 2*warp)
	back := r.b.Func.SplitEdge(l.block, w.Header)
	l.block.Unlink(back)
	r.b.If(l.tired, func() {
		r.reportMoving(l)
		lane := r.b.Imm(ir.OpAnd, r.b.Emit(ir.OpLocalIndex, ir.I64, 0), int64(r.b.Func.SubGroup-1))
		r.b.If(r.b.Op(ir.OpEq, lane, r.b.Unary(ir.OpCtz, r.b.Ballot(r.b.Bool(true)))), r.answer)
	})
	r.b.Jump(back)
}

// reportMoving tells the scheduler if the item has got somewhere since it last came here.
func (r *rounds) reportMoving(l latch) {
	r.b.If(r.b.Op(ir.OpNe, l.digest, r.b.Get(l.last)), func() { r.b.Store(ir.B32, r.pulseAt(launch.PulseMoved), r.b.Int(ir.I32, 1), atomic) })
	r.b.Set(l.last, l.digest)
}

// answer answers the scheduler's call for the group, once.
func (r *rounds) answer() {
	answered := r.b.Func.NewVar(ir.I32)
	call := r.b.Load(ir.I32, ir.B32, r.pulseAt(launch.PulseCall), atomic)
	r.b.If(r.b.Op(ir.OpNe, call, r.b.Get(answered)), func() { r.b.Atomic(ir.AtomicAdd, r.pulseAt(launch.PulseAnswers), r.b.Int(ir.I32, 1)) })
	r.b.Set(answered, call)
}
