package lib

import (
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
)

// SignedFactors reports which of an integer dot product's two vectors are signed.
func (c *Call) SignedFactors() [2]bool {
	if c.Params[0].Kind != types.Vector {
		return c.Signs
	}
	return [2]bool{c.Params[0].Lane().IsSigned(), c.Params[1].Lane().IsSigned()}
}

// integerDot multiplies two vectors of four bytes, each of which may be packed in a
// word. A third argument is added with saturation.
func integerDot(s *site) Value {
	b, signed := s.B, s.SignedFactors()
	x, y := wordOf(b, s.args[0]), wordOf(b, s.args[1])
	var sum *ir.Value
	switch signed {
	case [2]bool{false, false}:
		sum = b.Packed(ir.PackedDot, ir.U8, x, y)
	case [2]bool{true, true}:
		sum = b.Packed(ir.PackedDot, ir.S8, x, y)
	case [2]bool{false, true}:
		sum = b.Packed(ir.PackedMixedDot, ir.U8, x, y)
	default:
		sum = b.Packed(ir.PackedMixedDot, ir.U8, y, x)
	}
	if len(s.args) == 2 {
		return Value{sum}
	}
	wide := site{Env: s.Env, Call: &Call{kind: s.Result.Kind}}
	return Value{addSat(&wide, Value{sum, s.args[2][0]})}
}

// wordOf packs four bytes, unless they are a word already.
func wordOf(b *ir.Builder, bytes Value) *ir.Value {
	if len(bytes) == 1 {
		return bytes[0]
	}
	word := b.Int(ir.I32, 0)
	for i, x := range bytes {
		word = b.Op(ir.OpOr, word, b.Imm(ir.OpShl, b.Extend(ir.U8, x), int64(8*i)))
	}
	return word
}

// anyDot is dot, which floating numbers and bytes both have.
func anyDot(s *site) Value {
	if s.Result.Kind.IsInteger() {
		return integerDot(s)
	}
	return geometric(dot).emit(s)
}
