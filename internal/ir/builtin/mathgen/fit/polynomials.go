package main

import (
	"math"

	"github.com/cleat-go/cleat/internal/ir/builtin/mathgen/exact"
)

// polynomial describes a fit. Each pair is for float and for double.
type polynomial struct {
	name, doc string
	lo        float64
	hi        [2]float64
	tolerance [2]float64 // in units of 2^-24 and 2^-53
	at        target
}

// target returns the value at u for a type of so many bits, and the factor by
// which an error in it shows in the function that uses it: mostly as a
// relative error.
type target func(u number, bits int) (value, weight number)

// The ranges have some room for the rounding of the step that reduces to them.
const (
	halfLn2   = 0.3467
	logLo     = math.Sqrt2/2 - 1.0001
	logHi     = math.Sqrt2 - 0.9999
	quarterPi = math.Pi/4 + 0.004
	halfPi    = math.Pi/2 + 0.004
)

func both(x float64) [2]float64 { return [2]float64{x, x} }

var polynomials = []polynomial{
	{"expPoly", "(e^u - 1)/u", -halfLn2, both(halfLn2), both(1.7), exponential(math.E)},
	{"exp2Poly", "(2^u - 1)/u", -0.5001, both(0.5001), both(1.7), exponential(2)},
	{"exp10Poly", "(10^u - 1)/u", -0.1506, both(0.1506), both(1), exponential(10)},
	{"expm1Poly", "(e^u - 1 - u)/u^2", -halfLn2, both(halfLn2), both(0.3), func(u number, _ int) (_, _ number) {
		return afterLinear(u, exact.Expm1(u))
	}},
	{"sinhPoly", "(sinh(x) - x)/x^3 in u = x^2", 0, both(halfLn2 * halfLn2), both(0.4), odd(func(x number) number {
		return exact.Expm1(x).Sub(exact.Expm1(x.Neg())).Scale(-1)
	})},
	{"coshPoly", "(cosh(x) - 1)/x^2 in u = x^2", 0, both(halfLn2 * halfLn2), both(0.2), func(u number, _ int) (_, _ number) {
		return exact.Expm1(u.Sqrt()).Add(exact.Expm1(u.Sqrt().Neg())).Scale(-1).Div(u), u
	}},

	{"logPoly", "(log(1+u) - u)/u^2", logLo, both(logHi), both(0.7), func(u number, _ int) (_, _ number) {
		return afterLinear(u, exact.Log1p(u))
	}},
	{"log1pPoly", "(log(1+u) - u)/u^2, more closely", logLo, both(logHi), both(0.2), func(u number, _ int) (_, _ number) {
		return afterLinear(u, exact.Log1p(u))
	}},
	{"log2Poly", "log2(1+u)/u", logLo, both(logHi), both(0.8), logarithm(2)},
	{"log10Poly", "log10(1+u)/u", logLo, both(logHi), both(1), logarithm(10)},
	{"roughLog2Poly", "log2(1+u)/u, for a small absolute error in the logarithm", logLo, both(logHi), both(5.5), func(u number, _ int) (_, _ number) {
		return exact.Log1p(u).Div(exact.Ln2()).Div(u), u
	}},
	{"wideLogPoly", "(2*atanh(s) - 2*s - 2/3*s^3)/s^5 in u = s^2", 0, both(0.0295), [2]float64{0.002, 0.0005}, func(u number, _ int) (_, _ number) {
		s := u.Sqrt()
		twice := exact.Log1p(s).Sub(exact.Log1p(s.Neg())).Div(s)
		return twice.Plus(-2).Sub(u.Over(1.5)).Div(u).Div(u), u.Mul(u).Div(twice)
	}},
	{"cbrtPoly", "(1+u)^(-1/3), to be refined", logLo, both(logHi), [2]float64{500, 0x1p38}, func(u number, _ int) (_, _ number) {
		return exact.Exp(exact.Log1p(u).Over(-3)), exact.Of(1)
	}},

	{"sinPoly", "(sin(x) - x)/x^3 in u = x^2", 0, both(halfPi * halfPi), both(0.5), func(u number, bits int) (_, _ number) {
		// Leaning low by just this much keeps rounding errors from taking a
		// float's sine past 1, yet lets it reach 1. A double's is clamped.
		value, weight := odd(exact.Sin)(u, bits)
		if bits == 24 {
			value = value.Plus(-0.055 * 0x1p-24)
		}
		return value, weight
	}},
	{"sinpiPoly", "sin(pi*x)/x in u = x^2", 0, both(0.25), both(0.7), func(u number, _ int) (_, _ number) {
		return relative(exact.Sin(u.Sqrt().Mul(exact.Pi())).Div(u.Sqrt()))
	}},
	{"tanPoly", "(tan(x) - x)/x^3 in u = x^2", 0, both(quarterPi * quarterPi), both(0.5), odd(func(x number) number {
		return exact.Sin(x).Div(exact.Cos(x))
	})},
	{"asinPoly", "(asin(x) - x)/x^3 in u = x^2", 0, both(0.25), both(0.3), odd(exact.Asin)},
	{"atanPoly", "(atan(x) - x)/x^3 in u = x^2", 0, both(1), both(2), odd(exact.Atan)},

	{"erfPoly", "log(erfc(u))/u", 0, [2]float64{4, 6}, both(5), func(u number, _ int) (_, _ number) {
		return exact.Log(exact.Erfc(u)).Div(u), u.Mul(exact.Erfc(u)).Div(exact.Erf(u))
	}},
	{"erfcPoly", "erfc(x) * e^(x^2) * (x+3) in u = (x-3)/(x+3)", -1, [2]float64{0.56, 0.81}, both(3), func(u number, _ int) (_, _ number) {
		x := u.Plus(1).Div(u.Neg().Plus(1)).Times(3)
		return relative(exact.Erfc(x).Mul(exact.Exp(x.Mul(x))).Mul(x.Plus(3)))
	}},
	{"stirlingPoly", "x times what Stirling's formula lacks of lgamma(x), in u = 1/x^2", 0, both(1.0 / 64), both(0.05), func(u number, _ int) (_, _ number) {
		x := exact.Of(1).Div(u.Sqrt())
		formula := x.Plus(-0.5).Mul(exact.Log(x)).Sub(x).Add(exact.Log(exact.Pi().Scale(1)).Scale(-1))
		return exact.Lgamma(x).Sub(formula).Mul(x), u.Sqrt()
	}},
}

func relative(value number) (_, weight number) { return value, exact.Of(1).Div(value) }

// afterLinear describes the rest of a function whose value y at u starts with u.
func afterLinear(u, y number) (value, weight number) { return y.Sub(u).Div(u).Div(u), u.Mul(u).Div(y) }

func exponential(base float64) target {
	return func(u number, _ int) (_, _ number) {
		y := exact.Expm1(u)
		if base != math.E {
			y = exact.Expm1(u.Mul(exact.Log(exact.Of(base))))
		}
		return y.Div(u), u.Div(y.Plus(1))
	}
}

func logarithm(base float64) target {
	return func(u number, _ int) (_, _ number) {
		return relative(exact.Log1p(u).Div(exact.Log(exact.Of(base))).Div(u))
	}
}

// odd describes the rest of an odd function that starts with x.
func odd(f func(x number) number) target {
	return func(u number, _ int) (_, _ number) {
		ratio := f(u.Sqrt()).Div(u.Sqrt())
		return ratio.Plus(-1).Div(u), u.Div(ratio)
	}
}
