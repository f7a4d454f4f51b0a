package lib_test

import (
	"fmt"
	"math"
	"math/big"
	"testing"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/ir/builtin/mathgen/exact"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/test/kerneltest"
)

// The bounds are those of the OpenCL C specification's table for the full profile.

type number = exact.Real

var of = exact.Of

func first(f func(float64) float64) func(x, y float64) float64 {
	return func(x, _ float64) float64 { return f(x) }
}

// unary describes a function whose samples mostly lie between lo and hi.
func unary(expr string, ulps, lo, hi float64, rough func(float64) float64, fine func(number) number) mathCase {
	return mathCase{expr: expr, ulps: ulps, x: [2]float64{lo, hi}, rough: first(rough),
		fine: func(x, _ float64) number { return fine(of(x)) }}
}

func logBase(base float64) func(number) number {
	return func(x number) number { return exact.Log(x).Div(exact.Log(of(base))) }
}

func powerOf(base float64) func(number) number {
	return func(x number) number { return exact.Exp(x.Mul(exact.Log(of(base)))) }
}

func withSign(magnitude, x number) number { return magnitude.Times(float64(x.Sign())) }

func sinh(x number) number { return exact.Expm1(x).Sub(exact.Expm1(x.Neg())).Scale(-1) }
func cosh(x number) number { return exact.Exp(x).Add(exact.Exp(x.Neg())).Scale(-1) }

// lateOverflow mends Go's Sinh and Cosh, which overflow when Exp does.
func lateOverflow(f func(float64) float64) func(float64) float64 {
	return func(x float64) float64 {
		if math.Abs(x) > 700 && finite(x) {
			return f(x/2) * math.Exp(math.Abs(x)/2)
		}
		return f(x)
	}
}

// exp mends Go's Exp, which overflows early on some processors.
func exp(x float64) float64 { return math.Exp(x/2) * math.Exp(x/2) }

var exponentialCases = []mathCase{
	unary("exp(x)", 3, -110, 90, exp, exact.Exp),
	unary("exp(x)", 3, -750, 710, exp, exact.Exp),
	unary("exp2(x)", 3, -160, 130, math.Exp2, powerOf(2)),
	unary("exp10(x)", 3, -46, 40, func(x float64) float64 { return math.Pow(10, x) }, powerOf(10)),
	unary("expm1(x)", 3, -3, 3, math.Expm1, exact.Expm1),
	unary("log(x)", 3, 0.3, 3, math.Log, exact.Log),
	unary("log2(x)", 3, 0.3, 3, func(x float64) float64 { return math.Log(x) / math.Ln2 }, logBase(2)),
	unary("log10(x)", 3, 0.3, 3, func(x float64) float64 { return math.Log(x) / math.Ln10 }, logBase(10)),
	unary("log1p(x)", 2, -1, 2, math.Log1p, exact.Log1p),
	unary("sinh(x)", 4, -3, 3, lateOverflow(math.Sinh), sinh),
	unary("cosh(x)", 4, -3, 3, lateOverflow(math.Cosh), cosh),
	unary("tanh(x)", 5, -4, 4, math.Tanh, func(x number) number { return sinh(x).Div(cosh(x)) }),
	unary("asinh(x)", 4, -4, 4, math.Asinh, func(x number) number {
		return withSign(exact.Log1p(x.Mul(x).Div(x.Mul(x).Plus(1).Sqrt().Plus(1)).Add(x.Abs())), x)
	}),
	unary("acosh(x)", 4, 1, 2, math.Acosh, func(x number) number { return exact.Log(x.Mul(x).Plus(-1).Sqrt().Add(x)) }),
	unary("atanh(x)", 5, -1, 1, math.Atanh, func(x number) number { return exact.Log1p(x).Sub(exact.Log1p(x.Neg())).Scale(-1) }),
	unary("cbrt(x)", 2, -8, 8, math.Cbrt, func(x number) number { return withSign(exact.Exp(exact.Log(x.Abs()).Over(3)), x) }),
	unary("rsqrt(x)", 2, 0, 4, func(x float64) float64 { return 1 / math.Sqrt(x) }, func(x number) number { return of(1).Div(x.Sqrt()) }),
	{expr: "hypot(x, y)", ulps: 4, rough: math.Hypot, pair: func(x, u float64) float64 { return x * u },
		fine: func(x, y float64) number { return of(x).Times(x).Add(of(y).Times(y)).Sqrt() }},
}

func sinpi(x float64) float64 {
	r := math.Remainder(x, 2)
	if math.Abs(r) > 0.5 {
		r = math.Copysign(1, r) - r
	}
	if r == 0 {
		return math.Copysign(0, x)
	}
	return math.Sin(math.Pi * r)
}

func cospi(x float64) float64 { return sinpi(0.5 - math.Abs(math.Remainder(x, 2))) }

func fineSinpi(x number) number { return exact.SinPi(x.Float()) }
func fineCospi(x number) number { return exact.Cos(exact.Pi().Times(math.Remainder(x.Float(), 2))) }

func tanpi(x float64) float64 {
	if c := cospi(x); c != 0 {
		return sinpi(x) / c
	}
	return sinpi(x) * inf
}

func acos(x number) number { return exact.Pi().Scale(-1).Sub(exact.Asin(x)) }

func atan2(y, x float64) number {
	if x == 0 {
		return withSign(exact.Pi().Scale(-1), of(y))
	}
	return exact.Atan(of(y).Over(x)).Add(exact.Pi().Times(math.Copysign(0.5-math.Copysign(0.5, x), y)))
}

// roughAtan2 mends the sign that Go's Atan2 loses when the quotient underflows.
func roughAtan2(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) }

// inHalfTurns derives the case of an inverse function's pi form.
func inHalfTurns(expr string, ulps float64, c mathCase) mathCase {
	rough, fine := c.rough, c.fine
	c.expr, c.ulps = expr, ulps
	c.rough = func(x, y float64) float64 { return rough(x, y) / math.Pi }
	c.fine = func(x, y float64) number { return fine(x, y).Div(exact.Pi()) }
	return c
}

func tan(x number) number { return exact.Sin(x).Div(exact.Cos(x)) }

var (
	asinCase  = unary("asin(x)", 4, -1, 1, math.Asin, exact.Asin)
	acosCase  = unary("acos(x)", 4, -1, 1, math.Acos, acos)
	atanCase  = unary("atan(x)", 5, -3, 3, math.Atan, exact.Atan)
	atan2Case = mathCase{expr: "atan2(x, y)", ulps: 6, rough: roughAtan2, fine: atan2}
)

var trigonometricCases = []mathCase{
	unary("sin(x)", 4, -40000, 40000, math.Sin, exact.Sin),
	unary("cos(x)", 4, -40000, 40000, math.Cos, exact.Cos),
	unary("tan(x)", 5, -40000, 40000, math.Tan, tan),
	unary("sincos(x, &other)", 4, -2e9, 2e9, math.Sin, exact.Sin),
	unary("sincos(x, &other), other", 4, -2e9, 2e9, math.Cos, exact.Cos),
	unary("sinpi(x)", 4, -3, 3, sinpi, fineSinpi),
	unary("cospi(x)", 4, -3, 3, func(x float64) float64 { return cospi(x) + 0 }, fineCospi),
	unary("tanpi(x)", 6, -3, 3, tanpi, func(x number) number { return fineSinpi(x).Div(fineCospi(x)) }),
	asinCase, inHalfTurns("asinpi(x)", 5, asinCase),
	acosCase, inHalfTurns("acospi(x)", 5, acosCase),
	atanCase, inHalfTurns("atanpi(x)", 5, atanCase),
	atan2Case, inHalfTurns("atan2pi(x, y)", 6, atan2Case),
}

func lgamma(x number) number {
	if x.Sign() > 0 {
		return exact.Lgamma(x)
	}
	return exact.Log(exact.Pi().Div(fineSinpi(x).Mul(x).Abs())).Sub(exact.Lgamma(x.Neg()))
}

func gammaSign(x float64) float64 {
	switch s := sinpi(x); {
	case x > 0:
		return 1
	case s == 0 || math.IsNaN(s):
		return 0
	default:
		return math.Copysign(1, s)
	}
}

func roughLgamma(x float64) float64 {
	if a := math.Abs(x); a < 0x1p-60 || a == inf {
		return math.Abs(math.Log(a))
	}
	log, _ := math.Lgamma(x)
	return log
}

var specialCases = []mathCase{
	unary("erf(x)", 16, -6, 6, math.Erf, exact.Erf),
	unary("erfc(x)", 16, -5, 28, math.Erfc, exact.Erfc),
	unary("tgamma(x)", 16, -40, 40, math.Gamma, func(x number) number { return exact.Exp(lgamma(x)).Times(gammaSign(x.Float())) }),
	unary("tgamma(x)", 16, -190, 175, math.Gamma, func(x number) number { return exact.Exp(lgamma(x)).Times(gammaSign(x.Float())) }),
	// The specification sets no bound for lgamma.
	{expr: "lgamma(x)", ulps: 16, floor: 1, x: [2]float64{-10, 20}, rough: first(roughLgamma), fine: func(x, _ float64) number { return lgamma(of(x)) }},
	{expr: "lgamma_r(x, &whole), whole", x: [2]float64{-10, 2}, rough: first(gammaSign)},
}

func isOdd(y float64) bool { return math.Abs(math.Mod(y, 2)) == 1 }

func power(x float64, y number, odd bool) number {
	p := exact.Exp(exact.Log(of(math.Abs(x))).Mul(y))
	if odd {
		return withSign(p, of(x))
	}
	return p
}

func pow(x, y float64) number { return power(x, of(y), isOdd(y)) }

// roughPow avoids the errors of Go's Pow for great exponents.
func roughPow(x, y float64) float64 {
	if p := math.Pow(x, y); x == 0 || y == 0 || !finite(x) || !finite(y) || math.IsNaN(p) {
		return p
	}
	fraction, e := math.Frexp(math.Abs(x))
	log := math.Log(fraction)/math.Ln2 + float64(e)
	if e == 1 {
		log = math.Log(2*fraction) / math.Ln2
	}
	if isOdd(y) {
		return math.Copysign(math.Exp2(y*log), x)
	}
	return math.Exp2(y * log)
}

func powr(x, y float64) float64 {
	if math.IsNaN(y * math.Log(x)) {
		return nan
	}
	return roughPow(math.Abs(x), y)
}

func rootn(x, n float64) float64 {
	if n == 0 || x < 0 && !isOdd(n) {
		return nan
	}
	if isOdd(n) {
		return math.Copysign(roughPow(math.Abs(x), 1/n), x)
	}
	return roughPow(math.Abs(x), 1/n)
}

func powerCases() []mathCase {
	// These exponents spread the results over a float's range, and over a double's.
	spread := func(x, u float64) float64 {
		return math.Copysign(math.Exp2(10.1*math.Abs(u)), u) / math.Log2(math.Abs(x))
	}
	near, wide := [2]float64{0.5, 2}, [2]float64{-30, 30}
	cases := []mathCase{
		{expr: "pow(x, y)", ulps: 16, rough: roughPow, fine: pow, x: near, y: wide, pair: spread},
		{expr: "pow(x, rint(y))", ulps: 16, y: wide,
			rough: func(x, y float64) float64 { return roughPow(x, math.RoundToEven(y)) },
			fine:  func(x, y float64) number { return pow(x, math.RoundToEven(y)) }},
		{expr: "powr(x, y)", ulps: 16, rough: powr, fine: pow, x: near, y: wide, pair: spread},
		{expr: "pown(x, n)", ulps: 16, rough: roughPow, fine: pow, x: [2]float64{-2, 2}, y: wide, pair: spread},
		{expr: "rootn(x, n)", ulps: 16, rough: rootn, y: wide, fine: func(x, n float64) number { return power(x, of(1).Over(n), isOdd(n)) }},
	}
	// A constant exponent has code of its own.
	for _, y := range []float64{0, 2, 3, 16, -1, -8, -9, 0.5, 7.5, -1.5, 0.125, 2.25, -2.5, 2.75, 9.875, 10.25, 101} {
		cases = append(cases, mathCase{expr: fmt.Sprintf("pow(x, (T)%v)", y), ulps: 16, x: near,
			rough: func(x, _ float64) float64 { return roughPow(x, y) }, fine: func(x, _ float64) number { return pow(x, y) }})
	}
	return cases
}

// ignoringNaN gives f the rule of fmin and fmax.
func ignoringNaN(f func(x, y float64) float64) func(x, y float64) float64 {
	return func(x, y float64) float64 {
		switch {
		case math.IsNaN(x):
			return y
		case math.IsNaN(y):
			return x
		}
		return f(x, y)
	}
}

func byMagnitude(f func(x, y float64) float64) func(x, y float64) float64 {
	return ignoringNaN(func(x, y float64) float64 {
		switch m := f(math.Abs(x), math.Abs(y)); {
		case math.Abs(x) == math.Abs(y):
			return f(x, y)
		case m == math.Abs(x):
			return x
		}
		return y
	})
}

func eitherZero(x, y, got float64) bool { return x == 0 && y == 0 && got == 0 }

func remquo(x, y float64) float64 {
	r := math.Remainder(x, y)
	if math.IsNaN(r) || !finite(y) {
		return 0
	}
	rat := func(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }
	q := rat(x)
	q.Quo(q.Sub(q, rat(r)), rat(y))
	return float64(new(big.Int).Rem(q.Num(), big.NewInt(128)).Int64())
}

func fraction(x float64) float64 {
	if math.IsInf(x, 0) {
		return math.Copysign(0, x)
	}
	return math.Copysign(x-math.Trunc(x), x)
}

var exactCases = []mathCase{
	{expr: "sqrt(x)", rough: first(math.Sqrt)},
	{expr: "fabs(x)", rough: first(math.Abs)},
	{expr: "floor(x)", rough: first(math.Floor)},
	{expr: "ceil(x)", rough: first(math.Ceil)},
	{expr: "trunc(x)", rough: first(math.Trunc)},
	{expr: "rint(x)", rough: first(math.RoundToEven)},
	{expr: "round(x)", rough: first(math.Round)},
	{expr: "logb(x)", rough: first(math.Logb)},
	{expr: "copysign(x, y)", rough: math.Copysign, accept: func(_, y, _ float64) bool { return math.IsNaN(y) }},
	{expr: "fdim(x, y)", rough: func(x, y float64) float64 {
		if x <= y {
			return 0
		}
		return x - y
	}},
	{expr: "fmin(x, y)", rough: ignoringNaN(math.Min), accept: eitherZero},
	{expr: "fmax(x, y)", rough: ignoringNaN(math.Max), accept: eitherZero},
	{expr: "fmax((T)1, x)", rough: func(x, _ float64) float64 { return ignoringNaN(math.Max)(1, x) }},
	{expr: "clamp(x, y, (T)NAN)", rough: ignoringNaN(math.Max), accept: eitherZero},
	{expr: "clamp(x, (T)NAN, y)", rough: ignoringNaN(math.Min), accept: eitherZero},
	{expr: "minmag(x, y)", rough: byMagnitude(math.Min), accept: eitherZero},
	{expr: "maxmag(x, y)", rough: byMagnitude(math.Max), accept: eitherZero},
	{expr: "fmod(x, y)", rough: math.Mod},
	{expr: "remainder(x, y)", rough: math.Remainder},
	{expr: "remquo(x, y, &whole), whole", rough: remquo},
	{expr: "ldexp(x, n)", y: [2]float64{-300, 300}, rough: func(x, n float64) float64 {
		if !finite(x) {
			return x
		}
		f, _ := new(big.Float).SetMantExp(big.NewFloat(x), int(max(min(n, 5000), -5000))).Float64()
		return f
	}},
	{expr: "frexp(x, &whole)", rough: first(func(x float64) float64 { f, _ := math.Frexp(x); return f })},
	{expr: "frexp(x, &whole), whole", rough: first(func(x float64) float64 { _, e := math.Frexp(x); return float64(e) })},
	{expr: "ilogb(x) == FP_ILOGB0 ? -9999 : ilogb(x) == FP_ILOGBNAN ? 9999 : ilogb(x)",
		rough:  first(func(x float64) float64 { return float64(math.Ilogb(x)) }),
		accept: func(x, _, got float64) bool { return x == 0 && got == -9999 || !finite(x) && got == 9999 }},
	{expr: "modf(x, &other)", rough: first(fraction)},
	{expr: "modf(x, &other), other", rough: first(math.Trunc)},
	{expr: "fract(x, &other), other", rough: first(math.Floor)},
	{expr: "isnan(nan((ushort)5)) + isnan(nan(5u)) + isnan(nan(5ul)) + 0*ilogb(x)", rough: func(_, _ float64) float64 { return 3 }},
}

// The results of these depend on the type's precision.
func TestFractAndNextafter(t *testing.T) {
	engines := kerneltest.Engines(t)
	for _, ft := range []floatType{half, single, double} {
		fract := mathCase{expr: "fract(x, &other)", rough: first(func(x float64) float64 {
			if x == 0 || !finite(x) {
				return fraction(x)
			}
			return min(x-math.Floor(x), 1-math.Ldexp(1, -ft.precision))
		})}
		fract.check(t, engines, ft, lang.Options{})
		next := mathCase{expr: "nextafter(x, y)", rough: func(x, y float64) float64 {
			switch {
			case x < y:
				return ft.roundWith(math.Nextafter(x, y), math.Ceil)
			case x > y:
				return ft.roundWith(math.Nextafter(x, y), math.Floor)
			case math.IsNaN(x):
				return x
			}
			return y
		}}
		next.check(t, engines, ft, lang.Options{})
	}
}

// Programs take the root of 1 - cos(x)^2, and expect small whole results to be exact.
func TestMathKeepsItsLandmarks(t *testing.T) {
	kerneltest.OnEngines(t, func(t *testing.T, e driver.Engine) {
		for ft, spacing := range map[floatType]float64{single: 0x1p-23, double: 1e-12} {
			var nearPeak, counts []float64
			for i := -20000; i <= 20000; i++ {
				nearPeak = append(nearPeak, ft.round(math.Pi/2+float64(i)*spacing))
				counts = append(counts, float64(i%11))
			}
			for expr, xs := range map[string][]float64{
				"sin(x) <= 1 && cos(x - (T)M_PI_2) <= 1 && sinpi(x / (T)M_PI) <= 1":                  nearPeak,
				"exp2(x) == ldexp((T)1, (int)x) && log2(exp2(x)) == x && pow((T)2, x) == exp2(x)":    counts,
				"cbrt(x*x*x) == x && fabs(cospi(x)) == 1 && fabs(sinpi(x + (T)0.5)) == 1":            counts,
				"x < 1 || tgamma(x + 1) == x * tgamma(x)":                                            counts,
				"x != 1 || lgamma(x) == 0 && lgamma(2*x) == 0 && acos(x) == 0 && acospi(-x) == 1":    counts,
				"x != 0 || sin(x + (T)M_PI_2) == 1 && cos(x + (T)M_PI) == -1 && exp10(x + 2) == 100": counts,
			} {
				for i, holds := range evaluate(t, e, ft, expr, lang.Options{}, xs, xs) {
					if holds != 1 {
						t.Errorf("%s: %s is false for x = %v", ft.name, expr, xs[i])
						break
					}
				}
			}
		}
	})
}

// The relaxed functions are held to the specification's bounds for fast math.
func TestRelaxedMath(t *testing.T) {
	relative := func(ulps float64) func(x, want float64) float64 {
		return func(x, want float64) float64 { return math.Ldexp(ulps+math.Abs(2*x), single.ulpExp(want)) }
	}
	absolute := func(bound float64) func(x, want float64) float64 { return func(_, _ float64) float64 { return bound } }
	kerneltest.OnEngines(t, func(t *testing.T, e driver.Engine) {
		for _, c := range []struct {
			call   string
			lo, hi float64
			want   func(float64) float64
			bound  func(x, want float64) float64
		}{
			{"exp(x)", -87, 88, math.Exp, relative(3)},
			{"exp(x)", -1e9, -800, math.Exp, absolute(0)},
			{"exp2(x)", -126, 127, math.Exp2, relative(3)},
			{"exp10(x)", -37, 38, func(x float64) float64 { return math.Pow(10, x) }, relative(8192)},
			{"log(x)", 0.5, 2, math.Log, absolute(0x1p-21)},
			{"sin(x)", -1000, 1000, math.Sin, absolute(0x1p-20)},
			{"cos(x)", -1000, 1000, math.Cos, absolute(0x1p-20)},
			{"tan(x)", -1, 1, math.Tan, absolute(0x1p-20)},
			{"powr(x, 2.4f)", 0, 100, func(x float64) float64 { return math.Pow(x, 2.4) }, relative(8192)},
		} {
			xs := make([]float64, 5001)
			for i := range xs {
				xs[i] = single.round(c.lo + (c.hi-c.lo)*float64(i)/5000)
			}
			for expr, options := range map[string]lang.Options{c.call: {FastMath: true}, "native_" + c.call: {}, "half_" + c.call: {}} {
				for i, got := range evaluate(t, e, single, expr, options, xs, xs) {
					if want := c.want(xs[i]); !(math.Abs(got-want) <= c.bound(xs[i], want)) {
						t.Errorf("%s is %v for x = %v, want %v", expr, got, xs[i], want)
						break
					}
				}
			}
		}
	})
}
