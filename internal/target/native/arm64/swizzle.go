package arm64

import (
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

func (s *selector) swizzle(v *ir.Value) []vreg {
	parts := s.Swizzle(v, s.take)
	if s.Class(v.Type) == regalloc.Scalar {
		return []vreg{s.laneOf(v.Type, parts[0], 0)}
	}
	return parts
}

// take adds the picked words of source to sofar, which has zeros in their places.
func (s *selector) take(sofar, source vreg, p isel.Pick) vreg {
	const nowhere = 0xff // a byte of the table that gives zero
	if !p.InPlace() || slices.Contains(p, -1) {
		source = s.shuffle(source, func(i uint64) uint64 {
			if p[i/4] < 0 {
				return nowhere
			}
			return 4*uint64(p[i/4]) + i%4
		})
	}
	if sofar == 0 {
		return source
	}
	return s.vector(vorr, sofar, source)
}
