package golang

import (
	"fmt"
	"go/constant"
	"go/types"
	"math"
	"strings"
)

// The functions of math and math/bits that are not listed here, and those of math/cmplx,
// are translated from their source.

// A mathFunc is a function of C whose arguments and result are floats of one type. If its
// name ends in _, the type's name follows.
type mathFunc struct {
	c string
	// narrowing says what the function for floats gives, beside the one for doubles.
	narrowing narrowing
}

type narrowing uint8

const (
	keeps  narrowing = iota // the same number
	rounds                  // that number as a float, or one very near it
)

var mathFuncs = map[string]mathFunc{
	"Abs": {"fabs", keeps}, "Floor": {"floor", keeps}, "Ceil": {"ceil", keeps}, "Trunc": {"trunc", keeps},
	"Round": {"round", keeps}, "RoundToEven": {"rint", keeps}, "Copysign": {"copysign", keeps},
	"Mod": {"fmod", keeps}, "Remainder": {"remainder", keeps}, "Max": {"go_math_max_", keeps}, "Min": {"go_math_min_", keeps},

	"Sqrt": {"go_sqrt_", rounds}, "Cbrt": {"cbrt", rounds}, "Hypot": {"hypot", rounds}, "FMA": {"fma", rounds}, "Pow": {"pow", rounds},
	"Exp": {"exp", rounds}, "Exp2": {"exp2", rounds}, "Expm1": {"expm1", rounds},
	"Log": {"log", rounds}, "Log2": {"log2", rounds}, "Log10": {"log10", rounds}, "Log1p": {"log1p", rounds},
	"Sin": {"sin", rounds}, "Cos": {"cos", rounds}, "Tan": {"tan", rounds},
	"Asin": {"asin", rounds}, "Acos": {"acos", rounds}, "Atan": {"atan", rounds}, "Atan2": {"atan2", rounds},
	"Sinh": {"sinh", rounds}, "Cosh": {"cosh", rounds}, "Tanh": {"tanh", rounds},
	"Asinh": {"asinh", rounds}, "Acosh": {"acosh", rounds}, "Atanh": {"atanh", rounds},
	"Erf": {"erf", rounds}, "Erfc": {"erfc", rounds}, "Gamma": {"tgamma", rounds},
}

func (f mathFunc) call(ctype string, args []string) string {
	name := f.c
	if strings.HasSuffix(name, "_") {
		name += ctype
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}

// mathCall applies a function to stable arguments.
func (k *kernel) mathCall(f mathFunc, t types.Type, args []value) value {
	var wide, narrow []string
	for i, a := range args {
		wide = append(wide, a.c)
		switch {
		case a.exact:
			narrow = append(narrow, a.narrow)
		case f.c == "pow" && i == 1 && args[0].known == nil && isModest(a):
			narrow = append(narrow, scalarConstant(a.known, float32Type).c)
		}
	}
	out := expression(t, f.call(k.ctype(t), wide))
	if len(narrow) == len(args) && !k.atBuildTime {
		out.narrow, out.exact = f.call("float", narrow), f.narrowing == keeps
	}
	return out
}

// isModest reports whether an exponent is a constant, such as 2.2, whose rounding to a
// float32 changes a power in its last digits alone.
func isModest(exponent value) bool {
	if exponent.known == nil {
		return false
	}
	f, _ := constant.Float64Val(constant.ToFloat(exponent.known))
	whole := float64(float32(f)) == math.Round(f) // which would give a negative base a power
	return math.Abs(f) <= 8 && !whole
}

func (f mathFunc) intrinsic(k *kernel, results *types.Tuple, args []value) []value {
	return []value{k.mathCall(f, results.At(0).Type(), args)}
}

// floatTest is formula for a question about a float, which an exact narrow one answers too.
func floatTest(text string) intrinsic {
	return func(k *kernel, results *types.Tuple, args []value) []value {
		x := args[0]
		if x.exact {
			x.c = x.narrow
		}
		return formula(text)(k, results, append([]value{x}, args[1:]...))
	}
}

// floatConstant is formula for a double that a float holds too.
func floatConstant(text string) intrinsic {
	return func(k *kernel, results *types.Tuple, args []value) []value {
		narrow := formula(text)(k, types.NewTuple(types.NewVar(0, nil, "", float32Type)), args)[0]
		out := formula(text)(k, results, args)
		out[0].narrow, out[0].exact = narrow.c, true
		return out
	}
}

func init() {
	for name, f := range mathFuncs {
		intrinsics["math."+name] = f.intrinsic
		intrinsics[kernPath+"."+name] = f.intrinsic // of which kern has some
	}
	intrinsics[kernPath+".Rsqrt"] = mathFunc{"rsqrt", rounds}.intrinsic
	intrinsics["math.Sincos"] = func(k *kernel, _ *types.Tuple, args []value) []value {
		return []value{k.mathCall(mathFuncs["Sin"], float64Type, args), k.mathCall(mathFuncs["Cos"], float64Type, args)}
	}
	intrinsics["math.IsNaN"] = floatTest("$1 != $1")
	intrinsics["math.IsInf"] = floatTest("($2 >= 0 & $1 == INFINITY) | ($2 <= 0 & $1 == -INFINITY)")
	intrinsics["math.Signbit"] = floatTest("signbit($1) != 0")
	intrinsics["math.Inf"] = floatConstant("$1 >= 0 ? INFINITY : -INFINITY")
	intrinsics["math.NaN"] = floatConstant("as_float(0x7fc00000)")
	intrinsics["math.Float32bits"] = formula("as_uint($1)")
	intrinsics["math.Float64bits"] = formula("as_ulong($1)")
	intrinsics["math.Float32frombits"] = formula("as_float($1)")
	intrinsics["math.Float64frombits"] = formula("as_double($1)")

	for _, suffix := range []string{"", "8", "16", "32", "64"} {
		addBitFunctions(suffix)
	}
}

// addBitFunctions adds the functions of math/bits for one width.
func addBitFunctions(suffix string) {
	width, ctype := suffix, map[string]string{"": "ulong", "8": "uchar", "16": "ushort", "32": "uint", "64": "ulong"}[suffix]
	if suffix == "" {
		width = "64"
	}
	add := func(name, format string) {
		intrinsics["math/bits."+name+suffix] = formula(strings.NewReplacer("$T", ctype, "$W", width).Replace(format))
	}
	add("OnesCount", "popcount(($T)$1)")
	add("LeadingZeros", "clz(($T)$1)")
	add("Len", "$W - clz(($T)$1)")
	add("TrailingZeros", "popcount(($T)(~$1 & ($1 - 1)))") // OpenCL C 1.2 has no ctz
	add("RotateLeft", "rotate(($T)$1, ($T)($2 & ($W - 1)))")
	intrinsics["math/bits.Mul"+suffix] = func(_ *kernel, _ *types.Tuple, args []value) []value {
		x, y := args[0], args[1]
		return []value{expression(x.typ, fmt.Sprintf("mul_hi(%s, %s)", x.c, y.c)), expression(x.typ, fmt.Sprintf("(%s * %s)", x.c, y.c))}
	}
}
