package lib_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/test/kerneltest"
)

// relaxedAllowance lets pass what fast math may do: anything for an argument that
// is not finite, and zero for a result that is not normal.
func relaxedAllowance(ft floatType, c mathCase) func(x, y, got float64) bool {
	return func(x, y, got float64) bool {
		want := c.rough(x, y)
		flushed := got == 0 && math.Abs(want) < math.Ldexp(1, 2-ft.maxExp)
		return !finite(x) || !finite(y) || math.IsNaN(want) || flushed
	}
}

func TestRelaxedMathReachesTheEndsOfItsRange(t *testing.T) {
	engines := kerneltest.Engines(t)
	exp10 := func(x float64) float64 { return math.Pow(10, x) }
	// The bound for exp and exp2 is 3 + 2|x| units.
	for _, c := range []mathCase{
		{expr: "exp(x)", ulps: 175, x: [2]float64{86, 90}, rough: first(exp)},
		{expr: "exp(x)", ulps: 175, x: [2]float64{-89, -86}, rough: first(exp)},
		{expr: "exp2(x)", ulps: 3, x: [2]float64{125, 129}, rough: first(math.Exp2)},
		{expr: "exp2(x)", ulps: 3, x: [2]float64{-128, -124}, rough: first(math.Exp2)},
		{expr: "exp10(x)", ulps: 8192, x: [2]float64{37, 39}, rough: first(exp10)},
		{expr: "exp10(x)", ulps: 8192, x: [2]float64{-39, -37}, rough: first(exp10)},
		{expr: "powr(x, y)", ulps: 8192, x: [2]float64{1.99, 2.01}, y: [2]float64{126, 129}, rough: powr},
		{expr: "log(x)", ulps: 3, x: [2]float64{0, 0x1p-120}, rough: first(math.Log)},
		{expr: "rsqrt(x)", ulps: 2, x: [2]float64{0, 0x1p-120}, rough: first(func(x float64) float64 { return 1 / math.Sqrt(x) })},
	} {
		c.accept = relaxedAllowance(single, c)
		c.check(t, engines, single, lang.Options{FastMath: true})
		for _, prefix := range []string{"native_", "half_"} {
			prefixed := c
			prefixed.expr = prefix + c.expr
			prefixed.check(t, engines, single, lang.Options{})
		}
	}

	// The specification relaxes none of these, though some are built on those above.
	for _, c := range exponentialCases {
		if name, _, _ := strings.Cut(c.expr, "("); slices.Contains([]string{"sinh", "cosh", "hypot"}, name) {
			c.accept = relaxedAllowance(single, c)
			c.check(t, engines, single, lang.Options{FastMath: true})
		}
	}
}

func TestFastExponentialsOverflowNoEarlier(t *testing.T) {
	kerneltest.OnEngines(t, func(t *testing.T, e driver.Engine) {
		for _, ft := range []floatType{half, single, double} {
			for expr, log := range map[string]func(float64) float64{
				"exp(x)": math.Log, "expm1(x)": math.Log, "exp2(x)": math.Log2, "exp10(x)": math.Log10, "powr((T)2, x)": math.Log2,
			} {
				xs := []float64{ft.round(log(ft.greatest() * 0.9)), ft.round(log(ft.greatest()) + 0.1), ft.greatest()}
				got := evaluate(t, e, ft, expr, lang.Options{FastMath: true}, xs, xs)
				if share := got[0] / ft.greatest(); !(share > 0.88 && share < 0.92) || got[1] != inf || got[2] != inf {
					t.Errorf("%s: %s is %v for %v", ft.name, expr, got, xs)
				}
			}
		}
	})
}

// direction returns the length of (x, y), and y over that.
func direction(x, y float64) (length, share float64) {
	a, b := big.NewFloat(x).SetPrec(200), big.NewFloat(y).SetPrec(200)
	sum := new(big.Float).Add(new(big.Float).Mul(a, a), new(big.Float).Mul(b, b))
	length, _ = sum.Sqrt(sum).Float64()
	share, _ = b.Quo(b, sum).Float64()
	return length, share
}

func TestGeometryOfWidelyDifferingParts(t *testing.T) {
	kerneltest.OnEngines(t, func(t *testing.T, e driver.Engine) {
		for _, ft := range []floatType{half, single, double} {
			// Each part has any exponent, from the least denormal up.
			r := rand.New(rand.NewPCG(3, 4))
			part := func() float64 {
				return ft.round(math.Ldexp(float64(1-2*r.IntN(2))*(1+r.Float64()*0.99), ft.maxExp-1-r.IntN(2*ft.maxExp+ft.precision-3)))
			}
			var xs, ys, lengths, shares []float64
			for range 2000 {
				x, y := part(), part()
				length, share := direction(x, y)
				xs, ys, lengths, shares = append(xs, x), append(ys, y), append(lengths, length), append(shares, share)
			}
			for form, want := range map[string][]float64{
				"normalize((%s2)(x, y)).y": shares, "normalize((%s4)(0, x, 0, y)).w": shares,
				"length((%s3)(x, 0, y))": lengths, "distance((%s2)(x, 0), (%[1]s2)(0, y))": lengths, "hypot(x, (%s)y)": lengths,
			} {
				expr := fmt.Sprintf(form, ft.name)
				for _, fast := range []bool{false, true} {
					for i, got := range evaluate(t, e, ft, expr, lang.Options{FastMath: fast}, xs, ys) {
						if new(mathCase).errorOf(ft, got, expected{value: want[i]}) > 4 {
							t.Fatalf("%s is %v for %v and %v, want %v; fast math: %v", expr, got, xs[i], ys[i], want[i], fast)
						}
					}
				}
			}
		}
	})
}

func TestGeometryOfSpecialParts(t *testing.T) {
	kerneltest.OnEngines(t, func(t *testing.T, e driver.Engine) {
		minusZero := math.Copysign(0, -1)
		for _, c := range []struct {
			expr       string
			x, y, want float64
		}{
			{"normalize((V)(x, y)).y", 1, -inf, -1},
			{"normalize((V)(x, y)).y", inf, -5, minusZero},
			{"normalize((V)(x, y)).y", 0, minusZero, minusZero},
			{"normalize((V)(x, y)).y", nan, inf, nan},
			{"length((V)(x, y))", 1, -inf, inf},
			{"hypot(x, y)", nan, inf, inf},
			{"fast_normalize((float2)(x, y)).y", 0, minusZero, minusZero},
			{"fast_normalize((float2)(x, y) * 0x1p-70f).y * 0x1p70f", 3, 4, 4},
			{"fast_distance((float2)(x, 0), (float2)(0, y))", 3, 4, 5},
			{"sizeof(nan((ushort3)1)) + isnan(nan((ushort)x))", 1, 0, 9},
		} {
			for _, ft := range []floatType{half, single, double} {
				expr := strings.ReplaceAll(c.expr, "V", ft.name+"2")
				got := evaluate(t, e, ft, expr, lang.Options{}, []float64{c.x}, []float64{c.y})[0]
				if new(mathCase).errorOf(ft, got, expected{value: c.want, strict: true}) != 0 {
					t.Errorf("%s is %v for %v and %v, want %v", expr, got, c.x, c.y, c.want)
				}
			}
		}
	})
}
