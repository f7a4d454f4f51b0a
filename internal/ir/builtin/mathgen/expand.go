package mathgen

import (
	"sync/atomic"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

var (
	ofOne = [ir.Divide]func(Gen, val) val{
		ir.Sqrt: Gen.sqrt, ir.Rsqrt: func(g Gen, x val) val { return g.B.Unary(ir.OpRSqrt, x) }, ir.Cbrt: Gen.Cbrt,
		ir.Exp: Gen.Exp, ir.Exp2: Gen.Exp2, ir.Exp10: Gen.Exp10, ir.Expm1: Gen.Expm1,
		ir.Log: Gen.Log, ir.Log2: Gen.Log2, ir.Log10: Gen.Log10, ir.Log1p: Gen.Log1p,
		ir.Sin: Gen.Sin, ir.Cos: Gen.Cos, ir.Tan: Gen.Tan, ir.Sinpi: Gen.Sinpi, ir.Cospi: Gen.Cospi, ir.Tanpi: Gen.Tanpi,
		ir.Asin: Gen.Asin, ir.Acos: Gen.Acos, ir.Atan: Gen.Atan, ir.Asinpi: Gen.Asinpi, ir.Acospi: Gen.Acospi, ir.Atanpi: Gen.Atanpi,
		ir.Sinh: Gen.Sinh, ir.Cosh: Gen.Cosh, ir.Tanh: Gen.Tanh, ir.Asinh: Gen.Asinh, ir.Acosh: Gen.Acosh, ir.Atanh: Gen.Atanh,
		ir.Erf: Gen.Erf, ir.Erfc: Gen.Erfc, ir.Tgamma: Gen.Tgamma,
		ir.Lgamma: func(g Gen, x val) val {
			log, _ := g.Lgamma(x)
			return log
		},
	}
	ofTwo = [ir.NumFunctions]func(Gen, val, val) val{
		ir.Divide: Gen.div, ir.Pow: Gen.Pow, ir.Powr: Gen.Powr, ir.Atan2: Gen.Atan2, ir.Atan2pi: Gen.Atan2pi,
		ir.Hypot: Gen.Hypot, ir.Fmod: Gen.Fmod, ir.Remainder: Gen.Remainder, ir.Pown: Gen.Pown, ir.Rootn: Gen.Rootn,
	}
)

// Emit builds a function from plain operations. [ir.Half] has a bound and special cases
// to keep, so it gets the precise code.
func Emit(b *ir.Builder, m ir.Math, args []*ir.Value) *ir.Value {
	g := &Generator{B: b, T: args[0].Type, Fast: m.Accuracy >= ir.Fast}
	if len(args) == 1 {
		return ofOne[m.Function](g, args[0])
	}
	return ofTwo[m.Function](g, args[0], args[1])
}

// Expand replaces each [ir.OpMath] of a kernel and its callees by what [Emit] builds,
// unless the target keeps it. With no keeps, all go.
func Expand(kernel *ir.Func, keeps func(v *ir.Value) bool) {
	goes := func(v *ir.Value) bool { return v.Op == ir.OpMath && (keeps == nil || !keeps(v)) }
	expand := func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !goes(v) {
			return nil
		}
		return Emit(b, v.Math(), v.Args)
	}
	for _, f := range kernel.Funcs() {
		for v := range f.Values() {
			if goes(v) {
				kernel.Within(f, func() { f.Rewrite(expand) })
				break
			}
		}
	}
	kernel.ShareRegions()
}

// sizes remembers the results of [Size], for floats and for doubles.
var sizes [ir.NumFunctions][ir.NumAccuracies][2]atomic.Int32

// Size returns how many values and blocks [Emit] makes, if no argument is a constant.
func Size(m ir.Math, t ir.Type) int {
	size := &sizes[m.Function][m.Accuracy][t-ir.F32]
	if size.Load() == 0 {
		b := ir.NewBuilder(ir.NewFunc(""))
		var args []*ir.Value
		for i, operand := range m.Function.Operands(t) {
			lists.Push(&args, b.Emit(ir.OpArg, operand, uint64(i)))
		}
		Emit(b, m, args)
		// Constants are left out, since a kernel has each only once.
		size.Store(int32(b.Func.Size() + b.Func.NumBlocks() - len(args) - 1))
	}
	return int(size.Load())
}
