package algo

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestSoftmax(t *testing.T) {
	reference := onBuiltin(t).e
	typed(t, func(r *rig) { testSoftmax[float32](r, reference) }, func(r *rig) { testSoftmax[float64](r, reference) })
}

// softmaxOn computes in place, in a view that no driver can align.
func softmaxOn[T Float](r *rig, e *Engine, x []T, cols int) []T {
	on := *r
	on.e = e
	view := must(upload(&on, slices.Concat([]T{0}, x)).Slice(1, len(x)+1))
	r.check(Softmax(r.ctx, e, view, view, cols))
	return download(r, view)
}

func testSoftmax[T Float](r *rig, reference *Engine) {
	for _, s := range append(r.sizes(), size{3, 1000}) {
		// Without the greatest taken off, each exponential would overflow.
		x := tabulate(s.rows*s.cols, func(int) T { return T(1000 + 4*r.rnd.NormFloat64()) })
		dst, what := dirty[T](r, len(x)), fmt.Sprint("Softmax ", s)
		r.check(Softmax(r.ctx, r.e, dst, upload(r, x), s.cols))
		got := download(r, dst)
		expect(r, what+" against the built-in device", got, softmaxOn(r, reference, x, s.cols), sameBits)
		for at := 0; at < len(x); at += s.cols {
			want := asFloat64s(x[at:][:s.cols])
			most := slices.Max(want)
			for i, v := range want {
				want[i] = math.Exp(v - most)
			}
			floats.Scale(1/floats.SumCompensated(want), want)
			expect(r, what, asFloat64s(got[at:][:s.cols]), want, func(a, b float64) bool { return math.Abs(a/b-1) < 24*unit[T]() })
		}
	}
}

func TestSoftmaxOfWhatIsNotFinite(t *testing.T) {
	inf, nan := float32(math.Inf(1)), float32(math.NaN())
	onEveryTarget(t, func(r *rig) {
		for _, cols := range []int{100, 8192 + 36} {
			var x, want []float32
			// In the longer row, the whole first piece is the filling.
			for _, row := range []struct{ fill, last, wantFill, wantLast float32 }{
				{-inf, -5, 0, 1}, {1, nan, nan, nan}, {-math.MaxFloat32, math.MaxFloat32, 0, 1},
				{1, inf, nan, nan}, {-inf, -inf, nan, nan}, {-inf, -math.MaxFloat32, 0, 1}, {-inf, nan, nan, nan}, {0, 200, 0, 1},
			} {
				x = append(append(x, slices.Repeat([]float32{row.fill}, cols-1)...), row.last)
				want = append(append(want, slices.Repeat([]float32{row.wantFill}, cols-1)...), row.wantLast)
			}
			expect(r, "Softmax", softmaxOn(r, r.e, x, cols), want, sameValue)
		}
	})
}

// Beside a 0, the softmax of x is all but exp(x), down to the least normal number.
func TestSoftmaxExponentials(t *testing.T) {
	r := onBuiltin(t)
	testExponentials[float32](r, -87)
	testExponentials[float64](r, -708)
}

func testExponentials[T Float](r *rig, least float64) {
	x := tabulate(20_000, func(i int) T { return T(float64(i%2) * least * r.rnd.Float64()) })
	x[1] = T(least)
	got := softmaxOn(r, r.e, x, 2)
	for i := 1; i < len(x); i += 2 {
		want := math.Exp(float64(x[i]))
		if want /= 1 + want; math.Abs(float64(got[i])/want-1) > 6*unit[T]() {
			r.Fatalf("beside 0, %v gives %v, want %v", x[i], got[i], want)
		}
	}
}

// Here subtracting the greatest element rounds, which the guide's bound allows for.
func TestSoftmaxKeepsItsBound(t *testing.T) {
	r := onBuiltin(t)
	for _, n := range []int{2, 100, 50_001} {
		x := tabulate(n, func(int) float32 { return float32(80 * (r.rnd.Float64() - 0.7)) })
		wide := asFloat64s(x)
		most, logSum := slices.Max(wide), floats.LogSumExp(wide)
		for i, got := range softmaxOn(r, r.e, x, n) {
			want := math.Exp(wide[i] - logSum)
			bound := (64 + most - wide[i] + 2*math.Log(float64(n)) + float64(n)/4096) * unit[float32]()
			if want > 0x1p-126 && math.Abs(float64(got)/want-1) > bound {
				r.Fatalf("element %d of %d is %v, want %v", i, n, got, want)
			}
		}
	}
}
