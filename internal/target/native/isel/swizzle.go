package isel

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

// A Pick makes a register from two. For each 32-bit word of it, it has a word of
// those, counted through the first and on through the second, or -1 if any will do.
type Pick []int

// NewPick returns the pick of so many words that takes each from the given one.
//
//go:noinline
func NewPick(words int, from func(i int) int) Pick {
	p := make(Pick, words)
	for i := range p {
		p[i] = from(i)
	}
	return p
}

// Is reports whether taking each word from the given one does what p asks.
//
//go:noinline
func (p Pick) Is(from func(i int) int) bool {
	for i, word := range p {
		if word >= 0 && word != from(i) {
			return false
		}
	}
	return true
}

// InPlace reports whether p gives the first register as it is.
func (p Pick) InPlace() bool { return p.Is(func(i int) int { return i }) }

// Swizzle returns the parts of an OpSwizzle, or for a scalar one register full of it.
// The target's permute carries out a pick. Its y is 0 if that has one source.
func (s *Selector[Op]) Swizzle(v *ir.Value, permute func(x, y regalloc.Reg, p Pick) regalloc.Reg) []regalloc.Reg {
	from, parts := s.Func.Swizzles[v.Aux], lists.Concat(s.Parts(v.Args[0]), s.Parts(v.Last()))
	width, words := s.machine.Width, int(ir.CellOf(v.Type).Size()/4)
	return Each(s.Count(v.Type), func(part int) regalloc.Reg {
		var sources []regalloc.Reg
		wanted := NewPick(width, func(i int) int { // counted through all the sources
			word := part*width + i
			if from[word/words] == ir.AnyLane {
				return -1
			}
			word = int(from[word/words])*words + word%words
			if !slices.Contains(sources, parts[word/width]) {
				lists.Push(&sources, parts[word/width])
			}
			return slices.Index(sources, parts[word/width])*width + word%width
		})
		switch len(sources) {
		case 0:
			return parts[0]
		case 1:
			return permute(sources[0], 0, wanted)
		}
		// Each step brings the words of one more source to their places.
		result := sources[0]
		for n := 1; n < len(sources); n++ {
			result = permute(result, sources[n], NewPick(width, func(i int) int {
				switch word := wanted[i]; {
				case word < 0 || word/width > n:
					return -1
				case word/width == n:
					return width + word%width
				case n == 1:
					return word
				}
				return i
			}))
		}
		return result
	})
}
