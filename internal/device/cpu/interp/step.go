package interp

import (
	"math"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/specialise"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Items run in step by pausing before each access to shared memory, and meet in
// their sub-groups by pausing before each collective operation. Of those that run
// together, the ones that are least far along the code always go first.

// withStops returns f, or a copy of it, in which a block ends wherever an item
// stops to let others run. It also returns the blocks at which items go on.
func withStops(f *ir.Func) (_ *ir.Func, resumes []*ir.Block) {
	if !specialise.TraitsOf(f).Barriers && f.InStep <= 1 && f.SubGroup == 0 {
		return f, nil
	}
	f = f.Clone()
	if f.InStep > 1 || f.SubGroup != 0 {
		addPauses(f)
	}
	resumes = f.SplitAtBarriers()
	f.Blocks = f.Loops().Order // in which the items that lag come first
	return f, resumes
}

// addPauses puts an [ir.Pause] wherever an item must let the others catch up.
func addPauses(f *ir.Func) {
	nest := f.NormalLoops()
	for _, b := range f.Blocks {
		var values []*ir.Value
		for _, v := range b.Values {
			switch {
			case ir.IsCollective(v):
				lists.Push(&values, f.Place(b, ir.OpBarrier, ir.Void, ir.Pause, v.Args...))
			case f.InStep > 1 && v.Op.IsAccess() && !f.InSpace(v, lang.Private):
				lists.Push(&values, f.Place(b, ir.OpBarrier, ir.Void, ir.Pause))
			}
			lists.Push(&values, v)
		}
		b.Values = values
	}
	// An item that went round a loop would seem to lag, so it pauses at the end.
	collective := nest.CollectiveLoops()
	for _, l := range nest.Loops {
		if f.InStep <= 1 && !collective[l] {
			continue
		}
		latch := l.Latch()
		lists.Push(&latch.Values, f.Place(latch, ir.OpBarrier, ir.Void, ir.Pause))
	}
}

// place is where an item is.
type place struct {
	pc     int
	paused bool      // or else it has reached a barrier or returned
	args   [2]uint64 // of the collective operation that it is paused at
	result uint64
}

// runInStep runs an item for each of m.places, from first on, until none is
// paused. They start at pc. It returns false if one has halted.
func (m *machine) runInStep(first int64, pc int) bool {
	for i := range m.places {
		m.places[i] = place{pc: pc, paused: true}
	}
	for pc != math.MaxInt {
		if next := &m.code[pc]; next.op == opTake && !m.collect(next.value, first, pc) {
			return false
		}
		least := math.MaxInt
		for i := range m.places {
			at := &m.places[i]
			if at.paused && at.pc == pc {
				m.place = at
				at.pc = m.resume(first+int64(i), pc)
				at.paused = at.pc > 0 && m.barrierBefore(at.pc).Aux == ir.Pause
			}
			if at.pc == halted {
				return false
			}
			if at.paused {
				least = min(least, at.pc)
			}
		}
		pc = least
	}
	return true
}
