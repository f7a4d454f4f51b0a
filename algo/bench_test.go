package algo

import (
	"flag"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/cleat-go/cleat"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

// The benchmarks run on the device that cleat.Open chooses. Those named go and
// gonum are the peers on a CPU; bench/algo.py times the peers on a GPU.

var (
	benchLength = flag.Int("length", 1<<26, "the elements in a benchmark")
	benchSide   = flag.Int("side", 4096, "the side of a benchmark's matrices")
)

var benchEngine = sync.OnceValue(func() *Engine { return New(must(cleat.Open())) })

// measure reports the median time of step, each time after prepare. A first run
// builds the kernels.
func measure(b *testing.B, name string, prepare, step func() error) {
	b.Run(name, func(b *testing.B) {
		once := func() time.Duration {
			if prepare != nil {
				must(0, prepare())
			}
			start := time.Now()
			must(0, step())
			return time.Since(start)
		}
		if name == "algo" {
			once()
		}
		var times []time.Duration
		for b.Loop() {
			times = append(times, once())
		}
		slices.Sort(times)
		b.ReportMetric(float64(times[(len(times)-1)/2]), "ns/op")
	})
}

func benchBuffer[T any](b *testing.B, n int) *cleat.Buffer[T] {
	x := must(cleat.Alloc[T](benchEngine().dev, n))
	b.Cleanup(func() { x.Close() })
	return x
}

var benchRandom Philox

func randomBuffer[T uint32 | Float](b *testing.B, n int) *cleat.Buffer[T] {
	x := benchBuffer[T](b, n)
	must(0, Uniform(b.Context(), benchEngine(), x, &benchRandom))
	return x
}

// onHost lends the buffers' memory to a peer, unless it lies on a GPU.
func onHost[T any](b *testing.B, use func(s [][]T), buffers ...*cleat.Buffer[T]) {
	if len(buffers) == 0 {
		use(nil)
	} else if benchEngine().info.Kind != cleat.GPU {
		must(0, buffers[0].Map(b.Context(), func(first []T) error {
			onHost(b, func(rest [][]T) { use(append([][]T{first}, rest...)) }, buffers[1:]...)
			return nil
		}))
	}
}

// inParallel splits a loop over a goroutine for each core.
func inParallel(n int, loop func(part, lo, hi int)) error {
	var group sync.WaitGroup
	parts := runtime.GOMAXPROCS(0)
	for p := range parts {
		group.Go(func() { loop(p, n*p/parts, n*(p+1)/parts) })
	}
	group.Wait()
	return nil
}

func BenchmarkMap(b *testing.B) {
	n := *benchLength
	x, y, z := randomBuffer[float32](b, n), randomBuffer[float32](b, n), randomBuffer[float32](b, n)
	measure(b, "algo", nil, func() error {
		return Map(b.Context(), benchEngine(), z, "a*x + y", Value("a", float32(2.5)), Each("x", x), Each("y", y))
	})
	onHost(b, func(s [][]float32) {
		measure(b, "go", nil, func() error {
			return inParallel(n, func(_, lo, hi int) {
				x, y, z := s[0][lo:hi], s[1][lo:hi], s[2][lo:hi]
				for i := range z {
					z[i] = 2.5*x[i] + y[i]
				}
			})
		})
	}, x, y, z)
}

func BenchmarkSum(b *testing.B) {
	x := randomBuffer[float32](b, *benchLength)
	measure(b, "algo", nil, func() error { return second(Sum(b.Context(), benchEngine(), x)) })
	onHost(b, func(s [][]float32) {
		sums := make([]float32, runtime.GOMAXPROCS(0))
		measure(b, "go", nil, func() error {
			return inParallel(x.Len(), func(part, lo, hi int) {
				var sum float32
				for _, v := range s[0][lo:hi] {
					sum += v
				}
				sums[part] = sum
			})
		})
	}, x)
}

func BenchmarkArgMax(b *testing.B) {
	x := randomBuffer[float32](b, *benchLength)
	measure(b, "algo", nil, func() error { return second(ArgMax(b.Context(), benchEngine(), x)) })
	onHost(b, func(s [][]float32) {
		places := make([]int, runtime.GOMAXPROCS(0))
		measure(b, "go", nil, func() error {
			return inParallel(x.Len(), func(part, lo, hi int) {
				most, at := s[0][lo], 0
				for i, v := range s[0][lo:hi] {
					if v > most {
						most, at = v, i
					}
				}
				places[part] = lo + at
			})
		})
	}, x)
}

func BenchmarkScan(b *testing.B) {
	x, y := randomBuffer[float32](b, *benchLength), benchBuffer[float32](b, *benchLength)
	measure(b, "algo", nil, func() error { return Scan(b.Context(), benchEngine(), y, x, Add[float32]()) })
}

func BenchmarkFilter(b *testing.B) {
	x, y := randomBuffer[float32](b, *benchLength), benchBuffer[float32](b, *benchLength)
	measure(b, "algo", nil, func() error { return second(Filter(b.Context(), benchEngine(), y, x, "x < 0.5f")) })
}

func BenchmarkHistogram(b *testing.B) {
	x, counts := randomBuffer[float32](b, *benchLength), benchBuffer[int64](b, 256)
	measure(b, "algo", nil, func() error { return Histogram(b.Context(), benchEngine(), counts, x, 0, 1) })
}

func BenchmarkSortUint32(b *testing.B)  { benchmarkSort[uint32](b) }
func BenchmarkSortFloat32(b *testing.B) { benchmarkSort[float32](b) }

func benchmarkSort[T uint32 | float32](b *testing.B) {
	x, y := randomBuffer[T](b, *benchLength), benchBuffer[T](b, *benchLength)
	measure(b, "algo", func() error { return cleat.Copy(b.Context(), y, x) }, func() error { return Sort(b.Context(), benchEngine(), y) })
	onHost(b, func(s [][]T) {
		measure(b, "go", func() error { copy(s[1], s[0]); return nil }, func() error { slices.Sort(s[1]); return nil })
	}, x, y)
}

func BenchmarkNormal(b *testing.B) {
	x := benchBuffer[float32](b, *benchLength)
	measure(b, "algo", nil, func() error { return Normal(b.Context(), benchEngine(), x, &benchRandom) })
}

func BenchmarkTranspose(b *testing.B) {
	n := *benchSide
	x, y := randomBuffer[float32](b, n*n), benchBuffer[float32](b, n*n)
	measure(b, "algo", nil, func() error { return Transpose(b.Context(), benchEngine(), y, x, n, n) })
}

func BenchmarkMatMulFloat32(b *testing.B) { benchmarkMatMul(b, gonum.Implementation{}.Sgemm) }
func BenchmarkMatMulFloat64(b *testing.B) { benchmarkMatMul(b, gonum.Implementation{}.Dgemm) }

func benchmarkMatMul[T Float](b *testing.B, gemm func(_, _ blas.Transpose, m, n, k int, alpha T, a []T, lda int, b []T, ldb int, beta T, c []T, ldc int)) {
	n := *benchSide
	x, y, z := randomBuffer[T](b, n*n), randomBuffer[T](b, n*n), benchBuffer[T](b, n*n)
	measure(b, "algo", nil, func() error { return MatMul(b.Context(), benchEngine(), z, x, y, n, n, n) })
	onHost(b, func(s [][]T) {
		measure(b, "gonum", nil, func() error {
			gemm(blas.NoTrans, blas.NoTrans, n, n, n, 1, s[0], n, s[1], n, 0, s[2], n)
			return nil
		})
	}, x, y, z)
}
