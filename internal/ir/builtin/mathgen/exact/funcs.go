package exact

import (
	"math"
	"math/big"
)

// Expm1 returns e^x - 1.
func Expm1(x Real) Real {
	if math.Abs(x.Float()) > 0.5 {
		return Exp(x).Plus(-1)
	}
	return series(x, func(t Real, n float64) Real { return t.Mul(x).Over(n + 1) })
}

// Exp returns e^x. Beyond any double's range, it is merely huge or tiny.
func Exp(x Real) Real {
	n := math.Round(x.Float() / math.Ln2)
	if math.Abs(n) > 1e5 {
		return Of(1).Scale(int(math.Copysign(1e5, n)))
	}
	return Expm1(x.Sub(Ln2().Times(n))).Plus(1).Scale(int(n))
}

// Log returns the natural logarithm of x > 0.
func Log(x Real) Real {
	e := x.Times(math.Sqrt2).Exponent() - 1
	return logRatio(x.Scale(-e), Of(1)).Add(Ln2().Times(float64(e)))
}

// Log1p returns log(1 + x).
func Log1p(x Real) Real {
	if math.Abs(x.Float()) > 0.25 {
		return Log(x.Plus(1))
	}
	return atanhSeries(x.Div(x.Plus(2))).Scale(1)
}

// Sin returns the sine of x.
func Sin(x Real) Real {
	if x.Exponent() > 0 {
		fixed, _ := x.Scale(PiBits).f.Int(nil)
		fixed.Mod(fixed, new(big.Int).Lsh(FixedPi(), 1))
		x = Real{fresh().SetInt(fixed)}.Scale(-PiBits)
	}
	z := x.Mul(x)
	return series(x, func(t Real, n float64) Real { return t.Mul(z).Over(-2 * n * (2*n + 1)) })
}

// Cos returns the cosine of x.
func Cos(x Real) Real {
	s := Sin(x.Scale(-1))
	return s.Mul(s).Times(-2).Plus(1)
}

// SinPi returns sin(pi*x), which is exactly zero for an integer.
func SinPi(x float64) Real {
	r := math.Remainder(x, 2)
	if math.Abs(r) > 0.5 {
		r = math.Copysign(1, r) - r
	}
	return Sin(Pi().Times(r))
}

// Atan returns the arc tangent of x.
func Atan(x Real) Real {
	const halvings = 4
	for range halvings {
		x = x.Div(x.Mul(x).Plus(1).Sqrt().Plus(1))
	}
	return oddSeries(x, x.Mul(x).Neg()).Scale(halvings)
}

// Asin returns the arc sine of x.
func Asin(x Real) Real { return Atan(x.Div(x.Mul(x).Neg().Plus(1).Sqrt().Plus(1))).Scale(1) }

// erfTail is where a continued fraction takes over from the series.
const erfTail = 5

// Erf returns the error function of x.
func Erf(x Real) Real {
	if math.Abs(x.Float()) > erfTail {
		return Erfc(x).Neg().Plus(1)
	}
	z := x.Mul(x)
	sum := series(x, func(t Real, n float64) Real { return t.Mul(z).Over(n + 0.5) })
	return sum.Mul(Exp(z.Neg())).Scale(1).Div(Pi().Sqrt())
}

// Erfc returns 1 - Erf(x).
func Erfc(x Real) Real {
	switch f := x.Float(); {
	case f < -erfTail:
		return Erfc(x.Neg()).Neg().Plus(2)
	case f <= erfTail:
		return Erf(x).Neg().Plus(1)
	}
	fraction := x
	for n := 100.0; n > 0; n-- {
		fraction = x.Add(Of(n / 2).Div(fraction))
	}
	return Exp(x.Mul(x).Neg()).Div(fraction).Div(Pi().Sqrt())
}

// Lgamma returns the logarithm of the gamma function of x > 0, to 100 bits
// after the point.
func Lgamma(x Real) Real {
	product := Of(1)
	for ; x.Float() < 100; x = x.Plus(1) {
		product = product.Mul(x)
	}
	sum := x.Plus(-0.5).Mul(Log(x)).Sub(x).Add(Log(Pi().Scale(1)).Scale(-1)).Sub(Log(product))
	bernoulli := [...][2]float64{{1, 6}, {-1, 30}, {1, 42}, {-1, 30}, {5, 66}, {-691, 2730}, {7, 6}, {-3617, 510}}
	power := x
	for i, b := range bernoulli {
		n := float64(2*i + 2)
		sum = sum.Add(Of(b[0]).Over(b[1] * n * (n - 1)).Div(power))
		power = power.Mul(x).Mul(x)
	}
	return sum
}
