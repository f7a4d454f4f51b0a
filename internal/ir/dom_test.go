package ir_test

import (
	"math/rand/v2"
	"testing"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// tangle returns a long chain of blocks, with jumps forwards and back that need not make natural loops.
func tangle(random *rand.Rand) *ir.Func {
	f, n := ir.NewFunc("tangle"), 2+random.IntN(60)
	for range n {
		f.NewBlock()
	}
	span := 2 + random.IntN(n)
	for i, b := range f.Blocks[:n] {
		b.Link(f.Blocks[i+1])
		other := i + random.IntN(2*span) - span
		if random.IntN(3) == 0 && 0 < other && other <= n && other != i+1 {
			b.Link(f.Blocks[other])
			b.Succs[0], b.Succs[i%2] = b.Succs[i%2], b.Succs[0]
		}
	}
	return f
}

func TestABlockDominatesThoseThatCannotBeReachedWithoutIt(t *testing.T) {
	for seed := range uint64(500) {
		f := tangle(rand.New(rand.NewPCG(seed, 0)))
		dom := f.Dominators()
		for _, closed := range f.Blocks {
			reached := make([]bool, len(f.Blocks))
			for work := []*ir.Block{f.Blocks[0]}; len(work) > 0; {
				if b := lists.Pop(&work); b != closed && !reached[b.ID] {
					reached[b.ID], work = true, append(work, b.Succs...)
				}
			}
			for _, b := range f.Blocks {
				if dom.Dominates(closed, b) == reached[b.ID] {
					t.Fatalf("seed %d: whether %v dominates %v is given as %v", seed, closed, b, reached[b.ID])
				}
			}
		}
	}
}
