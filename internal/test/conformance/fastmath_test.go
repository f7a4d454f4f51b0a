package conformance

import (
	"math"
	"testing"
	"time"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

const formulaSource = `kernel void k(global const float *in, global float *out) {
	float x = in[get_global_id(0)];
	out[get_global_id(0)] = FORMULA;
}`

func formulaInputs(n int) []float32 {
	in := make([]float32, n)
	for i := range in {
		in[i] = 0.1 + 1.3*float32(i)/float32(n)
	}
	return in
}

func TestFastMathStaysClose(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		if r.simulated() {
			r.Skip("it ignores the option")
		}
		in, out := formulaInputs(64), make([]float32, 64)
		formula := cleat.Define("FORMULA", "__FAST_RELAXED_MATH__ * (sin(x) + exp(x) + log(x) + pow(x, x)) / 3")
		r.run(r.kernel(formulaSource, formula, cleat.FastMath()), cleat.Grid(len(in)), in, out)
		for i, got := range out {
			x := float64(in[i])
			if want := (math.Sin(x) + math.Exp(x) + math.Log(x) + math.Pow(x, x)) / 3; math.Abs(float64(got)-want) > 1e-3 {
				r.Fatalf("at %v got %v, want %v", x, got, want)
			}
		}
	})
}

// BenchmarkFastMath reports how many times faster the built-in device is with
// FastMath, from the best of launches that take turns.
func BenchmarkFastMath(b *testing.B) {
	r := &rig{TB: b, ctx: b.Context()}
	r.dev = r.open()
	in := Must(cleat.Upload(r.dev, formulaInputs(1<<15)))
	out := Must(cleat.Alloc[float32](r.dev, in.Len()))
	for _, formula := range []string{"sin(x)", "tan(x)", "exp(x)", "log(x)", "pow(x,x)", "hypot(x,3)", "rsqrt(x)", "x/3"} {
		b.Run(formula, func(b *testing.B) {
			define := cleat.Define("FORMULA", formula)
			kernels := []*cleat.Kernel{r.kernel(formulaSource, define), r.kernel(formulaSource, define, cleat.FastMath())}
			best := []time.Duration{time.Hour, time.Hour}
			for b.Loop() {
				for i, k := range kernels {
					start := time.Now()
					r.run(k, cleat.Grid(in.Len()), in, out)
					best[i] = min(best[i], time.Since(start))
				}
			}
			b.ReportMetric(float64(best[0])/float64(best[1]), "times-faster")
		})
	}
}
