package isel

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

// IsThin reports whether v moves or converts a vector of bytes or shorts, or is a masked write of such cells.
func IsThin(v *ir.Value) bool {
	switch v.Op {
	case ir.OpRead:
		return v.Type.Shortness() > 0
	case ir.OpWrite:
		return v.Args[1].Type.Shortness() > 0 || len(v.Args) > 2 && v.Cell() < ir.B32
	case ir.OpMaskBits:
		return v.Args[0].Type.Shortness() > 0
	}
	return v.Op == ir.OpWiden || v.Op == ir.OpShorten
}

// Picks returns the table with which a shuffle of each 16 bytes does v, a PackedPick.
func (s *Selector[Op]) Picks(v *ir.Value) regalloc.Reg {
	const eachByte = 0x0101010101010101
	return s.Table(v.Type, func(lane int) uint64 { return v.Args[1].Aux + uint64(lane*v.Type.Bits()/8%16)*eachByte })
}
