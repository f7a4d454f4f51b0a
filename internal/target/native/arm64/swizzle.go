package arm64

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

func (s *selector) swizzle(v *ir.Value) []vreg {
	parts := s.Swizzle(v, s.permute)
	if s.Class(v.Type) == regalloc.Scalar {
		return []vreg{s.laneOf(v.Type, parts[0], 0)}
	}
	return parts
}

// shuffles are the instructions that take words from two registers, with their picks.
var shuffles = [...]struct {
	code word
	from [4]int8
}{
	{vzip1, [4]int8{0, 4, 1, 5}}, {vzip2, [4]int8{2, 6, 3, 7}}, {vzip1 | double, [4]int8{0, 1, 4, 5}},
	{vuzp1, [4]int8{0, 2, 4, 6}}, {vuzp2, [4]int8{1, 3, 5, 7}}, {vzip2 | double, [4]int8{2, 3, 6, 7}},
}

// permute carries out p.
func (s *selector) permute(x, y vreg, p isel.Pick) vreg {
	const nowhere = 0xff // a byte of the table that gives zero
	side := func(source vreg, n int) vreg {
		return s.shuffle(source, func(i uint64) uint64 {
			if p[i/4]>>2 != n {
				return nowhere
			}
			return 4*uint64(p[i/4]%4) + i%4
		})
	}
	switch {
	case p.InPlace():
		return x
	case y == 0 && p[0] >= 0 && p.Is(func(int) int { return p[0] }):
		return s.spread(ir.I32, x, p[0])
	case y == 0:
		return side(x, 0)
	}
	for _, c := range shuffles {
		if p.Is(func(i int) int { return int(c.from[i]) }) {
			return s.vector(c.code, x, y)
		}
	}
	return s.vector(vorr, side(x, 0), side(y, 1))
}
