package algo

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/cleat-go/cleat"
	"gonum.org/v1/gonum/dsp/fourier"
)

// signals are a batch of count arrays with some sizes.
type signals struct {
	count int
	sizes []int
}

func signalsOf(count int, sizes ...int) signals { return signals{count, sizes} }

func (b signals) each() int {
	n := 1
	for _, size := range b.sizes {
		n *= size
	}
	return n
}

// signal returns numbers that both precisions hold, and the same on every target.
func (b signals) signal() []complex128 {
	rnd := rand.New(rand.NewPCG(3, uint64(b.each())))
	return tabulate(b.count*b.each(), func(int) complex128 { return complex128(complex(rnd.Float32()-0.5, rnd.Float32()-0.5)) })
}

var spectra sync.Map // spares each target the reference's time

func (b signals) spectrum(way direction) []precise {
	get, _ := spectra.LoadOrStore(fmt.Sprint(b, way), sync.OnceValue(func() []precise { return preciseFFT(way, b.signal(), b.sizes) }))
	return get.(func() []precise)()
}

// awkward returns every radix in every place, primes, edges of tiles, and
// lengths of several passes.
func (r *rig) awkward() []signals {
	some := []signals{signalsOf(3, 1), signalsOf(5, 48), signalsOf(2, 17), signalsOf(1, 7, 1, 22), signalsOf(1, 5, 13, 6)}
	if r.slow {
		return some
	}
	for n := 2; n <= 40; n++ {
		some = append(some, signalsOf(3, n))
	}
	return append(some, signalsOf(70, 64), signalsOf(3, 1000), signalsOf(2, 1024), signalsOf(1, 257), signalsOf(2, 1009), signalsOf(1, 4096),
		signalsOf(1, 2187), signalsOf(2, 30030), signalsOf(1, 1<<16), signalsOf(1, 17*512), signalsOf(2, 100, 37), signalsOf(1, 2500, 9),
		signalsOf(2, 4400, 2), signalsOf(300, 2, 3), signalsOf(2, 19, 8, 23), signalsOf(1, 1, 1, 1))
}

func converted[T, S Complex](x []S) []T { return tabulate(len(x), func(i int) T { return T(x[i]) }) }

func dirtyComplex[T Complex](r *rig, n int) *cleat.Buffer[T] {
	return upload(r, slices.Repeat([]T{77}, n))
}

func sameComplex[T Complex](a, b T) bool {
	x, y := complex128(a), complex128(b)
	return sameValue(real(x), real(y)) && sameValue(imag(x), imag(y))
}

// errorBound is the guide's, for an array of n elements.
func errorBound[T Complex](n int) float64 {
	roundoff := 0x1p-24
	if sizeOf[T]() == 16 {
		roundoff = 0x1p-53
	}
	return roundoff * (3 + math.Log2(float64(n)))
}

// expectNear checks each array of a batch against the bound.
func expectNear[T Complex](r *rig, what string, b signals, got []T, want []precise) {
	r.Helper()
	n := len(want) / b.count
	for i := range b.count {
		off, bound := relativeError(got[i*n:][:n], want[i*n:][:n]), errorBound[T](b.each())
		if !(off <= bound) {
			r.Fatalf("%s of %T, sizes %v: array %d of %d is off by %.3g, more than %.3g", what, got, b.sizes, i, b.count, off, bound)
		}
	}
}

func fftFor[T Complex](way direction) func(context.Context, *Engine, *cleat.Buffer[T], *cleat.Buffer[T], ...int) error {
	if way == inverse {
		return InverseFFT[T]
	}
	return FFT[T]
}

// reshaped gives the rig an engine of its own, whose shape change alters.
func (r *rig) reshaped(change func(*fftShape)) *rig {
	other := *r
	other.e = New(r.e.dev)
	other.e.shape = r.e.shape
	change(&other.e.shape.fft)
	r.Cleanup(func() { other.e.Close() })
	return &other
}

// sparing keeps a driver, which builds slowly, to the general kernel.
func (r *rig) sparing() *rig {
	if r.e.info.Kind == cleat.Builtin {
		return r
	}
	return r.reshaped(func(s *fftShape) { s.eager = 0 })
}

func TestFFT(t *testing.T) { typed(t, testFFT[complex64], testFFT[complex128]) }

func testFFT[T Complex](r *rig) {
	r = r.sparing()
	for _, b := range r.awkward() {
		x := converted[T](b.signal())
		src, dst := upload(r, x), dirtyComplex[T](r, len(x))
		r.check(FFT(r.ctx, r.e, dst, src, b.sizes...))
		expectNear(r, "FFT", b, download(r, dst), b.spectrum(forward))
		expect(r, "src", download(r, src), x, equal)
		r.check(InverseFFT(r.ctx, r.e, src, src, b.sizes...))
		expectNear(r, "InverseFFT in place", b, download(r, src), b.spectrum(inverse))
	}
	r.check(FFT(r.ctx, r.e, dirtyComplex[T](r, 0), dirtyComplex[T](r, 0), 5))
}

func TestTailoredFFT(t *testing.T) {
	typed(t, testTailoredFFT[complex64], testTailoredFFT[complex128])
}

// With tiles of 2 KiB, short lengths take up to four passes.
func testTailoredFFT[T Complex](r *rig) {
	shrink := func(s *fftShape) { s.tile, s.maxTile, s.run = 2<<10, 2<<10, 8*sizeOf[T]() }
	general := r.reshaped(func(s *fftShape) { shrink(s); s.eager = 0 })
	tailored := r.reshaped(func(s *fftShape) { shrink(s); s.eager = maxTailored })
	batches := []signals{signalsOf(2, 24, 120), signalsOf(2, 600)}
	if r.types > 1 {
		batches = append(batches, signalsOf(37, 8), signalsOf(1, 77, 3), signalsOf(1, 8192))
	}
	for i, b := range batches {
		way := []direction{forward, inverse}[i%2]
		x := converted[T](b.signal())
		dst, inPlace := dirtyComplex[T](r, len(x)), upload(r, x)
		r.check(fftFor[T](way)(r.ctx, tailored.e, dst, upload(r, x), b.sizes...))
		expectNear(r, "the tailored kernel", b, download(r, dst), b.spectrum(way))
		r.check(fftFor[T](way)(r.ctx, general.e, inPlace, inPlace, b.sizes...))
		expect(r, fmt.Sprint("the general kernel on ", b), download(r, inPlace), download(r, dst), sameComplex)
	}
	if len(tailored.e.fft.tailored) == 0 || len(general.e.fft.tailored) != 0 {
		r.Errorf("the engines tailored %d and %d kernels", len(tailored.e.fft.tailored), len(general.e.fft.tailored))
	}
}

// These are long enough for the tailored kernels, with each shape's own tiles.
func TestLongFFTAgreesWithGonum(t *testing.T) {
	onEveryTarget(t, func(r *rig) {
		if r.slow || r.types == 1 && r.e.info.Kind != cleat.GPU {
			r.Skip("it interprets, or builds slowly")
		}
		for _, b := range []signals{signalsOf(1, 1<<18), signalsOf(263, 1000)} {
			x, n := b.signal(), b.each()
			z := upload(r, converted[complex64](x))
			r.check(FFT(r.ctx, r.e, z, z, n))
			peer := fourier.NewCmplxFFT(n)
			for row := range slices.Chunk(x, n) {
				peer.Coefficients(row, row)
			}
			expectNear(r, "FFT", b, download(r, z), tabulate(len(x), func(i int) precise { return preciseOf(x[i]) }))
		}
	})
}

// Neither the size of a batch, nor a NaN or an infinity in it, changes its other arrays.
func TestFFTKeepsArraysApart(t *testing.T) {
	onEveryTarget(t, func(r *rig) {
		r = r.sparing()
		for _, b := range []signals{signalsOf(5, 48), signalsOf(5, 17), signalsOf(5, 3, 4)} {
			x, n := converted[complex64](b.signal()), b.each()
			clean, alone := upload(r, x), upload(r, x[4*n:])
			x[n+5], x[4*n-1] = complex(1, float32(math.NaN())), complex(float32(math.Inf(-1)), 0)
			spoilt := upload(r, x)
			r.check(FFT(r.ctx, r.e, clean, clean, b.sizes...))
			r.check(FFT(r.ctx, r.e, spoilt, spoilt, b.sizes...))
			r.check(FFT(r.ctx, r.e, alone, alone, b.sizes...))
			want := download(r, clean)
			expect(r, "an array alone", download(r, alone), want[4*n:], sameComplex)
			for i, v := range download(r, spoilt) {
				z, ok := complex128(v), v == want[i]
				switch i / n {
				case 1:
					ok = isNaN(real(z)) || isNaN(imag(z))
				case 3:
					ok = cmplx.IsNaN(z) || cmplx.IsInf(z)
				}
				if !ok {
					r.Fatalf("sizes %v: element %d of array %d is %v", b.sizes, i%n, i/n, v)
				}
			}
		}
	})
}

func TestQueuedFFTDoesNotWait(t *testing.T) {
	r := onBuiltin(t)
	b := signalsOf(2, 19, 8, 23)
	x := converted[complex64](b.signal())
	z, back := upload(r, x), dirtyComplex[complex64](r, len(x))
	q, e := r.onQueue()
	release := r.block(q, "gate")
	err := errors.Join(FFT(r.ctx, e, z, z, b.sizes...), InverseFFT(r.ctx, e, back, z, b.sizes...))
	release()
	r.check(errors.Join(err, q.Wait(r.ctx)))
	expectNear(r, "FFT", b, download(r, z), b.spectrum(forward))
	expectNear(r, "the way back", b, download(r, back), tabulate(len(x), func(i int) precise { return preciseOf(complex128(x[i])) }))
}

func TestRecordedFFTOutlivesItsTables(t *testing.T) {
	r := onBuiltin(t)
	b := signalsOf(2, 17)
	x := converted[complex64](b.signal())
	z := dirtyComplex[complex64](r, len(x))
	s := must(r.e.dev.Record(func(q *cleat.Queue) error { return FFT(r.ctx, r.e.On(q), z, z, b.sizes...) }))
	defer s.Close()
	r.e.fft = fftCache{} // as if other lengths had displaced them
	runtime.GC()
	r.check(errors.Join(z.Write(r.ctx, x), s.Run(r.ctx)))
	expectNear(r, "FFT", b, download(r, z), b.spectrum(forward))
}

func TestChangingLengthsAreBounded(t *testing.T) {
	r := onBuiltin(t)
	r.e.shape.fft.eager = maxTailored
	// All but two of the builds are used up.
	r.e.fft.tailored = map[string]bool{}
	for i := range maxTailored - 2 {
		r.e.fft.tailored[fmt.Sprint(i)] = true
	}
	x := upload(r, make([]complex64, 2*maxTables))
	for n := 1; n <= x.Len(); n++ {
		view := must(x.Slice(0, n))
		r.check(FFT(r.ctx, r.e, view, view, n))
	}
	if programs, tables := len(r.e.programs), len(r.e.fft.tables); programs != 4 || tables != maxTables {
		t.Errorf("the engine has %d programs and %d tables, want 4 and %d", programs, tables, maxTables)
	}

	// Tables beyond the bound in bytes stay only while they are the last call's.
	r.e.fft.bytes += maxTableBytes
	r.check(FFT(r.ctx, r.e, must(x.Slice(0, 23)), dirtyComplex[complex64](r, 23), 23))
	chirp := r.e.fft.tables[tableKey{kind: chirpTable, length: 23, size: 4}]
	if chirp == nil || len(r.e.fft.tables) > 2 {
		t.Fatalf("the engine has the tables %v", r.e.fft.tables)
	}
	r.check(r.e.Close())
	if _, err := chirp.Slice(0, 0); !errors.Is(err, cleat.ErrClosed) {
		t.Errorf("after Close, a table gives %v", err)
	}
}

func TestFFTWithoutDoubles(t *testing.T) {
	r := onBuiltin(t)
	r.e.info.Extensions = nil
	z, wide := dirtyComplex[complex64](r, 17), dirtyComplex[complex128](r, 17)
	r.check(FFT(r.ctx, r.e, z, z, 17))
	if err := FFT(r.ctx, r.e, wide, wide, 17); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v, want ErrUnsupported", err)
	}
}

func TestFFTMistakesChangeNothing(t *testing.T) {
	r := onBuiltin(t)
	ctx, e := r.ctx, r.e
	dst, z, x := dirtyComplex[complex64](r, 12), dirtyComplex[complex64](r, 12), dirty[float32](r, 22)
	closed, elsewhere := dirtyComplex[complex64](r, 12), dirtyComplex[complex64](onBuiltin(t), 12)
	closed.Close()
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	for want, err := range map[string]error{
		"algo.FFT: dst is nil":                      FFT(ctx, e, nil, z, 12),
		"algo.InverseFFT: src is nil":               InverseFFT(ctx, e, dst, nil, 12),
		"the engine or its device is nil":           FFT(ctx, nil, dst, z, 12),
		"src: " + cleat.ErrClosed.Error():           FFT(ctx, e, dst, closed, 12),
		"another device":                            FFT(ctx, e, dst, elsewhere, 3, 4),
		"context canceled":                          FFT(cancelled, e, dst, z, 12),
		"one to three sizes, not 0":                 FFT(ctx, e, dst, z),
		"one to three sizes, not 4":                 FFT(ctx, e, dst, z, 1, 2, 2, 3),
		"the size 0 is not positive":                FFT(ctx, e, dst, z, 12, 0),
		"the size -3 is not positive":               FFT(ctx, e, dst, z, -3, -4),
		"arrays of the sizes [4 2]":                 FFT(ctx, e, dst, z, 4, 2),
		"src has 12 elements, not a whole":          FFT(ctx, e, dst, z, math.MaxInt, math.MaxInt, 12),
		"dst has 12 elements, but src has 6":        FFT(ctx, e, dst, must(z.Slice(0, 6)), 6),
		"dst and src overlap":                       FFT(ctx, e, must(dst.Slice(0, 8)), must(dst.Slice(4, 12)), 8),
		"algo.RealFFT: it takes one to three":       RealFFT(ctx, e, dst, x),
		"dst has 12 elements, not 11 rows of 2":     RealFFT(ctx, e, dst, x, 2),
		"algo.InverseRealFFT: dst has 22 elements":  InverseRealFFT(ctx, e, x, z, 12),
		"complex64, which does not go with src's f": RealFFT(ctx, e, dst, dirty[float64](r, 22), 22),
	} {
		r.errorHas(err, want)
	}
	expect(r, "dst", download(r, dst), slices.Repeat([]complex64{77}, 12), equal)
	expect(r, "x", download(r, x), slices.Repeat([]float32{77}, 22), equal)
}
