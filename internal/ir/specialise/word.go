package specialise

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
)

// A Word is an integer argument, or any quantity of a kernel that has checks, that is worth making a constant: a divisor, a
// small bound of a loop, or any bound of one that is [opt.Staged]. One that keeps changing is given up, so a kernel is
// compiled a few times at most on its account.
type Word struct {
	Quantity
	unit    uint64 // the bytes in an element, if it is a length; else 1
	divides bool
	seen    []uint64
}

const (
	maxValues     = 3
	maxSmallBound = 32
)

// Fix notes that a launch gives w the value x, and reports whether to specialise to it.
func (w *Word) Fix(x uint64) bool {
	pays := w.divides || x/w.unit <= maxSmallBound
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
		if marks[v.ID] >= role {
			return
		}
		marks[v.ID] = role
		for i := 0; folds && i < len(v.Args); i++ {
			mark(v.Args[i], role)
		}
	}
	nest := f.Loops()
	for _, l := range nest.Loops {
		staged := opt.Staged(l)
		for _, b := range l.Blocks {
			if staged && nest.Of(b) == l && nest.Exits(l, b) {
				mark(b.Cond, divides)
			}
		}
	}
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
	for _, block := range f.Blocks {
		for _, v := range block.Values {
			q, ok := QuantityOf(f, v)
			if !ok || marks[v.ID] == 0 {
				continue
			}
			w := Word{Quantity: q, unit: 1, divides: marks[v.ID] == divides}
			if q.Op == ir.OpRegionLen {
				w.unit = uint64(f.Regions[q.Index].ElemSize)
			}
			words = append(words, w)
		}
	}
	return words
}
