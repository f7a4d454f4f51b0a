package lib

import (
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/builtin/mathgen"
)

type gen = mathgen.Gen

func (t table) addMath() {
	for name, op := range map[string]ir.Op{
		"fabs": ir.OpFAbs, "sqrt": ir.OpSqrt, "rsqrt": ir.OpRSqrt,
		"floor": ir.OpFloor, "ceil": ir.OpCeil, "trunc": ir.OpFTrunc, "rint": ir.OpRint,
	} {
		t.add(name, "T T", floats, direct(op))
	}
	for name, f := range map[string]func(gen, *ir.Value) *ir.Value{
		"exp": gen.Exp, "exp2": gen.Exp2, "exp10": gen.Exp10, "expm1": gen.Expm1,
		"log": gen.Log, "log2": gen.Log2, "log10": gen.Log10, "log1p": gen.Log1p,
		"sin": gen.Sin, "cos": gen.Cos, "tan": gen.Tan,
		"sinpi": gen.Sinpi, "cospi": gen.Cospi, "tanpi": gen.Tanpi,
		"asin": gen.Asin, "acos": gen.Acos, "atan": gen.Atan,
		"asinpi": gen.Asinpi, "acospi": gen.Acospi, "atanpi": gen.Atanpi,
		"sinh": gen.Sinh, "cosh": gen.Cosh, "tanh": gen.Tanh,
		"asinh": gen.Asinh, "acosh": gen.Acosh, "atanh": gen.Atanh,
		"erf": gen.Erf, "erfc": gen.Erfc, "tgamma": gen.Tgamma, "lgamma": lgamma,
		"cbrt": gen.Cbrt, "round": gen.Round, "logb": gen.Logb,
	} {
		t.add(name, "T T", floats, unary(f))
	}
	for name, f := range map[string]func(gen, *ir.Value, *ir.Value) *ir.Value{
		"pow": gen.Pow, "powr": gen.Powr, "atan2": gen.Atan2, "atan2pi": gen.Atan2pi, "hypot": gen.Hypot,
		"fmin": gen.Fmin, "fmax": gen.Fmax, "minmag": gen.Minmag, "maxmag": gen.Maxmag,
		"fmod": gen.Fmod, "remainder": gen.Remainder, "fdim": gen.Fdim, "copysign": gen.Copysign,
	} {
		t.add(name, "T T T", floats, binary(f))
	}
	t.add("pown", "T T I", floats, binary(gen.Pown))
	t.add("rootn", "T T I", floats, binary(gen.Rootn))
	t.add("ldexp", "T T I", floats, binary(gen.Ldexp))
	t.add("ilogb", "I T", floats, unary(gen.Ilogb))
	t.add("mad", "T T T T", floats, direct(ir.OpFMA))
	t.add("fma", "T T T T", floats, lanewise(fma))
	t.add("nextafter", "T T T", floats, lanewise(nextafter))
	t.add("nan", "T U", floats&^(1<<types.Half), lanewise(nan))
	t.add("nan", "T U", 1<<types.Half, lanewise(nan)) // no half is among its arguments
	t.addTwoResults()
	t.addNative()
}

// addTwoResults adds the functions that store a second result through a pointer.
func (t table) addTwoResults() {
	add := func(name, sig string, f func(g gen, x *ir.Value) (_, _ *ir.Value)) {
		t.add(name, sig, floats, twoResults(func(s *site, i int) (_, _ *ir.Value) { return f(s.math(), s.lane(0, i)) }))
	}
	add("frexp", "T T *I", gen.Frexp)
	add("lgamma_r", "T T *I", gen.Lgamma)
	add("modf", "T T *T", gen.Modf)
	add("sincos", "T T *T", func(g gen, x *ir.Value) (_, _ *ir.Value) { return g.Sin(x), g.Cos(x) })
	t.add("remquo", "T T T *I", floats, twoResults(func(s *site, i int) (_, _ *ir.Value) {
		return s.math().Remquo(s.lane(0, i), s.lane(1, i))
	}))
	t.add("fract", "T T *T", floats, twoResults(func(s *site, i int) (_, _ *ir.Value) {
		fraction, floor := s.math().Fract(s.lane(0, i))
		if s.kind == types.Half {
			fraction = s.B.Op(ir.OpFMin, s.B.Float(ir.F32, 1-0x1p-11), fraction)
		}
		return fraction, floor
	}))
}

// addNative adds the functions of reduced accuracy. The half_ ones have a bound
// and special cases to keep, so they are the full functions.
func (t table) addNative() {
	for _, name := range []string{"cos", "sin", "tan", "exp", "exp2", "exp10", "log", "log2", "log10", "powr", "sqrt", "rsqrt"} {
		full := t[name].forms[0]
		t.add("half_"+name, full.sig, single, full.emit)
		t.add("native_"+name, full.sig, single, func(s *site) Value {
			s.Env = &Env{B: s.B, FastMath: true}
			return full.emit(s)
		})
	}
	for _, prefix := range []string{"half_", "native_"} {
		t.add(prefix+"divide", "T T T", single, direct(ir.OpFDiv))
		t.add(prefix+"recip", "T T", single, lanewise(func(s *site, x Value) *ir.Value {
			return s.B.Op(ir.OpFDiv, s.B.Float(ir.F32, 1), x[0])
		}))
	}
}

func twoResults(f func(s *site, i int) (result, stored *ir.Value)) emitter {
	return widened(func(s *site) Value {
		last := len(s.args) - 1
		k := s.Params[last].Elem.Lane()
		return s.each(func(i int) *ir.Value {
			result, stored := f(s, i)
			if k == types.Half {
				stored = Convert(s.B, stored, types.Float, k)
			}
			s.B.Store(cell(k), s.B.Advance(s.pointer(last), int64(i*k.Size())), stored, 0)
			return result
		})
	})
}

func lgamma(g gen, x *ir.Value) *ir.Value {
	log, _ := g.Lgamma(x)
	return log
}

// fma computes halves as doubles, since a float would round twice.
func fma(s *site, x Value) *ir.Value {
	if s.kind != types.Half {
		return s.B.Op(ir.OpFMA, x...)
	}
	return Convert(s.B, s.B.Op(ir.OpFMA, convertAll(s.B, x, types.Half, types.Double)...), types.Double, types.Half)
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
	return as(s.B, irType(s.kind), s.B.Imm(ir.OpOr, x[0], quiet))
}
