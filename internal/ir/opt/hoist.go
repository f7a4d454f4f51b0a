package opt

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// maxHoisted bounds what leaves one loop. More would only wait in memory, and
// make the work of allocating registers grow with the square of the code.
const maxHoisted = 512

// mayEnd reports whether a work-item may never get past v: a check, or a call.
func mayEnd(v *ir.Value) bool { return isCheck(v) || v.Op == ir.OpCall }

// hoist moves to a loop's preheader the pure values whose arguments come from
// outside it, and the checks and loads of unchanging memory that it makes before it can
// end. What is in a cold block stays, as it would tie up a register for little.
//
//	for (...) a[i] = x * y + b[0];   =>   t = x * y + b[0]; for (...) a[i] = t;
func hoist(f *ir.Func, c *Config) (moved bool) {
	nest, memory, uses := f.NormalLoops(), c.Survey(f), f.CountUses()
	for _, l := range nest.Loops {
		pre, count := l.Preheader(), 0
		certain := true // nothing before the block at hand can end the loop, or go on for ever
		first := true   // nor is any check or call left before the value at hand
		quiet := true   // nor anything that orders, such as printing
		inside := func(v *ir.Value) bool { return nest.Contains(l, v.Block) }
		for _, b := range l.Blocks {
			always, limit := nest.Dominates(b, l.Latch()), maxHoisted/4
			if always {
				limit = maxHoisted
			}
			lift := func(v *ir.Value) bool {
				// A load or a check can fault, so it moves only if it was sure to run.
				sure := always && certain && first
				movable := v.Op.Pure() || sure && (memory.unchanging(v) || isCheck(v) && quiet)
				// Branching on a kept Bool costs as much as comparing again.
				free := v == b.Cond && uses[v.ID] == 1 && v.Op.Is(ir.IntTest)
				worth := movable && !free && count < limit
				if !worth || lists.Any(v.Args, inside) {
					first, quiet = first && !mayEnd(v), quiet && !Orders(v)
					return false
				}
				v.Block = pre
				lists.Push(&pre.Values, v)
				moved = true
				count++
				return true
			}
			colder := b.Cold && !pre.Cold
			if nest.Of(b) == l && !colder {
				b.Values = lists.DeleteFunc(b.Values, lift)
			} else {
				first = first && !lists.Any(b.Values, mayEnd)
				quiet = quiet && !lists.Any(b.Values, Orders)
			}
			for _, s := range b.Succs {
				certain = certain && nest.Of(s) == l
			}
		}
	}
	return moved
}
