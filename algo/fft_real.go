package algo

import (
	"context"

	"github.com/cleat-go/cleat"
)

// RealFFT sets dst to the half of the [FFT] of src that determines the rest, as
// NumPy's rfftn does. The sizes are those of src. If the last is n, that of dst is
// n/2+1. complex64 goes with float32, and complex128 with float64.
func RealFFT[C Complex, F Float](ctx context.Context, e *Engine, dst *cleat.Buffer[C], src *cleat.Buffer[F], sizes ...int) error {
	c := begin(ctx, e, "RealFFT")
	if rows := checkHalfSpectrum(c, "dst", dst, "src", src, sizes); rows > 0 {
		f, last := newTransform[C](c), len(sizes)-1
		kept := sizes[last]/2 + 1
		f.realRows(dst, src, rows, sizes[last])
		f.axes(forward, dst, dst, rows*kept, sizes[:last], kept)
	}
	return c.end()
}

// InverseRealFFT undoes [RealFFT], as NumPy's irfftn does, and leaves src as it is.
// The sizes are those of dst. In one dimension, it ignores the imaginary part of
// element 0, and of element n/2 if n is even.
func InverseRealFFT[F Float, C Complex](ctx context.Context, e *Engine, dst *cleat.Buffer[F], src *cleat.Buffer[C], sizes ...int) error {
	c := begin(ctx, e, "InverseRealFFT")
	if rows := checkHalfSpectrum(c, "src", src, "dst", dst, sizes); rows > 0 {
		f, last := newTransform[C](c), len(sizes)-1
		var spectra buffer = src
		if last > 0 {
			spectra = f.scratch(f.bytes(src.Len()))
			f.axes(inverse, spectra, src, src.Len(), sizes[:last], sizes[last]/2+1)
		}
		f.inverseRealRows(dst, spectra, rows, sizes[last])
	}
	return c.end()
}

// checkHalfSpectrum checks that z suits x, and returns their rows, or 0 after an error.
func checkHalfSpectrum[C Complex, F Float](c *call, zName string, z *cleat.Buffer[C], xName string, x *cleat.Buffer[F], sizes []int) int {
	if sizeOf[C]() != 2*sizeOf[F]() {
		c.failf("%s has %T, which does not go with %s's %T", zName, C(0), xName, F(0))
	}
	n, have := length(c, xName, x), length(c, zName, z)
	c.checkBatch(xName, n, sizes)
	if c.err != nil {
		return 0
	}
	last := sizes[len(sizes)-1]
	c.checkMatrix(zName, have, n/last, last/2+1)
	c.apart(zName, z, xName, x)
	if c.err != nil {
		return 0
	}
	return n / last
}

func (f transform) realRows(dst, src buffer, rows, length int) {
	held, kept := len(f.borrowed), length/2+1
	if length%2 == 0 {
		work := f.scratch(f.bytes(rows * length / 2))
		f.axis(forward, work, src, axis{rows, length / 2, 1})
		f.realStep("split", dst, work, rows*kept, length)
	} else {
		work := f.scratch(f.bytes(rows * length))
		f.realStep("widen", work, src, rows*length, length)
		f.axis(forward, work, work, axis{rows, length, 1})
		f.realStep("halve", dst, work, rows*kept, length)
	}
	f.keepOnly(held)
}

func (f transform) inverseRealRows(dst, src buffer, rows, length int) {
	if length%2 == 0 {
		f.realStep("join", dst, src, rows*length/2, length)
		f.axis(inverse, dst, dst, axis{rows, length / 2, 1})
		return
	}
	work := f.scratch(f.bytes(rows * length))
	f.realStep("mirror", work, src, rows*length, length)
	f.axis(inverse, work, work, axis{rows, length, 1})
	f.realStep("narrow", dst, work, rows*length, length)
}

// realStep writes n elements with a function of fft_real.cl, for rows of that length.
func (f transform) realStep(step string, dst, src buffer, n, length int) {
	count := length / 2
	if length%2 == 1 {
		count = 1 // those steps read none
	}
	roots := f.table(tableKey{kind: realTable, length: count, size: f.part.size}, func() []float64 {
		roots := make([]complex128, count)
		for k := range roots {
			roots[k] = root(k, 2*count)
		}
		return partsApart(roots)
	})
	k := f.kernel(f.recipe(f.shape.each.group).define("STEP", step), "fft_butterfly", "fft_real")
	if f.err == nil {
		f.run(k.Kernel, k.cover(n), dst, src, roots.scratch, n, length)
	}
}
