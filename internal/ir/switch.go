package ir

import (
	"slices"

	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Switch ends the block with a jump to the target of the case that x equals, which it
// must for one. A few cases are tested in their order, and many by halves.
func (b *Builder) Switch(x *Value, cases []int, target func(n int) *Block) {
	const few = 8
	if len(cases) > few {
		cases = slices.Clone(cases)
		lists.SortInts(cases)
		low, high, half := b.NewBlock(), b.NewBlock(), len(cases)/2
		b.Branch(b.Imm(OpLtS, x, int64(cases[half])), low, high)
		b.Block = low
		b.Switch(x, cases[:half], target)
		b.Block = high
		b.Switch(x, cases[half:], target)
		return
	}
	last := len(cases) - 1
	for _, n := range cases[:last] {
		other := b.NewBlock()
		b.Branch(b.Imm(OpEq, x, int64(n)), target(n), other)
		b.Block = other
	}
	b.Jump(target(cases[last]))
}
