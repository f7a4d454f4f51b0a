package opt

import "github.com/cleat-go/cleat/internal/ir"

// Ciphers and hashes are written in steps, each of which goes over all of a
// large state. In that order every step's results wait in memory for the next.
const (
	leastScheduled = 128 // values in a block
	longWait       = 24  // values between one and its last use
)

// schedule moves each pure value of a long block down to its first use, if
// clearly fewer then have a long wait.
func schedule(f *ir.Func, _ *Config) bool {
	leaves, placed, at := make([]bool, f.NumValues()), make([]bool, f.NumValues()), make([]int, f.NumValues())
	for _, b := range f.Blocks {
		if b.Cond != nil && b.Cond.Block != nil {
			leaves[b.Cond.ID] = true
		}
		for _, v := range b.Values {
			for _, x := range v.Args {
				if x.Block != nil && (x.Block != b || v.Op == ir.OpPhi) {
					leaves[x.ID] = true
				}
			}
		}
	}
	for _, b := range f.Blocks {
		if len(b.Values) < leastScheduled {
			continue
		}
		order := make([]*ir.Value, 0, len(b.Values))
		var place func(v *ir.Value)
		place = func(v *ir.Value) {
			if v.Block != b || placed[v.ID] {
				return
			}
			if placed[v.ID] = true; v.Op != ir.OpPhi {
				for _, x := range v.Args {
					place(x)
				}
			}
			order = append(order, v)
		}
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

// longWaits counts the values of b that have one in the given order. It uses at as scratch.
func longWaits(b *ir.Block, order []*ir.Value, at []int) (n int) {
	for i, v := range order {
		at[v.ID] = i
		for _, x := range v.Args {
			if x.Block == b && v.Op != ir.OpPhi && i-at[x.ID] > longWait {
				at[x.ID], n = len(order), n+1
			}
		}
	}
	return n
}
