package phase

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Reenter keeps the loops in which sub-groups meet from being turned inside out. A
// phase that started in the middle of one, and could come round to there again, would
// have other loops, whose iterations bring other items together. So after such a
// barrier the items come back in by way of the header:
//
//	for (...) {                   for (...) {
//		a;                            if (at == 1) goto x;
//		if (c) { barrier; b; }  =>    a;
//	}                                 if (c) { at = 1; barrier; goto header;  x: at = 0; b; }
//	                              }
func Reenter(f *ir.Func, _ *opt.Config) bool {
	if f.SubGroup == 0 {
		return false
	}
	f.SplitAtBarriers()
	nest := f.NormalLoops()
	var barriers []*ir.Value
	cyclic := nest.CollectiveLoops() // those of them that an iteration can pass without a barrier
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op != ir.OpBarrier {
				continue
			}
			lists.Push(&barriers, v)
			for l := nest.Of(v.Block); l != nil && nest.Dominates(v.Block, l.Latch()); l = l.Parent {
				delete(cyclic, l)
			}
		}
	}
	// Each barrier's loops, from the innermost out to the last that is cyclic.
	headers, needed := make([][]*ir.Block, len(barriers)), false
	for i, v := range barriers {
		var around []*ir.Block
		for l := nest.Of(v.Block); l != nil; l = l.Parent {
			lists.Push(&around, l.Header)
			if cyclic[l] {
				headers[i], needed = around, true
			}
		}
	}
	if !needed {
		return false
	}

	f.Demote(everyBlock)
	at := f.NewVar(ir.I32)
	for i, v := range barriers {
		if headers[i] != nil {
			reenter(f, v, headers[i], at, int64(i+1))
		}
	}
	f.Finish()
	return true
}

// reenter leads the items from a barrier through the headers, the last first, while the
// variable at holds the barrier's number.
func reenter(f *ir.Func, barrier *ir.Value, headers []*ir.Block, at ir.Var, number int64) {
	b := ir.NewBuilder(f)
	after := f.SplitEdge(barrier.Block, barrier.Block.Succs[0])
	b.Block = after
	b.Set(at, b.Int(ir.I32, 0))

	target := after
	for _, header := range headers {
		body := f.SplitBlock(header, 0)
		header.Unlink(body)
		b.Block = header
		b.Branch(b.Imm(ir.OpEq, b.Get(at), number), target, body)
		target = header
	}
	b.Block = f.SplitEdge(barrier.Block, after)
	b.Set(at, b.Int(ir.I32, number))
	b.Block.Redirect(after, target)
}
