package lib

import (
	"math"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
)

// A predicate gives a Bool. Its function returns 1 for true in a scalar, and -1
// in a vector.
type predicate func(s *site, x Value) *ir.Value

func (f predicate) emit(s *site) Value {
	return s.floatwise(func(s *site, x Value) *ir.Value {
		if s.n == 1 {
			return truth(s.B, f(s, x))[0]
		}
		t := Types[s.Result.Lane()]
		return s.B.Select(f(s, x), s.B.Int(t, -1), s.B.Int(t, 0))
	})
}

// compare is a predicate that is one operation.
type compare ir.Op

//go:noinline
func (op compare) emit(s *site) Value {
	return predicate(func(s *site, x Value) *ir.Value { return s.B.Apply(ir.Op(op), x...) }).emit(s)
}

func isGreater(s *site, x Value) *ir.Value      { return s.B.Op(ir.OpFLt, x[1], x[0]) }
func isGreaterEqual(s *site, x Value) *ir.Value { return s.B.Op(ir.OpFLe, x[1], x[0]) }
func isNan(s *site, x Value) *ir.Value          { return s.B.Op(ir.OpFNe, x[0], x[0]) }
func isInf(s *site, x Value) *ir.Value          { return s.magnitude(ir.OpFEq, x[0], math.Inf(1)) }
func isFinite(s *site, x Value) *ir.Value       { return s.magnitude(ir.OpFLt, x[0], math.Inf(1)) }
func signbit(s *site, x Value) *ir.Value        { return s.B.Imm(ir.OpLtS, asInt(s.B, x[0]), 0) }
func isUnordered(s *site, x Value) *ir.Value    { return s.B.Op(ir.OpOr, isNan(s, x), isNan(s, x[1:])) }

func isOrdered(s *site, x Value) *ir.Value {
	return s.B.Op(ir.OpAnd, s.B.Op(ir.OpFEq, x[0], x[0]), s.B.Op(ir.OpFEq, x[1], x[1]))
}

func isLessGreater(s *site, x Value) *ir.Value {
	return s.B.Op(ir.OpOr, s.B.Apply(ir.OpFLt, x...), isGreater(s, x))
}

func isNormal(s *site, x Value) *ir.Value {
	smallest := [...]float64{0x1p-14, 0x1p-126, 0x1p-1022}[s.kind-types.Half]
	return s.B.Op(ir.OpXor, isFinite(s, x), s.magnitude(ir.OpFLt, x[0], smallest))
}

// magnitude compares |x| with a bound.
func (s *site) magnitude(op ir.Op, x *ir.Value, bound float64) *ir.Value {
	return s.B.Op(op, s.B.Unary(ir.OpFAbs, x), s.B.Float(x.Type, bound))
}

// topBits is the operation that combines the sign bits of all components.
type topBits ir.Op

func (op topBits) emit(s *site) Value {
	v := s.args[0][0]
	for _, x := range s.args[0][1:] {
		v = s.B.Op(ir.Op(op), v, x)
	}
	return truth(s.B, s.B.Imm(ir.OpLtS, v, 0))
}

func bitselect(s *site, x Value) *ir.Value {
	b := s.B
	no, yes, mask := asInt(b, x[0]), asInt(b, x[1]), asInt(b, x[2])
	return b.Recast(b.Op(ir.OpXor, no, b.Op(ir.OpAnd, b.Op(ir.OpXor, no, yes), mask)), x[0].Type)
}

func selectLane(s *site, x Value) *ir.Value {
	b := s.B
	if s.n == 1 {
		return b.Select(b.Imm(ir.OpNe, x[2], 0), x[1], x[0])
	}
	k := s.Params[2].Lane()
	return b.Select(b.Imm(ir.OpLtS, Convert(b, x[2], k, k.Signed()), 0), x[1], x[0])
}

func shuffle(s *site) Value {
	last := len(s.args) - 1
	var from Value
	for a := range last {
		from = append(from, s.vector(a, s.n)...)
	}
	out := make(Value, len(s.args[last]))
	for i, index := range s.args[last] {
		out[i] = pick(s.B, from, index)
	}
	return out
}

// pick returns the value at an index that is taken modulo their number, which
// is a power of two.
func pick(b *ir.Builder, from Value, index *ir.Value) *ir.Value {
	half := len(from) / 2
	if half == 0 || index.IsConst() {
		return from[index.Aux%uint64(len(from))]
	}
	low := b.Imm(ir.OpEq, b.Imm(ir.OpAnd, index, int64(half)), 0)
	return b.Select(low, pick(b, from[:half], index), pick(b, from[half:], index))
}
