package arm64

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
)

// These two take signed lanes to the nearest number of half the size.
const (
	vsqxtn  word = 0x0e214800
	vsqxtun word = 0x2e212800
)

// thin lowers what [isel.IsThin] accepts, but for masked writes, which NEON is never given.
func (s *selector) thin(v *ir.Value) []vreg {
	cell := v.Cell()
	switch v.Op {
	case ir.OpWiden:
		return s.widen(s.Parts(v.Args[0]), cell.Size(), cell.Signed())
	case ir.OpShorten:
		in, code := s.Parts(v.Args[0]), vsqxtun.lanes(cell.Size())
		if cell.Signed() {
			code = vsqxtn.lanes(cell.Size())
		}
		return isel.Each(len(in)/2, func(i int) vreg { return s.into(code|upper, s.vector(code, in[2*i]), in[2*i+1], 0) })
	case ir.OpMaskBits:
		return []vreg{s.maskBits(s.widen(s.widen(s.Parts(v.Args[0]), 1, true), 2, true))}
	case ir.OpWrite:
		parts := s.Parts(v.Args[1])
		m := s.mode(v.Args[0], vectorBytes, len(parts))
		for i, part := range parts {
			s.store(vectorBytes, m.plus(int64(i)*vectorBytes), part)
		}
		return nil
	}
	inMemory := min(cell, ir.U8+2*ir.Cell(2-v.Type.Shortness()))
	m, piece, n := s.span(v.Args[0], inMemory)
	parts := isel.Each(n, func(i int) vreg { return s.load(load|toVector, piece, m.plus(int64(i)*piece)) })
	if cell == ir.B32 {
		return parts
	}
	return s.widen(parts, 1, cell.Signed())
}
