package algo

import (
	"context"

	"github.com/cleat-go/cleat"
)

// A Complex is a complex type. On a device without float64, computing with
// complex128 fails with [errors.ErrUnsupported].
type Complex interface{ complex64 | complex128 }

// FFT sets dst to the discrete Fourier transform of src, as NumPy's fftn does: in
// one dimension, dst[k] is the sum of src[j]·exp(-2πi·jk/n).
//
// It takes one to three sizes of any length, of which the last varies fastest. A
// longer src is a batch of such arrays, one after another. dst may be src.
func FFT[T Complex](ctx context.Context, e *Engine, dst, src *cleat.Buffer[T], sizes ...int) error {
	return complexFFT(begin(ctx, e, "FFT"), forward, dst, src, sizes)
}

// InverseFFT undoes [FFT]. Its exponent has the other sign, and it divides by the
// product of the sizes.
func InverseFFT[T Complex](ctx context.Context, e *Engine, dst, src *cleat.Buffer[T], sizes ...int) error {
	return complexFFT(begin(ctx, e, "InverseFFT"), inverse, dst, src, sizes)
}

func complexFFT[T Complex](c *call, way direction, dst, src *cleat.Buffer[T], sizes []int) error {
	n := length(c, "src", src)
	c.sameLength("dst", length(c, "dst", dst), "src", n)
	c.checkBatch("src", n, sizes)
	if dst != src {
		c.apart("dst", dst, "src", src)
	}
	if c.err == nil && n > 0 {
		newTransform[T](c).axes(way, dst, src, n, sizes, 1)
	}
	return c.end()
}

// checkBatch checks that n elements are a whole number of arrays with those sizes.
func (c *call) checkBatch(name string, n int, sizes []int) {
	if len(sizes) < 1 || len(sizes) > 3 {
		c.failf("it takes one to three sizes, not %d", len(sizes))
	}
	left, whole := n, true
	for _, size := range sizes {
		if size < 1 {
			c.failf("the size %d is not positive", size)
			return
		}
		// Dividing by each cannot overflow, as their product could.
		left, whole = left/size, whole && left%size == 0
	}
	if !whole {
		c.failf("%s has %d elements, not a whole number of arrays of the sizes %v", name, n, sizes)
	}
}

// A direction is the factor of the imaginary parts before and after a forward transform.
type direction float64

const (
	forward direction = 1
	inverse direction = -1
)

// scale returns the factor of the results of a transform of that length.
func (d direction) scale(length int) float64 {
	if d == inverse {
		return 1 / float64(length)
	}
	return 1
}

// A transform is a call of one of the FFTs.
type transform struct {
	*call
	part  numberType // half of a complex number
	began uint64     // by the engine's clock
}

func newTransform[T Complex](c *call) transform {
	f := transform{call: c, part: typeOf[float32]()}
	if sizeOf[T]() == sizeOf[complex128]() {
		f.part = typeOf[float64]()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	f.began = c.clock
	return f
}

// bytes returns the size of n complex numbers.
func (f transform) bytes(n int) int { return 2 * f.part.size * n }

// recipe starts a recipe for fft_butterfly.cl, with groups of that size.
func (f transform) recipe(group int) *recipe {
	return newRecipe(userCode{}, f.part, layout{group: group}).flag("DOUBLE", f.part.double())
}

// An axis sees an array as sheets of length rows by some columns. Each column is
// one transform.
type axis struct{ sheets, length, columns int }

func (a axis) elements() int { return a.sheets * a.length * a.columns }

// axes transforms n elements along each of the sizes, which are followed by a
// dimension of that many columns.
func (f transform) axes(way direction, dst, src buffer, n int, sizes []int, columns int) {
	for i := len(sizes) - 1; i >= 0; i-- {
		f.axis(way, dst, src, axis{n / columns / sizes[i], sizes[i], columns})
		src, columns = dst, columns*sizes[i]
	}
}

func (f transform) axis(way direction, dst, src buffer, a axis) {
	held := len(f.borrowed)
	switch {
	case f.err != nil:
	case a.length == 1 && dst == src:
	case primeFactors(a.length) == nil:
		f.convolve(way, dst, src, a)
	default:
		f.passes(way, way.scale(a.length), dst, src, a)
	}
	f.keepOnly(held)
}
