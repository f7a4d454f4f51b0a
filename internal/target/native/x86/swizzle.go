package x86

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

func (s *selector) swizzle(v *ir.Value) []vreg {
	parts := s.Swizzle(v, s.take)
	if s.Class(v.Type) == regalloc.Scalar {
		return []vreg{s.firstLane(v.Type, parts[0])}
	}
	return parts
}

// take permutes the words of source, and blends those that are picked into sofar.
func (s *selector) take(sofar, source vreg, p isel.Pick) vreg {
	if !p.InPlace() {
		source = s.binary(vpermd, 0, s.Table(ir.I32, func(i int) uint64 { return uint64(max(p[i], 0)) }), source)
	}
	if sofar == 0 {
		return source
	}
	var picked uint64
	for i, word := range p {
		if word >= 0 {
			picked |= 1 << i
		}
	}
	if s.level == AVX2 {
		return s.binary(vblendps, int64(picked), sofar, source)
	}
	mask := s.Emit(regalloc.Mask, opOf(formUnary, kmovwFromGPR), 0, s.Constant(ir.I32, picked))
	return s.blendPart(ir.I32, mask, source, sofar)
}
