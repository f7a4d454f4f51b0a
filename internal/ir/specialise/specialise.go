// Package specialise makes a kernel fit one kind of launch, and says which facts
// of a launch are worth that. It knows nothing of lanes or of any machine.
//
// For a launch in one dimension, in groups of 64 and with n fixed at 8:
//
//	a[get_global_id(1) + get_local_size(0) / n]   =>   a[8]
package specialise

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
)

// Grid is what is fixed about the grid.
type Grid struct {
	Dims   int
	Local  [3]int64 // needed if the kernel is Grouped or UsesGroups, unless there is Room
	Room   int64    // if not zero, the size of a group is not fixed, and this is the most items in one
	Ragged bool     // some group is smaller than Local
	Offset bool     // some global offset is not zero
}

// Args is what is fixed about the arguments.
type Args struct {
	Words      map[Quantity]uint64
	LocalSizes map[int]int64    // of the local arguments, by region
	LocalRooms map[int]int64    // the most bytes of those whose sizes are not fixed
	Bits       map[Quantity]int // the most that each has; see [Magnitudes]
	Lost       int              // the bets that launches have lost; see opt.Bet
}

// Apply replaces by constants what the grid and the arguments fix. The other
// values go to rest, as in [ir.Func.Rewrite], where a target says how it finds them.
func Apply(f *ir.Func, g Grid, args Args, rest func(*ir.Builder, *ir.Value) *ir.Value) {
	for region, size := range args.LocalSizes {
		f.Regions[region].Size = size
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		q, isQuantity := QuantityOf(f, v)
		if bits, fixed := args.Words[q]; fixed && isQuantity {
			if q.Op == ir.OpRegionLen { // so that loads can be shown to be in bounds
				f.Regions[q.Index].Size = int64(bits)
			}
			return f.Const(v.Type, bits)
		}
		if n, fixed := g.answer(v.Op, int(v.Aux)); fixed {
			return b.Int(v.Type, n)
		}
		return rest(b, v)
	})
}

// answer returns the result of op in dimension d, and whether g fixes it.
func (g *Grid) answer(op ir.Op, d int) (int64, bool) {
	unused := d >= g.Dims
	switch op {
	case ir.OpWorkDim:
		return int64(g.Dims), true
	case ir.OpEnqueuedSize, ir.OpLocalSize:
		if g.Room != 0 {
			return 1, unused
		}
		return g.Local[d], op == ir.OpEnqueuedSize || !g.Ragged
	case ir.OpGlobalOffset:
		return 0, unused || !g.Offset
	case ir.OpGlobalSize, ir.OpNumGroups:
		return 1, unused
	}
	return 0, unused && op.Is(ir.GridQuery)
}

// Traits say what a kernel can tell of its groups.
type Traits struct {
	Grouped    bool // it has barriers or local memory, or its items run in step or in sub-groups
	Barriers   bool
	UsesGroups bool // it asks for local or group ids or sizes
}

// TraitsOf inspects a kernel.
func TraitsOf(f *ir.Func) Traits {
	t := Traits{Grouped: f.InStep != 0 || f.SubGroup != 0}
	for _, r := range f.Regions {
		t.Grouped = t.Grouped || r.Space == lang.Local
	}
	for _, g := range f.Funcs() {
		for _, b := range g.Blocks {
			for _, v := range b.Values {
				switch v.Op {
				case ir.OpBarrier:
					t.Grouped, t.Barriers = true, true
				case ir.OpLocalID, ir.OpGroupID, ir.OpLocalSize, ir.OpEnqueuedSize, ir.OpNumGroups:
					t.UsesGroups = true
				}
			}
		}
	}
	return t
}
