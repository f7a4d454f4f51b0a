package specialise

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
)

// A Word is an integer argument that is worth making a constant: a divisor, or a
// small bound of a loop. One that keeps changing is given up, so a kernel is
// compiled a few times at most on its account.
type Word struct {
	Index   int
	divides bool
	seen    []uint64
}

const (
	maxValues     = 3
	maxSmallBound = 32
)

// Fix notes that a launch gives w the value x, and reports whether to specialise to it.
func (w *Word) Fix(x uint64) bool {
	pays := w.divides || x <= maxSmallBound
	if !pays || len(w.seen) > maxValues {
		return false
	}
	if !slices.Contains(w.seen, x) {
		w.seen = append(w.seen, x)
	}
	return len(w.seen) <= maxValues
}

// WordsOf follows the exits of loops and divisors back to arguments. It prunes f.
func WordsOf(f *ir.Func) (words []Word) {
	const exits, divides = 1, 2 // a divisor is worth more, so its mark wins
	marks := make([]uint8, f.NumValues())
	var mark func(v *ir.Value, role uint8)
	mark = func(v *ir.Value, role uint8) {
		folds := !v.Type.IsFloat() && (v.Op.Pure() || v.Op == ir.OpPhi)
		if folds && marks[v.ID] < role {
			marks[v.ID] = role
			for _, x := range v.Args {
				mark(x, role)
			}
		}
	}
	nest := f.Loops()
	for _, b := range f.Blocks {
		if l := nest.Of(b); l != nil && nest.Exits(l, b) {
			mark(b.Cond, exits)
		}
		for _, v := range b.Values {
			if v.Op.Is(ir.Division) {
				mark(v.Args[1], divides)
			}
		}
	}
	for v := range f.Values() {
		if v.Op == ir.OpArg && marks[v.ID] != 0 {
			words = append(words, Word{Index: int(v.Aux), divides: marks[v.ID] == divides})
		}
	}
	return words
}
