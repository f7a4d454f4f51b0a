package algo

import (
	"math/bits"
	"math/cmplx"
)

// convolve transforms along an axis of any length, by Bluestein's algorithm. Since
// 2jk = j² + k² - (k-j)², a transform is a convolution between two products with
// the chirp exp(-πi·j²/n), and a convolution can be padded to a power of two.
func (f transform) convolve(way direction, dst, src buffer, a axis) {
	// The chirp is even, so its two ends can share a place, and 2n-2 is enough.
	padded := axis{a.sheets, 1 << bits.Len(uint(2*a.length-3)), a.columns}
	chirp := f.table(tableKey{kind: chirpTable, length: a.length, size: f.part.size}, func() []float64 {
		return partsApart(chirpAndFilter(a.length, padded.length))
	})
	work := f.scratch(f.bytes(padded.elements()))
	k := f.kernel(f.recipe(f.shape.each.group), "fft_butterfly", "fft_chirp")
	if f.err != nil {
		return
	}
	multiply := func(dst, src buffer, to, from axis, first int, before, after direction, scale float64) {
		f.run(k.Kernel, k.cover(to.elements()), dst, src, chirp.scratch, a.length+padded.length, first,
			to.elements(), to.length*a.columns, from.length*a.columns, a.columns, float64(before), float64(after), scale)
	}
	held := len(f.borrowed)
	multiply(work, src, padded, a, 0, way, forward, 1)
	f.passes(forward, 1, work, work, padded)
	f.keepOnly(held)
	multiply(work, work, padded, padded, a.length, forward, forward, 1)
	f.passes(inverse, 1, work, work, padded)
	multiply(dst, work, a, padded, 0, forward, way, way.scale(a.length))
}

// chirpAndFilter returns n elements of the chirp, and then the spectrum of what
// it is convolved with, divided by the padded length.
func chirpAndFilter(n, padded int) []complex128 {
	both := make([]complex128, n+padded)
	chirp, filter := both[:n], both[n:]
	square := 0 // j² modulo 2n
	for j := range chirp {
		chirp[j] = root(square, 2*n)
		square = (square + 2*j + 1) % (2 * n)
		filter[j] = cmplx.Conj(chirp[j]) * complex(1/float64(padded), 0)
		filter[(padded-j)%padded] = filter[j]
	}
	hostFFT(filter)
	return both
}

// hostFFT transforms x, whose length is a power of two. A filter is made here
// since the device may lack float64, and other queues could not see when it was done.
func hostFFT(x []complex128) {
	for i := range x {
		if j := int(bits.Reverse(uint(i)) >> (bits.UintSize - twos(len(x)))); i < j {
			x[i], x[j] = x[j], x[i]
		}
	}
	roots := make([]complex128, len(x)/2)
	for span := 1; span < len(x); span *= 2 {
		for j := range span {
			roots[j] = root(j, 2*span)
		}
		for block := x; len(block) > 0; block = block[2*span:] {
			for j, w := range roots[:span] {
				even, odd := block[j], block[span+j]*w
				block[j], block[span+j] = even+odd, even-odd
			}
		}
	}
}
