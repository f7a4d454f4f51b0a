package kern

import (
	"math"
	"unsafe"
)

// These functions work in the precision of their arguments, so float32 needs no double on
// the device. Special cases are those of package math. Abs, Floor, Ceil and FMA are exact;
// the others may differ from one device to another in their last bits.

type float interface{ ~float32 | ~float64 }

// Abs returns the absolute value of x.
func Abs[T float](x T) T { return T(math.Abs(float64(x))) }

// Floor returns the greatest whole number that is not above x.
func Floor[T float](x T) T { return T(math.Floor(float64(x))) }

// Ceil returns the least whole number that is not below x.
func Ceil[T float](x T) T { return T(math.Ceil(float64(x))) }

// Sqrt returns the square root of x.
func Sqrt[T float](x T) T { return T(math.Sqrt(float64(x))) }

// Rsqrt returns 1/Sqrt(x).
func Rsqrt[T float](x T) T { return T(1 / math.Sqrt(float64(x))) }

// Exp returns e to the power of x.
func Exp[T float](x T) T { return T(math.Exp(float64(x))) }

// Exp2 returns 2 to the power of x.
func Exp2[T float](x T) T { return T(math.Exp2(float64(x))) }

// Log returns the natural logarithm of x.
func Log[T float](x T) T { return T(math.Log(float64(x))) }

// Log2 returns the binary logarithm of x.
func Log2[T float](x T) T { return T(math.Log2(float64(x))) }

// Pow returns x to the power of y.
func Pow[T float](x, y T) T { return T(math.Pow(float64(x), float64(y))) }

// Sin returns the sine of x radians.
func Sin[T float](x T) T { return T(math.Sin(float64(x))) }

// Cos returns the cosine of x radians.
func Cos[T float](x T) T { return T(math.Cos(float64(x))) }

// Atan2 returns the angle of the point (x, y), from -π to π.
func Atan2[T float](y, x T) T { return T(math.Atan2(float64(y), float64(x))) }

// Tanh returns the hyperbolic tangent of x.
func Tanh[T float](x T) T { return T(math.Tanh(float64(x))) }

// Erf returns the error function of x.
func Erf[T float](x T) T { return T(math.Erf(float64(x))) }

// FMA returns x*y + z, rounded once.
func FMA[T float](x, y, z T) T {
	if unsafe.Sizeof(x) == 8 {
		return T(math.FMA(float64(x), float64(y), float64(z)))
	}
	// The product is exact in a float64, but the sum would be rounded twice. Making an
	// inexact sum odd keeps it off the ties of the second rounding.
	product, addend := float64(float64(x)*float64(y)), float64(z)
	sum := product + addend
	taken := sum - product
	lost := (product - (sum - taken)) + (addend - taken)
	if math.Abs(lost) > 0 && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return T(sum)
}
