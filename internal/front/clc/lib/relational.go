package lib

import (
	"math"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
)

func (t table) addRelational() {
	compare := func(name string, f func(b *ir.Builder, x, y *ir.Value) *ir.Value) {
		t.add(name, "R T T", floats, predicate(func(s *site, x Value) *ir.Value { return f(s.B, x[0], x[1]) }))
	}
	for name, op := range map[string]ir.Op{"isequal": ir.OpFEq, "isnotequal": ir.OpFNe, "isless": ir.OpFLt, "islessequal": ir.OpFLe} {
		compare(name, func(b *ir.Builder, x, y *ir.Value) *ir.Value { return b.Op(op, x, y) })
	}
	compare("isgreater", func(b *ir.Builder, x, y *ir.Value) *ir.Value { return b.Op(ir.OpFLt, y, x) })
	compare("isgreaterequal", func(b *ir.Builder, x, y *ir.Value) *ir.Value { return b.Op(ir.OpFLe, y, x) })
	compare("islessgreater", func(b *ir.Builder, x, y *ir.Value) *ir.Value {
		return b.Op(ir.OpOr, b.Op(ir.OpFLt, x, y), b.Op(ir.OpFLt, y, x))
	})
	compare("isordered", func(b *ir.Builder, x, y *ir.Value) *ir.Value {
		return b.Op(ir.OpAnd, b.Op(ir.OpFEq, x, x), b.Op(ir.OpFEq, y, y))
	})
	compare("isunordered", func(b *ir.Builder, x, y *ir.Value) *ir.Value {
		return b.Op(ir.OpOr, b.Op(ir.OpFNe, x, x), b.Op(ir.OpFNe, y, y))
	})

	classify := func(name string, f func(s *site, x Value) *ir.Value) { t.add(name, "R T", floats, predicate(f)) }
	classify("isnan", func(s *site, x Value) *ir.Value { return s.B.Op(ir.OpFNe, x[0], x[0]) })
	classify("isinf", func(s *site, x Value) *ir.Value { return s.magnitude(ir.OpFEq, x[0], math.Inf(1)) })
	classify("isfinite", func(s *site, x Value) *ir.Value { return s.magnitude(ir.OpFLt, x[0], math.Inf(1)) })
	classify("signbit", func(s *site, x Value) *ir.Value { return s.B.Imm(ir.OpLtS, asInt(s.B, x[0]), 0) })
	classify("isnormal", func(s *site, x Value) *ir.Value {
		least := [...]float64{0x1p-14, 0x1p-126, 0x1p-1022}[s.kind-types.Half]
		return s.B.Op(ir.OpXor, s.magnitude(ir.OpFLt, x[0], math.Inf(1)), s.magnitude(ir.OpFLt, x[0], least))
	})

	const signed = 1<<types.Char | 1<<types.Short | 1<<types.Int | 1<<types.Long
	t.add("any", "int T", signed, topBits(ir.OpOr))
	t.add("all", "int T", signed, topBits(ir.OpAnd))
	t.add("bitselect", "T T T T", numbers, lanewise(bitselect))
	t.add("select", "T T T G", numbers, lanewise(selectLane))
	t.add("select", "T T T U", numbers, lanewise(selectLane))

	const powersOfTwo = 1<<2 | 1<<4 | 1<<8 | 1<<16
	t.addForm("shuffle", form{"N T M", numbers, powersOfTwo, shuffle})
	t.addForm("shuffle2", form{"N T T M", numbers, powersOfTwo, shuffle})
}

// predicate turns each Bool that f gives into what a comparison returns: 1 for
// true in a scalar, and -1 in a vector.
func predicate(f func(s *site, x Value) *ir.Value) emitter {
	return widened(lanewise(func(s *site, x Value) *ir.Value {
		if s.n == 1 {
			return truth(s.B, f(s, x))[0]
		}
		t := irType(s.Result.Lane())
		return s.B.Select(f(s, x), s.B.Int(t, -1), s.B.Int(t, 0))
	}))
}

// magnitude compares |x| with a bound.
func (s *site) magnitude(op ir.Op, x *ir.Value, bound float64) *ir.Value {
	return s.B.Op(op, s.B.Op(ir.OpFAbs, x), s.B.Float(x.Type, bound))
}

// topBits combines the sign bits of all components.
func topBits(op ir.Op) emitter {
	return func(s *site) Value {
		v := s.args[0][0]
		for _, x := range s.args[0][1:] {
			v = s.B.Op(op, v, x)
		}
		return truth(s.B, s.B.Imm(ir.OpLtS, v, 0))
	}
}

func bitselect(s *site, x Value) *ir.Value {
	b := s.B
	no, yes, mask := asInt(b, x[0]), asInt(b, x[1]), asInt(b, x[2])
	return as(b, x[0].Type, b.Op(ir.OpXor, no, b.Op(ir.OpAnd, b.Op(ir.OpXor, no, yes), mask)))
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
