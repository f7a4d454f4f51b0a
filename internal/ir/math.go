package ir

import "strings"

// A Function is a function of mathematics that a GPU may have an instruction or a
// library for. Its arguments and special cases are those of OpenCL's of the same name.
type Function uint8

// The functions of one argument, then those of two, and last those whose second is an I32.
const (
	Sqrt Function = iota // if Precise, this and the next are ops of their own, as is Divide
	Rsqrt
	Cbrt
	Exp
	Exp2
	Exp10
	Expm1
	Log
	Log2
	Log10
	Log1p
	Sin
	Cos
	Tan
	Sinpi
	Cospi
	Tanpi
	Asin
	Acos
	Atan
	Asinpi
	Acospi
	Atanpi
	Sinh
	Cosh
	Tanh
	Asinh
	Acosh
	Atanh
	Erf
	Erfc
	Tgamma
	Lgamma

	Divide
	Pow
	Powr
	Atan2
	Atan2pi
	Hypot
	Fmod
	Remainder

	Pown
	Rootn

	NumFunctions
)

const functionNames = `sqrt rsqrt cbrt exp exp2 exp10 expm1 log log2 log10 log1p sin cos tan sinpi cospi tanpi
	asin acos atan asinpi acospi atanpi sinh cosh tanh asinh acosh atanh erf erfc tgamma lgamma
	divide pow powr atan2 atan2pi hypot fmod remainder pown rootn`

func (f Function) String() string { return strings.Fields(functionNames)[f] }

// Operands returns the types of the arguments for a result of type t.
func (f Function) Operands(t Type) []Type {
	switch {
	case f >= Pown:
		return []Type{t, I32}
	case f >= Divide:
		return []Type{t, t}
	}
	return []Type{t}
}

// Accuracy says how near a function's result must come.
type Accuracy uint8

// The accuracies, from the strictest.
const (
	Precise Accuracy = iota // OpenCL's bounds and special cases
	Half                    // about ten bits, with the special cases
	Fast                    // the bounds of relaxed math; any result for an infinity or a NaN
	Native                  // whatever the machine does fastest
	NumAccuracies
)

func (a Accuracy) String() string { return [...]string{"precise", "half", "fast", "native"}[a] }

// Math is what an OpMath computes. No engine runs one: a target has an instruction
// for it, or has package mathgen expand it.
type Math struct {
	Function Function
	Accuracy Accuracy
}

// Aux encodes m.
func (m Math) Aux() uint64 { return uint64(m.Accuracy)<<8 | uint64(m.Function) }

// Math decodes the Aux of v.
func (v *Value) Math() Math { return Math{Function(v.Aux), Accuracy(v.Aux >> 8)} }

func mathTypes(v *Value) bool {
	m := v.Math()
	known := m.Function < NumFunctions && m.Accuracy < NumAccuracies
	return known && v.Type.IsFloat() && typed(v.Type, m.Function.Operands(v.Type)...)(v)
}
