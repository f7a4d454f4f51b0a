package isel

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

// A Pick is what one register gives to another: for each 32-bit word of that, a word
// of its own, or -1.
type Pick []int

// InPlace reports whether no word moves.
func (p Pick) InPlace() bool {
	for i, word := range p {
		if word >= 0 && word != i {
			return false
		}
	}
	return true
}

// Swizzle returns the parts of an OpSwizzle, or for a scalar one register full of it.
// The target's take adds the words that are picked from a source to those so far, which
// are none at first.
func (s *Selector[Op]) Swizzle(v *ir.Value, take func(sofar, source regalloc.Reg, p Pick) regalloc.Reg) []regalloc.Reg {
	from, sources := s.Func.Swizzles[v.Aux], s.Parts(v.Args[0])
	width, words := s.machine.Width, int(ir.CellOf(v.Type).Size()/4)
	return Each(s.Count(v.Type), func(part int) (result regalloc.Reg) {
		picks := make([]Pick, len(sources))
		for i := range width {
			word := part*width + i
			word = int(from[word/words])*words + word%words
			p := &picks[word/width]
			for len(*p) < width {
				*p = append(*p, -1)
			}
			(*p)[i] = word % width
		}
		for i, p := range picks {
			if p != nil {
				result = take(result, sources[i], p)
			}
		}
		return result
	})
}
