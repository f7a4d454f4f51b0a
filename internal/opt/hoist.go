package opt

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
)

// hoist moves to a loop's preheader the pure values whose arguments come from
// outside it, and the loads of unchanging memory that it makes before it can
// end. What is in a cold block stays, as it would tie up a register for little.
func hoist(f *ir.Func, c *Config) (moved bool) {
	nest := f.NormalLoops()
	memory := surveyMemory(f, c)
	for _, l := range nest.Loops {
		pre, certain := l.Preheader(), true
		inside := func(v *ir.Value) bool { return nest.Contains(l, v.Block) }
		for _, b := range l.Blocks {
			if nest.Of(b) == l && (!b.Cold || pre.Cold) {
				always := certain && nest.Dominates(b, l.Latch())
				b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
					movable := v.Op.Pure() || always && memory.unchanging(v)
					if !movable || slices.ContainsFunc(v.Args, inside) {
						return false
					}
					v.Block, pre.Values, moved = pre, append(pre.Values, v), true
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
