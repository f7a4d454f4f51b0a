package cost

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// pressure returns the registers that one vector's worth of lanes needs: the
// mean over the operations, by how often they run. Values that a loop only
// carries past are left out, as they can wait in memory.
func (m Processor) pressure(f *ir.Func, a *shape.Analysis) float64 {
	deferred := a.Deferred()
	liveIn, _ := f.Live() // it lists far more than there are registers
	size := func(v *ir.Value) int {
		isVector := a.Shape(v).Kind == shape.Varying && !deferred[v.ID] && v.Type != ir.Void
		if !isVector || v.Type == ir.Bool && m.MaskRegs {
			return 0
		}
		return int(ir.CellOf(v.Type).Size() / 4)
	}
	seen := make([]*ir.Block, f.NumValues()) // the last block in which each value was found alive
	var sum, count float64
	for _, b := range a.Order {
		live, l, runs := 0, a.Of(b), Weight(a, b)
		use := func(v *ir.Value) {
			if seen[v.ID] != b {
				seen[v.ID], live = b, live+size(v)
			}
		}
		// Start from what is alive at the end of the block, and walk backwards.
		for _, s := range b.Succs {
			for _, v := range liveIn[s.ID] {
				if l == nil || a.Contains(l, v.Block) {
					use(v)
				}
			}
			for _, phi := range s.Phis() {
				use(phi.Args[s.PredIndex(b)])
			}
		}
		if a.Divergent[l] && !m.MaskRegs {
			live++ // the mask of the lanes that go on
		}
		for _, v := range slices.Backward(b.Values[len(b.Phis()):]) {
			if size(v) > 0 {
				sum, count = sum+float64(live)*runs, count+runs
			}
			if seen[v.ID] == b {
				live -= size(v)
			}
			for _, x := range v.Args {
				use(x)
			}
		}
	}
	return max(sum/max(count, 1), 1)
}
