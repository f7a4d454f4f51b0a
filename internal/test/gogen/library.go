package gogen

import "fmt"

// A libraryCall is a use of the standard library that has one exact result.
type libraryCall struct {
	format string
	params []*typ
}

func use(format string, params ...*typ) libraryCall { return libraryCall{format, params} }

var libraryCalls = map[kind][]libraryCall{
	integer: append(bitsCalls(),
		use("bits.ReverseBytes16(%s)", uint16T),
		use("bits.ReverseBytes32(%s)", uint32T),
		use("bits.ReverseBytes64(%s)", uint64T),
		use("lib.Both(bits.Add32(%s, %s, %s&1))", uint32T, uint32T, uint32T),
		use("lib.Both(bits.Add64(%s, %s, %s&1))", uint64T, uint64T, uint64T),
		use("lib.Both(bits.Sub32(%s, %s, %s&1))", uint32T, uint32T, uint32T),
		use("lib.Both(bits.Sub64(%s, %s, %s&1))", uint64T, uint64T, uint64T),
		use("lib.Both(bits.Mul32(%s, %s))", uint32T, uint32T),
		use("lib.Both(bits.Mul64(%s, %s))", uint64T, uint64T),
		use("lib.Both(bits.Div32(%s&7, %s, %s|8))", uint32T, uint32T, uint32T),
		use("lib.Both(bits.Div64(%s&7, %s, %s|8))", uint64T, uint64T, uint64T),
		use("bits.Rem64(%s, %s, %s|1)", uint64T, uint64T, uint64T),
		use("lib.Second(math.Frexp(%s))", float64T),
		use("math.Ilogb(%s)", float64T),
		use("math.Float32bits(lib.Number(%s))", float32T),
		use("cmp.Compare(%s, %s)", float32T, float32T),
	),
	float: {
		use("math.Abs(%s)", float64T),
		use("math.Sqrt(%s)", float64T),
		use("math.Floor(%s)", float64T),
		use("math.Ceil(%s)", float64T),
		use("math.Trunc(%s)", float64T),
		use("math.Round(%s)", float64T),
		use("math.RoundToEven(%s)", float64T),
		use("math.Logb(%s)", float64T),
		use("math.Max(%s, %s)", float64T, float64T),
		use("math.Min(%s, %s)", float64T, float64T),
		use("math.Dim(%s, %s)", float64T, float64T),
		use("math.Mod(%s, %s)", float64T, float64T),
		use("math.Remainder(%s, %s)", float64T, float64T),
		use("math.Nextafter(%s, %s)", float64T, float64T),
		use("math.Nextafter32(%s, %s)", float32T, float32T),
		use("math.Copysign(%s, lib.Number(%s))", float64T, float64T),
		use("math.FMA(%s, %s, %s)", float64T, float64T, float64T),
		use("kern.FMA(%s, %s, %s)", float32T, float32T, float32T),
		use("math.Ldexp(%s, int(%s))", float64T, int16T),
		use("lib.First(math.Frexp(%s))", float64T),
		use("lib.First(math.Modf(%s))", float64T),
		use("lib.Second(math.Modf(%s))", float64T),
		use("math.Inf(%s)", intT),
		use("math.NaN()"),
		use("math.Float32frombits(%s)", uint32T),
		use("math.Float64frombits(%s)", uint64T),
	},
	boolean: {
		use("math.IsNaN(%s)", float64T),
		use("math.IsNaN(float64(%s))", float32T),
		use("math.IsInf(%s, %s)", float64T, intT),
		use("math.Signbit(lib.Number(%s))", float64T),
		use("cmplx.IsNaN(%s)", complex128T),
		use("cmplx.IsInf(%s)", complex128T),
	},
}

// bitsCalls lists the functions that math/bits has for each size.
func bitsCalls() []libraryCall {
	var calls []libraryCall
	for _, t := range []*typ{uintT, uint8T, uint16T, uint32T, uint64T} {
		size := t.name[len("uint"):]
		for _, name := range []string{"LeadingZeros", "TrailingZeros", "OnesCount", "Len", "Reverse"} {
			calls = append(calls, use("bits."+name+size+"(%s)", t))
		}
		calls = append(calls, use("bits.RotateLeft"+size+"(%s, %s)", t, intT))
	}
	return calls
}

func (g *generator) library(t *typ) string {
	call := pick(g, libraryCalls[t.kind]...)
	var args []any
	for _, p := range call.params {
		args = append(args, g.expr(p))
	}
	return convert(t, fmt.Sprintf(call.format, args...))
}
