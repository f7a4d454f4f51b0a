package interp

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
)

// barriers says where a function's barriers are.
type barriers struct {
	fn      *ir.Func
	found   bool
	before  []int32 // by value: how many precede it in its block
	inBlock []int32
}

func findBarriers(f *ir.Func) *barriers {
	w := &barriers{fn: f, before: make([]int32, f.NumValues()), inBlock: make([]int32, f.NumBlocks())}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			w.before[v.ID] = w.inBlock[b.ID]
			if v.Op == ir.OpBarrier {
				w.inBlock[b.ID]++
				w.found = true
			}
		}
	}
	return w
}

// eachKept calls keep, at least once, for each value that may be alive at a barrier.
func (w *barriers) eachKept(keep func(*ir.Value)) {
	use := func(v *ir.Value, b *ir.Block, before int32) {
		if v.Block != nil && w.separate(v, b, before) {
			keep(v)
		}
	}
	for _, b := range w.fn.Blocks {
		for _, v := range b.Values {
			for i, arg := range v.Args {
				if v.Op == ir.OpPhi {
					use(arg, b.Preds[i], w.inBlock[b.Preds[i].ID])
				} else {
					use(arg, b, w.before[v.ID])
				}
			}
		}
		if b.Cond != nil {
			use(b.Cond, b, w.inBlock[b.ID])
		}
	}
}

// separate reports whether a barrier may lie between v and a use in block b that
// has so many before it. Rather than search far, it says yes.
func (w *barriers) separate(v *ir.Value, b *ir.Block, before int32) bool {
	if b == v.Block {
		return before != w.before[v.ID]
	}
	if before > 0 || w.inBlock[v.Block.ID] != w.before[v.ID] {
		return true
	}
	const far = 16
	between := append(make([]*ir.Block, 0, far), b)
	for i := 0; i < len(between); i++ {
		for _, p := range between[i].Preds {
			if p == v.Block {
				continue
			}
			if w.inBlock[p.ID] > 0 || len(between) == far {
				return true
			}
			if !slices.Contains(between, p) {
				between = append(between, p)
			}
		}
	}
	return false
}
