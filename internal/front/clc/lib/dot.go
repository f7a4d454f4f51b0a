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
	factor := func(a, i int) *ir.Value {
		if len(s.args[a]) > 1 {
			return s.args[a][i]
		}
		cell := ir.U8
		if signed[a] {
			cell = ir.S8
		}
		return b.Extend(cell, b.Imm(ir.OpShrU, s.args[a][0], int64(8*i)))
	}
	sum := b.Int(ir.I32, 0)
	for i := range 4 {
		sum = b.Op(ir.OpAdd, sum, b.Op(ir.OpMul, factor(0, i), factor(1, i)))
	}
	if len(s.args) == 2 {
		return Value{sum}
	}
	wide := site{Env: s.Env, Call: &Call{kind: s.Result.Kind}}
	return Value{addSat(&wide, Value{sum, s.args[2][0]})}
}

// anyDot is dot, which floating numbers and bytes both have.
func anyDot(s *site) Value {
	if s.Result.Kind.IsInteger() {
		return integerDot(s)
	}
	return geometric(dot).emit(s)
}
