package opt

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Staged reports whether l goes through the stages of a transform, a sort or a scan: it
// has a barrier, and a distance that it doubles or halves. Such a loop is short, and
// once that distance is a constant, so is the pattern in which a group reaches its memory.
//
//	for (d = 1; d < n; d *= 2) { barrier; t[l / d * 2 * d + l % d] = ...; }
func Staged(l *ir.Loop) bool {
	isCounter := func(v *ir.Value) bool { return v.Op == ir.OpPhi && v.Block == l.Header && v.Type.IsInt() }
	var waits, scales bool
	for _, b := range l.Blocks {
		for _, v := range b.Values {
			waits = waits || v.Op == ir.OpBarrier
			switch {
			case v.Op == ir.OpShl && v.Args[0].IsConst(): // the loop counts the exponent
				count := v.Args[1]
				scales = scales || isCounter(count) || count.Op.Is(ir.Wrapping) && lists.Any(count.Args, isCounter)
			case v.Op.Is(ir.Shift|ir.Division) || v.Op == ir.OpMul:
				x := v.Args[0]
				scales = scales || isCounter(x) && v.Args[1].IsConst() && slices.Contains(x.Args, v)
			}
		}
	}
	return waits && scales
}

// stridingTrips returns the most trips of a loop in which a group shares out so many
// things that each item has a few; else 0.
//
//	for (i = l; i < 1000; i += 256)   has at most 4
func stridingTrips(nest *ir.Nest, l *ir.Loop, facts *Facts) int {
	const few, leastStep = 16, 8
	latch := l.Latch()
	if len(latch.Preds) != 1 {
		return 0
	}
	test := latch.Preds[0].Cond
	if test == nil || !test.Op.Is(ir.Order) || !test.Args[1].IsConst() || latch.Preds[0].Succs[0] != latch {
		return 0
	}
	next := test.Args[0]
	if !next.HasImm(ir.OpAdd) || !(&counted{Loop: l, nest: nest}).isCounter(next.Args[0]) || next.Args[0].Args[1] != next {
		return 0
	}
	// Among numbers this small nothing wraps, and signs do not matter.
	start, step, bound := facts.Range(next.Args[0].Args[0]), next.Args[1].Int(), test.Args[1].Int()
	if !start.union(Interval{min(step, bound), max(step, bound)}).Within(Interval{0, 1 << 24}) || step < leastStep {
		return 0
	}
	if !test.Op.Strict() {
		bound++
	}
	if trips := max((bound-start.Lo+step-1)/step, 1); trips <= few {
		return int(trips)
	}
	return 0
}
