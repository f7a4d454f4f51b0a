package shape

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// CloseLoops puts f's loops in normal form, and makes each use of a value after
// its loop go through an OpLeave. A counter can then be uniform in its loop, and
// varying once the lanes have left at different times.
func CloseLoops(f *ir.Func) *ir.Nest {
	nest := f.NormalLoops()
	for _, b := range f.Blocks {
		var values []*ir.Value
		left := map[*ir.Value]*ir.Value{}
		b.RewriteUses(&values, func(v *ir.Value) *ir.Value {
			if v.Block == nil || nest.Left(v.Block, b) == nil {
				return v
			}
			if left[v] == nil {
				left[v] = f.Place(b, ir.OpLeave, v.Type, 0, v)
				lists.Push(&values, left[v])
			}
			return left[v]
		})
	}
	return nest
}

// OpenLoops undoes CloseLoops.
func OpenLoops(f *ir.Func) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.OpLeave {
				v.ReplaceWith(v.Args[0])
			}
		}
	}
	f.Sweep()
}

// AcrossGroup finds the values that are the same for a whole group. It leaves f's loops open.
func AcrossGroup(f *ir.Func) *Analysis {
	a := Analyse(f, CloseLoops(f), WholeGroup, ir.InGroup)
	OpenLoops(f)
	return a
}

// SplitExits takes apart a loop's test that is partly uniform, such as a limit
// on its iterations, so that this part is a branch and costs no vector work. The
// loops of f are closed, before and after, and it returns them.
//
//	while (i < n & x[id] > 0)   =>   while (i < n && x[id] > 0)
func SplitExits(f *ir.Func, nest *ir.Nest, lanes, along int) *ir.Nest {
	if len(nest.Loops) == 0 {
		return nest
	}
	a := Analyse(f, nest, lanes, along)
	for _, b := range a.Order {
		endsUnlessBoth := b.Cond != nil && b.Cond.Op == ir.OpAnd && a.Left(b, b.Succs[1]) != nil
		if !endsUnlessBoth || a.Uniform(b.Cond.Args[0]) == a.Uniform(b.Cond.Args[1]) {
			continue
		}
		uniform, other, exit := b.Cond.Args[0], b.Cond.Args[1], b.Succs[1]
		if a.Uniform(other) {
			uniform, other = other, uniform
		}
		rest := f.SplitBlock(b, len(b.Values))
		b.Cond, rest.Cond = uniform, other
		b.Link(exit)
		exit.PhisFrom(rest)
	}
	if len(f.Blocks) == len(a.Order) { // nothing was split
		return nest
	}
	OpenLoops(f)
	f.RemoveDead()
	return CloseLoops(f)
}
