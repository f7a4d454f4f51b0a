package lib_test

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/ir/builtin/mathgen/exact"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/test/kerneltest"
)

var effort = flag.Int("effort", 1, "multiplies the number of random arguments")

var inf, nan = math.Inf(1), math.NaN()

// floatType is a floating type of OpenCL C. Its values travel as doubles.
type floatType struct {
	name      string
	precision int
	maxExp    int // every finite value is below 2^maxExp
	samples   int
}

var (
	half   = floatType{"half", 11, 16, 2000}
	single = floatType{"float", 24, 128, 30000}
	double = floatType{"double", 53, 1024, 500}
)

// ulpExp returns the binary logarithm of the spacing of values around x.
func (ft floatType) ulpExp(x float64) int {
	return max(math.Ilogb(x), 2-ft.maxExp) + 1 - ft.precision
}

// roundWith rounds x to the type, by a function that rounds to integers.
func (ft floatType) roundWith(x float64, round func(float64) float64) float64 {
	if x == 0 || !finite(x) {
		return x
	}
	e := ft.ulpExp(x)
	y := math.Ldexp(round(math.Ldexp(x, -e)), e)
	switch {
	case math.Ilogb(y) < ft.maxExp:
		return y
	case round(math.Copysign(0.75, x)) == 0:
		return math.Copysign(ft.greatest(), x)
	}
	return math.Copysign(inf, x)
}

func (ft floatType) round(x float64) float64 { return ft.roundWith(x, math.RoundToEven) }

func (ft floatType) greatest() float64 {
	return math.Ldexp(1-math.Ldexp(1, -ft.precision), ft.maxExp)
}

// step returns the value that is about n places further from zero than x.
func (ft floatType) step(x float64, n int) float64 {
	return ft.round(x + math.Copysign(1, x)*math.Ldexp(float64(n), ft.ulpExp(x)))
}

func finite(x float64) bool { return math.Abs(x) < inf }

// edges returns values of both signs at which functions change their ways.
func (ft floatType) edges(all bool) (out []float64) {
	least := math.Ldexp(1, 2-ft.maxExp)
	marks := []float64{0, inf, nan, 1, 2, 3, 0.5, 2.5, ft.greatest(), least, ft.step(0, 1), ft.step(1, 1), ft.step(0.5, 1<<(ft.precision-1)-1), 0x1p31}
	if all {
		top, bottom := float64(ft.maxExp), float64(ft.maxExp+ft.precision-2)
		for _, x := range []float64{least, 0.25, 0.5, 1, 1.5, 2, 4, 6, 8, 10, 20, 40, 86, 707, math.Sqrt2, math.Sqrt2 / 2, math.Sqrt2 - 1,
			math.Ln2 / 2, math.Pi / 4, math.Pi / 2, math.Pi, 0x1p15, 0x1p30, 0x1p60, 0x1p100, 0x1p-60, math.Ldexp(1, ft.precision-1),
			top, top - 2, bottom, top * math.Ln2, (top + 1) * math.Ln2, bottom * math.Ln2, top * math.Ln2 / math.Ln10,
			// The float and the double that lie closest to a multiple of pi/2.
			16367173 * 0x1p72, 6381956970095103 * 0x1p797} {
			marks = append(marks, ft.step(x, -1), x, ft.step(x, 1))
		}
	}
	for _, x := range marks {
		out = append(out, ft.round(x), -ft.round(x))
	}
	return out
}

// draw returns a value from a range, or now and then one of any size.
func (ft floatType) draw(r *rand.Rand, within [2]float64) float64 {
	switch x := within[0] + r.Float64()*(within[1]-within[0]); r.IntN(8) {
	case 0, 1:
		return ft.round(math.Ldexp(2*r.Float64()-1, r.IntN(2*ft.maxExp+ft.precision)-ft.maxExp-ft.precision+1))
	case 2, 3:
		return ft.round(math.Ldexp(x, -r.IntN(12)))
	default:
		return ft.round(x)
	}
}

// mathCase is an expression in x and y, or in x and the int n, with its bound.
type mathCase struct {
	expr string
	ulps float64
	// rough is good for floats, and for the zeros, infinities and NaNs of doubles.
	rough func(x, y float64) float64
	// fine is for the other doubles. It is nil if rough is exact.
	fine   func(x, y float64) exact.Real
	x, y   [2]float64                   // where most samples lie
	pair   func(x, u float64) float64   // if set, half of the y are made from x and a u in [-1, 1]
	floor  float64                      // a smaller result has the allowance of one of this size
	accept func(x, y, got float64) bool // if set, lets some results pass
}

var usesY, usesN = regexp.MustCompile(`\by\b`), regexp.MustCompile(`\bn\b`)

func (c *mathCase) arguments(ft floatType) (xs, ys []float64) {
	r, whole := rand.New(rand.NewPCG(1, 2)), usesN.MatchString(c.expr)
	seconds := []float64{0}
	if whole {
		seconds = []float64{0, 1, -1, 2, -2, 3, -3, 200, -200, 2100, -2100, 1<<24 + 1, 1<<30 + 63, math.MaxInt32, math.MinInt32}
	} else if usesY.MatchString(c.expr) {
		seconds = ft.edges(false)
	}
	for _, x := range ft.edges(len(seconds) == 1) {
		xs, ys = append(xs, slices.Repeat([]float64{x}, len(seconds))...), append(ys, seconds...)
	}
	for i := range ft.samples * *effort {
		x, y := ft.draw(r, cmp.Or(c.x, [2]float64{-4, 4})), ft.draw(r, cmp.Or(c.y, [2]float64{-4, 4}))
		if c.pair != nil && i%2 == 0 {
			y = ft.round(c.pair(x, 2*r.Float64()-1))
		}
		if whole {
			y = math.Trunc(math.Mod(y, 0x1p31))
		}
		if len(seconds) == 1 || whole && !finite(y) {
			y = 0
		}
		xs, ys = append(xs, x), append(ys, y)
	}
	return xs, ys
}

// evaluate runs an expression for each x and y.
func evaluate(t *testing.T, e driver.Engine, ft floatType, expr string, options lang.Options, xs, ys []float64) []float64 {
	t.Helper()
	out := make([]float64, len(xs))
	kerneltest.Build(t, e, fmt.Sprintf(`#pragma OPENCL EXTENSION cl_khr_fp16 : enable
		typedef %s T;
		kernel void k(global double *xs, global double *ys, global double *out) {
			size_t i = get_global_id(0);
			T x = xs[i], y = ys[i], other;
			int n = ys[i], whole;
			out[i] = (%s);
		}`, ft.name, expr), options).Run(len(xs), kerneltest.Slice(xs), kerneltest.Slice(ys), kerneltest.Slice(out))
	return out
}

// expected is a true result: value, plus rest units in its last place.
type expected struct {
	value, rest float64
	strict      bool // the result must be value, rounded
}

func (c *mathCase) expect(ft floatType, x, y float64) expected {
	want := expected{value: c.rough(x, y), strict: c.ulps == 0 || x == 0 || !finite(x)}
	if ft != double || c.fine == nil || want.strict || !finite(y) || want.value == 0 || !finite(want.value) {
		return want
	}
	fine := c.fine(x, y)
	if want.value = fine.Float(); finite(want.value) {
		want.rest = fine.Plus(-want.value).Scale(-ft.ulpExp(want.value)).Float()
	}
	return want
}

// errorOf returns the distance of got from want in units in the last place.
func (c *mathCase) errorOf(ft floatType, got float64, want expected) float64 {
	rounded := ft.round(want.value)
	switch {
	case math.IsNaN(got) && math.IsNaN(rounded), math.Float64bits(got) == math.Float64bits(rounded):
		return 0
	case !want.strict && math.IsInf(want.value, 0) && math.Abs(got) > ft.greatest()*(1-0x1p-40) && (got > 0) == (want.value > 0):
		return 0 // the rough reference cannot tell whether a double overflows
	case want.strict || !finite(want.value) || math.IsNaN(got) || got == 0 && rounded == 0:
		return inf
	}
	// An overflow counts as the value after the greatest.
	limit := func(x float64) float64 { return max(min(x, ft.greatest()), -ft.greatest()) }
	distance := math.Ldexp(limit(got)-limit(want.value), -ft.ulpExp(max(math.Abs(limit(want.value)), c.floor)))
	return math.Abs(distance - want.rest)
}

func (c *mathCase) check(t *testing.T, engines []driver.Engine, ft floatType, options lang.Options) {
	xs, ys := c.arguments(ft)
	wants := make([]expected, len(xs))
	for i := range wants {
		wants[i] = c.expect(ft, xs[i], ys[i])
	}
	bound := c.ulps
	if ft == half {
		bound = min(bound, 1)
	}
	for _, e := range engines {
		worst, at, got := 0.0, 0, evaluate(t, e, ft, c.expr, options, xs, ys)
		for i := range got {
			if err := c.errorOf(ft, got[i], wants[i]); err > worst && (c.accept == nil || !c.accept(xs[i], ys[i], got[i])) {
				worst, at = err, i
			}
		}
		report := t.Logf
		if worst > bound {
			report = t.Errorf
		}
		report("%s: %s %s: %.2f ULP of %g at x = %v, y = %v: got %v, want %v",
			e.Info().Engine, ft.name, c.expr, worst, bound, xs[at], ys[at], got[at], wants[at].value)
	}
}

func TestMathIsWithinItsBounds(t *testing.T) {
	engines := kerneltest.Engines(t)
	for _, c := range slices.Concat(exponentialCases, trigonometricCases, specialCases, powerCases(), exactCases) {
		for _, ft := range []floatType{half, single, double} {
			name, _, _ := strings.Cut(c.expr, "(")
			t.Run(ft.name+"/"+name, func(t *testing.T) { c.check(t, engines, ft, lang.Options{}) })
		}
	}
}
