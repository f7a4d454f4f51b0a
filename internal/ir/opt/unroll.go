package opt

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// The most values that a loop may have once it is unrolled. A loop that
// indexes a small private array gets more, since the array then becomes values,
// and so does one that is [Staged].
const (
	unrollBudget        = 640
	privateUnrollBudget = 4096
	stagesUnrollBudget  = 6144
	functionBudget      = 24000
	maxTrips            = 256
)

// unrollAndPromote works outwards through each nest, since unrolling a loop
// can fix the trip count of the next or the offsets into an array.
func unrollAndPromote(f *ir.Func, c *Config) bool {
	for unroll(f) {
		simplify(f, c)
		for _, pass := range []func(*ir.Func, *Config) bool{readLiterals, promote} {
			if pass(f, c) {
				simplify(f, c)
			}
		}
	}
	return false
}

// unroll replaces each small loop that has a constant trip count by
// copies of its body. Folding then fixes the counter in each.
//
//	for (i = 0; i < 2; i++) f(i);   =>   f(0); f(1);
func unroll(f *ir.Func) bool {
	nest := f.NormalLoops()
	room := functionBudget - f.Size()
	trips, chosen := map[*ir.Loop]int{}, make([]bool, f.NumBlocks())
	var facts Facts
	for _, l := range nest.Loops {
		size, budget := measure(f, l)
		if !l.Inner {
			// Its counter may be what fixes the trip count of the loops within.
			if budget == unrollBudget || lists.Any(l.Blocks, func(b *ir.Block) bool { return chosen[b.ID] }) {
				continue
			}
			budget = max(unrollBudget, budget/6)
		}
		if l.Header.Cold {
			continue
		}
		most := min(maxTrips, max(1, min(budget, room)/size))
		n := tripCount(nest, l, most)
		if n == 0 && l.Inner {
			n = stridingTrips(nest, l, &facts)
		}
		if n > 0 && n <= most {
			trips[l] = n
			room -= (n - 1) * size
			for _, b := range l.Blocks {
				chosen[b.ID] = true
			}
		}
	}
	if len(trips) == 0 {
		return false
	}
	f.Demote(func(b *ir.Block) bool { return chosen[b.ID] })
	scratch := make([]*ir.Value, f.NumValues())
	for _, l := range nest.Loops {
		if trips[l] > 0 {
			repeat(f, nest, l, trips[l], scratch)
		}
	}
	f.Finish()
	return true
}

// measure returns the values in l, and how many it may have once it is unrolled.
func measure(f *ir.Func, l *ir.Loop) (size, budget int) {
	size, budget = 1, unrollBudget
	for _, b := range l.Blocks {
		for _, v := range b.Values {
			size++
			indexed := f.InSpace(v, lang.Private) && !v.Args[1].IsConst()
			if indexed && f.RegionOf(v).Size <= maxPromoted/4 {
				budget = privateUnrollBudget
			}
		}
	}
	if Staged(l) {
		budget = stagesUnrollBudget
	}
	return size, budget
}

// repeat chains n copies of the demoted loop l in its place. The last copy
// never reaches its latch, which is left to return.
func repeat(f *ir.Func, nest *ir.Nest, l *ir.Loop, n int, scratch []*ir.Value) {
	previous := l.Preheader()
	previous.Unlink(l.Header)
	for range n {
		copies := copyLoop(f, nest, l, scratch)
		previous.Link(copies[0])
		previous = copies[len(copies)-1]
	}
}

// copyLoop copies the blocks of the demoted loop l, with their edges but the
// one back to the header. The header is the first and the latch the last.
func copyLoop(f *ir.Func, nest *ir.Nest, l *ir.Loop, scratch []*ir.Value) []*ir.Block {
	copies := make([]*ir.Block, len(l.Blocks))
	for i, b := range l.Blocks {
		copies[i] = f.CopyBlock(b, scratch)
	}
	for i, b := range l.Blocks[:len(l.Blocks)-1] {
		for _, s := range b.Succs {
			if nest.Contains(l, s) {
				s = copies[nest.Place(s)-nest.Place(l.Header)]
			}
			copies[i].Link(s)
		}
	}
	return copies
}

// tripCount returns how many times at most l's header runs, if that follows
// from constants and is no more than limit; else 0. It runs the part of the
// loop that depends on constants alone.
func tripCount(nest *ir.Nest, l *ir.Loop, limit int) int {
	var exits []*ir.Block
	for _, b := range l.Blocks {
		if nest.Exits(l, b) && nest.Dominates(b, l.Latch()) {
			lists.Push(&exits, b)
		}
	}
	state := map[*ir.Value]uint64{} // the phis whose values are known in this trip
	for _, phi := range l.Header.Phis() {
		if phi.Args[0].IsConst() {
			state[phi] = phi.Args[0].Aux
		}
	}
	for trip := 1; trip <= limit; trip++ {
		known := false
		for _, b := range exits {
			c, ok := simulate(b.Cond, state, 6)
			if ok && !nest.Contains(l, b.Succs[1-c]) {
				return trip
			}
			known = known || ok
		}
		if !known { // nor will a later trip know more
			break
		}
		next := make(map[*ir.Value]uint64, len(state))
		for phi := range state {
			if x, ok := simulate(phi.Args[1], state, 4); ok {
				next[phi] = x
			}
		}
		state = next
	}
	return 0
}

// simulate evaluates v, if it follows from the state within a few operations.
func simulate(v *ir.Value, state map[*ir.Value]uint64, depth int) (uint64, bool) {
	if v.IsConst() {
		return v.Aux, true
	}
	eval := v.Eval()
	if eval == nil || depth == 0 {
		x, ok := state[v]
		return x, ok
	}
	var in [3]uint64
	for i, a := range v.Args {
		x, ok := simulate(a, state, depth-1)
		if !ok {
			return 0, false
		}
		in[i] = x
	}
	return eval(in[0], in[1], in[2]), true
}
