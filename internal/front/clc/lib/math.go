package lib

import (
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/builtin/mathgen"
)

type gen = mathgen.Gen

// These emit a function of mathgen's for each component.
type (
	unary   func(g gen, x *ir.Value) *ir.Value
	binary  func(g gen, x, y *ir.Value) *ir.Value
	ternary func(g gen, x, y, z *ir.Value) *ir.Value
)

func (f unary) emit(s *site) Value {
	return s.floatwise(func(s *site, x Value) *ir.Value { return f(s.math(), x[0]) })
}

func (f binary) emit(s *site) Value {
	return s.floatwise(func(s *site, x Value) *ir.Value { return f(s.math(), x[0], x[1]) })
}

func (f ternary) emit(s *site) Value {
	return s.floatwise(func(s *site, x Value) *ir.Value { return f(s.math(), x[0], x[1], x[2]) })
}

// A function stays one operation, for a target to expand.
type function ir.Function

func (f function) emit(s *site) Value {
	return s.floatwise(func(s *site, x Value) *ir.Value { return s.apply(ir.Function(f), x...) })
}

// apply returns f of one component, at the call's accuracy.
func (s *site) apply(f ir.Function, args ...*ir.Value) *ir.Value {
	m, t := ir.Math{Function: f}, args[0].Type
	switch {
	case s.Accuracy == NativeAccuracy:
		m.Accuracy = ir.Native
	case s.FastMath:
		m.Accuracy = ir.Fast
	case s.Accuracy == HalfAccuracy:
		m.Accuracy = ir.Half
	}
	hasOwnOp := m.Accuracy == ir.Precise && (f == ir.Sqrt || f == ir.Rsqrt)
	folds := args[0].IsConst() && args[len(args)-1].IsConst()
	if hasOwnOp || folds {
		return mathgen.Emit(s.B, m, args)
	}
	s.Unexpanded += mathgen.Size(m, t)
	return s.B.Emit(ir.OpMath, t, m.Aux(), args...)
}

// direct is the one operation that a function is.
type direct ir.Op

func (op direct) emit(s *site) Value {
	return s.floatwise(func(s *site, x Value) *ir.Value { return s.B.Apply(ir.Op(op), x...) })
}

// These take whole vectors. A norm of two arguments is that of their difference.
type (
	geometric func(g gen, x, y Value) Value
	direction func(g gen, x Value) Value
	norm      func(g gen, x Value) *ir.Value
)

//go:noinline
func (f geometric) emit(s *site) Value {
	return s.widened(func(s *site) Value { return f(s.math(), s.vector(0, s.n), s.vector(1, s.n)) })
}

//go:noinline
func (f direction) emit(s *site) Value {
	return s.widened(func(s *site) Value { return f(s.math(), s.vector(0, s.n)) })
}

//go:noinline
func (f norm) emit(s *site) Value {
	return s.widened(func(s *site) Value {
		g, x := s.math(), s.vector(0, s.n)
		if len(s.args) == 2 {
			x = g.Difference(x, s.vector(1, s.n))
		}
		return Value{f(g, x)}
	})
}

func dot(g gen, x, y Value) Value { return Value{g.Dot(x, y)} }

// twoResults gives component i of the result, and of what is stored through the
// last argument.
type twoResults func(s *site, i int) (result, stored *ir.Value)

//go:noinline
func (f twoResults) emit(s *site) Value {
	return s.widened(func(s *site) Value {
		last, out := len(s.args)-1, make(Value, s.n)
		whole := s.Params[last].Elem
		k := whole.Lane()
		for i := range out {
			result, stored := f(s, i)
			if k == types.Half {
				stored = Convert(s.B, stored, types.Float, k)
			}
			at := int64(i * k.Size())
			s.B.StoreIn(ir.SpanOf(at, int64(k.Size()), whole.Size(), whole.Align()), Cells[k], s.B.Advance(s.pointer(last), at), stored, 0)
			out[i] = result
		}
		return out
	})
}

func frexp(s *site, i int) (_, _ *ir.Value)   { return s.math().Frexp(s.lane(0, i)) }
func lgammaR(s *site, i int) (_, _ *ir.Value) { return s.math().Lgamma(s.lane(0, i)) }
func modf(s *site, i int) (_, _ *ir.Value)    { return s.math().Modf(s.lane(0, i)) }
func remquo(s *site, i int) (_, _ *ir.Value)  { return s.math().Remquo(s.lane(0, i), s.lane(1, i)) }
func sincos(s *site, i int) (_, _ *ir.Value) {
	return s.apply(ir.Sin, s.lane(0, i)), s.apply(ir.Cos, s.lane(0, i))
}

func fract(s *site, i int) (fraction, floor *ir.Value) {
	fraction, floor = s.math().Fract(s.lane(0, i))
	if s.kind == types.Half { // it must not round up to 1
		fraction = s.B.Op(ir.OpFMin, s.B.Float(ir.F32, 1-0x1p-11), fraction)
	}
	return fraction, floor
}

func recip(s *site, x Value) *ir.Value { return s.apply(ir.Divide, s.B.Float(ir.F32, 1), x[0]) }

// fma computes halves as doubles, since a float would round twice.
func fma(s *site, x Value) *ir.Value {
	if s.kind != types.Half {
		return s.B.Apply(ir.OpFMA, x...)
	}
	return Convert(s.B, s.B.Apply(ir.OpFMA, convertAll(s.B, x, types.Half, types.Double)...), types.Double, types.Half)
}

func nextafter(s *site, x Value) *ir.Value {
	if s.kind != types.Half {
		return s.math().Nextafter(x[0], x[1])
	}
	b, f := s.B, convertAll(s.B, x, types.Half, types.Float)
	next := s.math().StepTowards(f[0], f[1], x[0], b.Imm(ir.OpAnd, x[1], 0x8000))
	differ := b.Op(ir.OpOr, b.Op(ir.OpFLt, f[0], f[1]), b.Op(ir.OpFLt, f[1], f[0]))
	return b.Select(differ, next, b.Select(b.Op(ir.OpFNe, f[0], f[0]), x[0], x[1]))
}

func nan(s *site, x Value) *ir.Value {
	quiet := [...]int64{0x7e00, 0x7fc00000, 0x7ff8 << 48}[s.kind-types.Half]
	return s.B.Recast(s.B.Imm(ir.OpOr, x[0], quiet), Types[s.kind])
}
