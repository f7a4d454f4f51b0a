package opt

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
)

// maxHoisted bounds what leaves one loop. More would only wait in memory, and
// make the work of allocating registers grow with the square of the code.
const maxHoisted = 512

// hoist moves to a loop's preheader the pure values whose arguments come from
// outside it, and the loads of unchanging memory that it makes before it can
// end. What is in a cold block stays, as it would tie up a register for little.
func hoist(f *ir.Func, c *Config) (moved bool) {
	nest := f.NormalLoops()
	memory := surveyMemory(f, c)
	uses := f.CountUses()
	for _, l := range nest.Loops {
		pre, certain, count := l.Preheader(), true, 0
		inside := func(v *ir.Value) bool { return nest.Contains(l, v.Block) }
		for _, b := range l.Blocks {
			if nest.Of(b) == l && (!b.Cold || pre.Cold) {
				always, limit := nest.Dominates(b, l.Latch()), maxHoisted/4
				if always {
					limit = maxHoisted
				}
				b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
					movable := v.Op.Pure() || always && certain && memory.unchanging(v)
					// Branching on a kept Bool costs as much as comparing again.
					free := v == b.Cond && uses[v.ID] == 1 && v.Op >= ir.OpEq && v.Op <= ir.OpLeU
					if !movable || free || count >= limit || slices.ContainsFunc(v.Args, inside) {
						return false
					}
					v.Block, pre.Values, moved = pre, append(pre.Values, v), true
					count++
					return true
				})
			}
			for _, s := range b.Succs {
				certain = certain && nest.Contains(l, s) && nest.Of(s) == l
			}
		}
	}
	return moved
}
