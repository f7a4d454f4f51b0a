package lib_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/test/kerneltest"
)

var roundings = []struct {
	suffix string
	round  func(float64) float64
	mode   big.RoundingMode
}{
	{"_rte", math.RoundToEven, big.ToNearestEven}, {"_rtz", math.Trunc, big.ToZero},
	{"_rtp", math.Ceil, big.ToPositiveInf}, {"_rtn", math.Floor, big.ToNegativeInf},
}

// inEachRounding returns the four calls of a conversion of x.
func inEachRounding(name string) (exprs []string) {
	for _, r := range roundings {
		exprs = append(exprs, name+r.suffix+"(x)")
	}
	return exprs
}

// awkward returns values of a type at and around the limits and the ties of narrower ones.
func awkward(ft floatType) []float64 {
	r, xs := rand.New(rand.NewPCG(4, 5)), ft.edges(true)
	for range 1000 {
		narrow := []floatType{half, single}[r.IntN(2)]
		x := narrow.draw(r, [2]float64{-70000, 70000})
		for _, x := range []float64{x, x + math.Ldexp(0.5, narrow.ulpExp(x)), math.Ldexp(float64(2*r.IntN(2)-1), r.IntN(66)) + float64(r.IntN(5)-2)/2} {
			xs = append(xs, ft.step(ft.round(x), r.IntN(3)-1))
		}
	}
	return xs
}

func sameFloat(x, y float64) bool {
	return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
}

func TestFloatToIntegerConversions(t *testing.T) {
	kerneltest.OnEngines(t, func(t *testing.T, e driver.Engine) {
		for _, from := range []floatType{half, single, double} {
			xs := awkward(from)
			for _, to := range intTypes {
				exprs := append(inEachRounding("convert_"+to.name+"_sat"), inEachRounding("convert_"+to.name)...)
				for i, got := range tabulate[float64, uint64](t, e, from.name, exprs, xs, xs, xs) {
					x, whole := xs[i/8], fresh()
					if !math.IsNaN(x) {
						big.NewFloat(roundings[i%4].round(max(min(x, 1e30), -1e30))).Int(whole)
					}
					want := to.saturate(whole)
					if defined := i%8 < 4 || finite(x) && to.value(want).Cmp(whole) == 0; defined && got != want {
						t.Fatalf("%s is %#x for the %s %v, want %#x", exprs[i%8], got, from.name, x, want)
					}
				}
			}
		}
	})
}

func TestConversionsToFloat(t *testing.T) {
	kerneltest.OnEngines(t, func(t *testing.T, e driver.Engine) {
		for _, to := range []floatType{half, single, double} {
			exprs := inEachRounding("convert_" + to.name)
			for _, from := range []floatType{half, single, double} {
				xs := awkward(from)
				for i, got := range tabulate[float64, float64](t, e, from.name, exprs, xs, xs, xs) {
					if want := to.roundWith(xs[i/4], roundings[i%4].round); !sameFloat(got, want) {
						t.Fatalf("%s is %v for the %s %v, want %v", exprs[i%4], got, from.name, xs[i/4], want)
					}
				}
			}
			for _, from := range intTypes {
				xs := from.draws(4, 2000)
				for i, got := range tabulate[uint64, float64](t, e, from.name, exprs, xs, xs, xs) {
					x, r := from.value(xs[i/4]), roundings[i%4]
					want, _ := new(big.Float).SetPrec(uint(to.precision)).SetMode(r.mode).SetInt(x).Float64()
					if want = to.roundWith(want, r.round); !sameFloat(got, want) {
						t.Fatalf("%s is %v for the %s %v, want %v", exprs[i%4], got, from.name, x, want)
					}
				}
			}
		}
	})
}
