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
	live := liveSet{seen: make([]*ir.Block, f.NumValues()), sizes: make([]uint8, f.NumValues())}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			isVector := a.Shape(v).Kind == shape.Varying && !deferred[v.ID] && v.Type != ir.Void
			if isVector && (v.Type != ir.Bool || !m.MaskRegs) {
				live.sizes[v.ID] = uint8(ir.CellOf(v.Type).Size() / 4)
			}
		}
	}
	var sum, count float64
	for _, b := range a.Order {
		l, runs := a.Of(b), Weight(a, b)
		live.block, live.registers = b, 0
		// Start from what is alive at the end of the block, and walk backwards.
		for _, s := range b.Succs {
			for _, v := range liveIn[s.ID] {
				if l == nil || a.Contains(l, v.Block) {
					live.add(v)
				}
			}
			for _, phi := range s.Phis() {
				live.add(phi.Args[s.PredIndex(b)])
			}
		}
		if a.Divergent[l] && !m.MaskRegs {
			live.registers++ // the mask of the lanes that go on
		}
		for _, v := range slices.Backward(b.Values[len(b.Phis()):]) {
			size := int(live.sizes[v.ID])
			if size > 0 {
				sum, count = sum+float64(live.registers)*runs, count+runs
			}
			if live.seen[v.ID] == b {
				live.registers -= size
			}
			for _, x := range v.Args {
				live.add(x)
			}
		}
	}
	return max(sum/max(count, 1), 1)
}

// A liveSet is the values that are alive at some place in a block.
type liveSet struct {
	block     *ir.Block
	registers int
	sizes     []uint8     // by ID, in registers
	seen      []*ir.Block // by ID: the last block in which the value was found alive
}

//go:noinline
func (s *liveSet) add(v *ir.Value) {
	if s.seen[v.ID] != s.block {
		s.seen[v.ID] = s.block
		s.registers += int(s.sizes[v.ID])
	}
}
