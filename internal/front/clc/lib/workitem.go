package lib

import "github.com/cleat-go/cleat/internal/ir"

// A query asks about the launch, and has no arguments.
type query func(b *ir.Builder) *ir.Value

func (f query) emit(s *site) Value { return Value{s.B.Recast(f(s.B), Types[s.Result.Kind])} }

func workDim(b *ir.Builder) *ir.Value   { return b.Emit(ir.OpWorkDim, ir.I32, 0) }
func groupSize(b *ir.Builder) *ir.Value { return volume(b, ir.OpLocalSize) }

//go:noinline
func grid(b *ir.Builder, op ir.Op, dim int) *ir.Value { return b.Emit(op, ir.I64, uint64(dim)) }

// inDimension asks about the dimension that the argument gives.
type inDimension struct {
	op     ir.Op
	beyond int64 // the result for a dimension past the third
}

func (q inDimension) emit(s *site) Value {
	b, dim := s.B, s.args[0][0]
	v := b.Int(ir.I64, q.beyond)
	for d := range 3 {
		if dim.Is(int64(d)) {
			return Value{grid(b, q.op, d)}
		}
		if !dim.IsConst() {
			v = b.Select(b.Imm(ir.OpEq, dim, int64(d)), grid(b, q.op, d), v)
		}
	}
	return Value{v}
}

// linear returns the place of a point in a box, the first dimension running fastest.
func linear(b *ir.Builder, size ir.Op, id func(dim int) *ir.Value) *ir.Value {
	v := id(2)
	for d := 1; d >= 0; d-- {
		v = b.Op(ir.OpAdd, b.Op(ir.OpMul, v, grid(b, size, d)), id(d))
	}
	return v
}

//go:noinline
func localLinearID(b *ir.Builder) *ir.Value {
	return linear(b, ir.OpLocalSize, func(d int) *ir.Value { return grid(b, ir.OpLocalID, d) })
}

func globalLinearID(b *ir.Builder) *ir.Value {
	return linear(b, ir.OpGlobalSize, func(d int) *ir.Value {
		return b.Op(ir.OpSub, grid(b, ir.OpGlobalID, d), grid(b, ir.OpGlobalOffset, d))
	})
}

func volume(b *ir.Builder, size ir.Op) *ir.Value {
	return b.Op(ir.OpMul, b.Op(ir.OpMul, grid(b, size, 0), grid(b, size, 1)), grid(b, size, 2))
}
