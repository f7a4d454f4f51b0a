// Package exact computes real functions to far more than double precision, by
// their textbook series. It is what the polynomials of package mathgen are
// fitted to and what their errors are measured against.
package exact

import (
	"math/big"
	"sync"
)

// precision is the number of bits to which arithmetic is rounded.
const precision = 256

// Real is an immutable finite number.
type Real struct{ f *big.Float }

func fresh() *big.Float { return new(big.Float).SetPrec(precision) }

// Of returns x, which is finite.
func Of(x float64) Real { return Real{fresh().SetFloat64(x)} }

// Add returns x + y.
func (x Real) Add(y Real) Real { return Real{fresh().Add(x.f, y.f)} }

// Sub returns x - y.
func (x Real) Sub(y Real) Real { return Real{fresh().Sub(x.f, y.f)} }

// Mul returns x * y.
func (x Real) Mul(y Real) Real { return Real{fresh().Mul(x.f, y.f)} }

// Div returns x / y.
func (x Real) Div(y Real) Real { return Real{fresh().Quo(x.f, y.f)} }

// Plus returns x + c.
func (x Real) Plus(c float64) Real { return x.Add(Real{big.NewFloat(c)}) }

// Times returns x * c.
func (x Real) Times(c float64) Real { return x.Mul(Real{big.NewFloat(c)}) }

// Over returns x / c.
func (x Real) Over(c float64) Real { return x.Div(Real{big.NewFloat(c)}) }

// Neg returns -x.
func (x Real) Neg() Real { return Real{fresh().Neg(x.f)} }

// Abs returns |x|.
func (x Real) Abs() Real { return Real{fresh().Abs(x.f)} }

// Sqrt returns the square root of x, which is not negative.
func (x Real) Sqrt() Real { return Real{fresh().Sqrt(x.f)} }

// Scale returns x times 2 to the n.
func (x Real) Scale(n int) Real { return Real{fresh().SetMantExp(x.f, n)} }

// Sign returns -1, 0 or 1.
func (x Real) Sign() int { return x.f.Sign() }

// Exponent returns the e for which 2^(e-1) <= |x| < 2^e, or 0 for zero.
func (x Real) Exponent() int { return x.f.MantExp(nil) }

// Float returns the nearest double.
func (x Real) Float() float64 {
	f, _ := x.f.Float64()
	return f
}

// series sums terms, each made from the one before, until they stop counting.
func series(term Real, next func(term Real, n float64) Real) Real {
	sum := term
	for n := 1.0; term.Sign() != 0 && term.Exponent() > sum.Exponent()-precision; n++ {
		term = next(term, n)
		sum = sum.Add(term)
	}
	return sum
}

// PiBits is the number of bits after the point in [FixedPi].
const PiBits = 1536

// FixedPi returns pi times 2^PiBits, good to all but the last 16 bits. The
// caller leaves it unchanged.
var FixedPi = sync.OnceValue(func() *big.Int {
	// Machin's formula.
	arccot := func(factor, k int64) *big.Int {
		sum, power := new(big.Int), new(big.Int).Lsh(big.NewInt(factor), PiBits)
		power.Quo(power, big.NewInt(k))
		for n := int64(1); power.Sign() != 0; n += 2 {
			sum.Add(sum, new(big.Int).Quo(power, big.NewInt(n)))
			power.Quo(power, big.NewInt(-k*k))
		}
		return sum
	}
	return new(big.Int).Sub(arccot(16, 5), arccot(4, 239))
})

// Pi returns pi.
func Pi() Real { return Real{fresh().SetInt(FixedPi())}.Scale(-PiBits) }

// Ln2 returns the natural logarithm of 2.
var Ln2 = sync.OnceValue(func() Real { return logRatio(Of(2), Of(1)) })

// logRatio returns log(x/y), for numbers close to each other.
func logRatio(x, y Real) Real { return atanhSeries(x.Sub(y).Div(x.Add(y))).Scale(1) }

func atanhSeries(s Real) Real { return oddSeries(s, s.Mul(s)) }

// oddSeries returns s * (1 + z/3 + z^2/5 + ...).
func oddSeries(s, z Real) Real {
	return series(s, func(t Real, n float64) Real { return t.Mul(z).Times(2*n - 1).Over(2*n + 1) })
}
