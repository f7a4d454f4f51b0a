package exact

import (
	"math"
	"testing"
)

func TestAgreesWithPackageMath(t *testing.T) {
	for name, f := range map[string]struct {
		fine  func(Real) Real
		rough func(float64) float64
	}{
		"exp": {Exp, math.Exp}, "expm1": {Expm1, math.Expm1}, "log": {Log, math.Log}, "log1p": {Log1p, math.Log1p},
		"sin": {Sin, math.Sin}, "cos": {Cos, math.Cos}, "atan": {Atan, math.Atan}, "erf": {Erf, math.Erf}, "erfc": {Erfc, math.Erfc},
		"asin":   {func(x Real) Real { return Asin(x.Scale(-5)) }, func(x float64) float64 { return math.Asin(x / 32) }},
		"lgamma": {Lgamma, func(x float64) float64 { return math.Log(math.Gamma(x)) }},
	} {
		for _, x := range []float64{1e-20, 0.1, 0.6, 1.5, 4.9, 5.1, 25} {
			if got, want := f.fine(Of(x)).Float(), f.rough(x); math.Abs(got/want-1) > 1e-14 {
				t.Errorf("%s(%v) is %v, want %v", name, x, got, want)
			}
		}
	}
}

func TestIdentitiesHoldBeyondDoubles(t *testing.T) {
	x, huge := Of(0.7), Of(1e300)
	for name, one := range map[string]Real{
		"exp and log":           Exp(Log(Of(1234.5))).Over(1234.5),
		"sin and asin":          Sin(Asin(x)).Div(x),
		"a huge angle":          Sin(huge).Mul(Cos(huge)).Scale(1).Div(Sin(huge.Scale(1))),
		"pi":                    Atan(Of(1)).Scale(2).Div(Pi()),
		"gamma of a half":       Exp(Lgamma(Of(0.5)).Scale(1)).Div(Pi()),
		"the two forms of erfc": Erfc(Of(erfTail)).Div(Erfc(Of(erfTail + 0x1p-50))).Div(Erfc(Of(erfTail + 0x1p-50)).Div(Erfc(Of(erfTail + 0x1p-49)))),
	} {
		if err := math.Abs(one.Plus(-1).Float()); err > 0x1p-90 {
			t.Errorf("%s: off by %g", name, err)
		}
	}
}
