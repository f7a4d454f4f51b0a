package opt

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// HasUnevenRows reports whether [Config.Scalar] matters to f.
func HasUnevenRows(f *ir.Func) bool {
	nest := f.NormalLoops()
	return lists.Any(nest.Loops, func(l *ir.Loop) bool {
		c, ok := asCounted(nest, l)
		return ok && l.Inner && c.uneven() && c.chooseFactor() > 1
	})
}

// uneven reports whether the loop's length comes from memory. A processor then guesses its
// end wrongly, and would do so twice if a second loop did what is left of the row.
func (c *counted) uneven() bool {
	const depth = 6
	return fromMemory(c.test.Args[1], depth) || fromMemory(c.counter.Args[0], depth)
}

func fromMemory(v *ir.Value, depth int) bool {
	return v.Op.IsAccess() || depth > 0 && v.Op.Pure() && lists.Any(v.Args, func(x *ir.Value) bool { return fromMemory(x, depth-1) })
}
