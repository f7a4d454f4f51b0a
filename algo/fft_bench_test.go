package algo

import (
	"math/rand/v2"
	"testing"
)

// bench/fftw.c times the peer on a CPU, and bench/algo.py those on a GPU.

var fftCases = []struct {
	name     string
	elements int
	sizes    []int
}{
	{"1048576", 1 << 20, []int{1 << 20}},
	{"4096_of_1024", 4096 * 1024, []int{1024}},
	{"1024_of_4096", 1024 * 4096, []int{4096}},
	{"1000x1000", 1000 * 1000, []int{1000, 1000}},
	{"256x256x256", 1 << 24, []int{256, 256, 256}},
	{"1000003", 1000003, []int{1000003}},
}

func BenchmarkFFTComplex64(b *testing.B)  { benchmarkFFT[complex64](b) }
func BenchmarkFFTComplex128(b *testing.B) { benchmarkFFT[complex128](b) }

func benchmarkFFT[T Complex](b *testing.B) {
	for _, c := range fftCases {
		b.Run(c.name, func(b *testing.B) {
			src, dst := benchBuffer[T](b, c.elements), benchBuffer[T](b, c.elements)
			must(0, src.Write(b.Context(), tabulate(c.elements, func(int) T { return T(complex(rand.Float64(), rand.Float64())) })))
			measureFFT(b, func(e *Engine) error { return FFT(b.Context(), e, dst, src, c.sizes...) })
		})
	}
}

func BenchmarkRealFFTFloat32(b *testing.B) {
	for _, c := range fftCases {
		b.Run(c.name, func(b *testing.B) {
			last := c.sizes[len(c.sizes)-1]
			src, dst := randomBuffer[float32](b, c.elements), benchBuffer[complex64](b, c.elements/last*(last/2+1))
			measureFFT(b, func(e *Engine) error { return RealFFT(b.Context(), e, dst, src, c.sizes...) })
		})
	}
}

// measureFFT times a plain call, which waits for each pass, and a queued one with
// one wait, as the peers on a GPU have.
func measureFFT(b *testing.B, transform func(e *Engine) error) {
	measure(b, "algo", nil, func() error { return transform(benchEngine()) })
	q := must(benchEngine().dev.NewQueue())
	defer q.Close()
	e := benchEngine().On(q)
	measure(b, "queued", nil, func() error {
		must(0, transform(e))
		return q.Wait(b.Context())
	})
}
