package opt

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Ciphers and hashes are written in steps, each of which goes over all of a
// large state. In that order every step's results wait in memory for the next.
const (
	leastScheduled = 128 // values in a block
	longWait       = 24  // values between one and its last use
)

// schedule moves each pure value of a long block down to its first use, if
// clearly fewer then have a long wait.
//
//	a = f(x); b = f(y); c = g(a); d = g(b);   =>   a = f(x); c = g(a); b = f(y); d = g(b);
func schedule(f *ir.Func, _ *Config) bool {
	leaves, placed, at := usedElsewhere(f), make([]bool, f.NumValues()), make([]int, f.NumValues())
	for _, b := range f.Blocks {
		delayCounters(b)
		if len(b.Values) < leastScheduled {
			continue
		}
		order := make([]*ir.Value, 0, len(b.Values))
		var place func(v *ir.Value)
		place = func(v *ir.Value) {
			if v.Block != b || placed[v.ID] {
				return
			}
			placed[v.ID] = true
			if v.Op != ir.OpPhi {
				for _, x := range v.Args {
					place(x)
				}
			}
			lists.Push(&order, v)
		}
		// Effects and results keep their order, and each brings along what it needs.
		for _, v := range b.Values {
			if leaves[v.ID] || !v.Op.Pure() {
				place(v)
			}
		}
		if 4*longWaits(b, order, at) < 3*longWaits(b, b.Values, at) {
			b.Values = order
		}
	}
	return false
}

// delayCounters moves each step of a counter of the loop that b starts down to its first
// use, so that the old count and the new can share a register.
//
//	j = i + 1; x = a[i];   =>   x = a[i]; j = i + 1;
func delayCounters(b *ir.Block) {
	const mostCounters = 8
	phis := b.Phis()
	for _, phi := range phis[:min(len(phis), mostCounters)] {
		next := phi.Last()
		if next.Block != b || !next.HasImm(ir.OpAdd) || next.Args[0] != phi {
			continue
		}
		for i := slices.Index(b.Values, next) + 1; i < len(b.Values) && !slices.Contains(b.Values[i].Args, next); i++ {
			if b.Values[i].Op == ir.OpBarrier || b.Values[i].Op == ir.OpCall {
				break
			}
			b.Values[i-1], b.Values[i] = b.Values[i], next
		}
	}
}

// usedElsewhere says, by ID, which values are needed at the end of their block.
func usedElsewhere(f *ir.Func) []bool {
	used := make([]bool, f.NumValues())
	for _, b := range f.Blocks {
		if b.Cond != nil {
			used[b.Cond.ID] = true
		}
		for _, v := range b.Values {
			for _, x := range v.Args {
				used[x.ID] = used[x.ID] || x.Block != b || v.Op == ir.OpPhi
			}
		}
	}
	return used
}

// longWaits counts the values of b that have one in the given order. It uses at as scratch.
func longWaits(b *ir.Block, order []*ir.Value, at []int) (n int) {
	for i, v := range order {
		at[v.ID] = i
		for _, x := range v.Args {
			earlier := x.Block == b && v.Op != ir.OpPhi
			if earlier && i-at[x.ID] > longWait {
				at[x.ID], n = len(order), n+1 // so that it counts once
			}
		}
	}
	return n
}
