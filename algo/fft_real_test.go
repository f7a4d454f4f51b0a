package algo

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
)

func TestRealFFT(t *testing.T) {
	typed(t, testRealFFT[float32, complex64], testRealFFT[float64, complex128])
}

func testRealFFT[F Float, C Complex](r *rig) {
	r = r.sparing()
	batches := []signals{signalsOf(2, 6, 10), signalsOf(3, 15)}
	if !r.slow {
		batches = append(batches, signalsOf(2, 1), signalsOf(2, 2), signalsOf(1, 4), signalsOf(3, 34), signalsOf(2, 37), signalsOf(3, 1000),
			signalsOf(1, 10000), signalsOf(2, 5, 1), signalsOf(1, 19, 2), signalsOf(2, 4, 17, 9), signalsOf(1, 1, 3, 64))
	}
	for _, b := range batches {
		signal, last := b.signal(), len(b.sizes)-1
		n, kept := b.sizes[last], b.sizes[last]/2+1
		x := tabulate(len(signal), func(i int) F { return F(real(signal[i])) })
		src, half := upload(r, x), dirtyComplex[C](r, len(x)/n*kept)
		r.check(RealFFT(r.ctx, r.e, half, src, b.sizes...))
		whole := preciseFFT(forward, complexOf[complex128](x), b.sizes)
		expectNear(r, "RealFFT", b, download(r, half), tabulate(half.Len(), func(i int) precise { return whole[i/kept*n+i%kept] }))
		expect(r, "src", download(r, src), x, equal)

		// No real array has this spectrum, so it shows what is ignored.
		z := signal[:half.Len()]
		spectrum, dst := upload(r, converted[C](z)), dirty[F](r, len(x))
		r.check(InverseRealFFT(r.ctx, r.e, dst, spectrum, b.sizes...))
		expectNear(r, "InverseRealFFT", b, complexOf[C](download(r, dst)), preciseInverseReal(z, b.sizes))
		expect(r, "src", download(r, spectrum), converted[C](z), equal)
	}
}

func complexOf[C Complex, F Float](x []F) []C {
	return tabulate(len(x), func(i int) C { return C(complex(float64(x[i]), 0)) })
}

// preciseInverseReal is NumPy's irfftn: the real part of the inverse of z, once
// each element whose mirror image is missing has been doubled.
func preciseInverseReal(z []complex128, sizes []int) []precise {
	n := sizes[len(sizes)-1]
	kept := n/2 + 1
	whole := make([]complex128, len(z)/kept*n)
	for i, v := range z {
		if k := i % kept; k != 0 && 2*k != n {
			v *= 2
		}
		whole[i/kept*n+i%kept] = v
	}
	x := preciseFFT(inverse, whole, sizes)
	for i := range x {
		x[i].im = twoFloats{}
	}
	return x
}

func TestRealFFTAgreesWithGonum(t *testing.T) {
	r := onBuiltin(t)
	for _, n := range []int{77, 202} {
		x := tabulate(n, func(int) float32 { return r.rnd.Float32() })
		half := dirtyComplex[complex64](r, n/2+1)
		r.check(RealFFT(r.ctx, r.e, half, upload(r, x), n))
		want := fourier.NewFFT(n).Coefficients(nil, tabulate(n, func(i int) float64 { return float64(x[i]) }))
		expectNear(r, "RealFFT", signalsOf(1, n), download(r, half), tabulate(len(want), func(i int) precise { return preciseOf(want[i]) }))
	}
}

func TestRealFFTOfNaN(t *testing.T) {
	r := onBuiltin(t)
	nan := float32(math.NaN())
	for _, n := range []int{10, 15} {
		x, kept := slices.Repeat([]float32{1}, 2*n), n/2+1
		x[n-1] = nan
		half, back := dirtyComplex[complex64](r, 2*kept), dirty[float32](r, 2*n)
		r.check(RealFFT(r.ctx, r.e, half, upload(r, x), n))
		z := download(r, half)
		for i, v := range z {
			if cmplx.IsNaN(complex128(v)) != (i < kept) {
				t.Fatalf("length %d: element %d of the spectra is %v", n, i, v)
			}
		}
		z[kept] = complex(real(z[kept]), nan) // which is ignored
		r.check(InverseRealFFT(r.ctx, r.e, back, upload(r, z), n))
		for i, v := range download(r, back) {
			if isNaN(v) != (i < n) {
				t.Fatalf("length %d: element %d of the rows is %v", n, i, v)
			}
		}
	}
}
