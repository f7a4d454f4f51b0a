package kern

import "strconv"

type channel interface{ float32 | int32 | uint32 }

// An Image is a kernel's view of a 2D image. A pixel is its red, green, blue and alpha,
// whatever the image's order; a colour that the image lacks is 0, and a missing alpha is 1.
//
// T is int32 or uint32 for an image of signed or unsigned integers, and otherwise
// float32. A kernel either reads an image or writes it, and never does both.
type Image[T channel] struct{ p *pixels[T] }

// An Image3D is like an [Image], with a third dimension.
type Image3D[T channel] struct{ p *pixels[T] }

type pixels[T channel] struct {
	size   [3]int
	data   [][4]T
	border [4]T
}

// NewImage returns an image for a call from plain Go. Its pixels are data, row after
// row, and [ClampToBorder] finds border around them. It panics if data has another length.
func NewImage[T channel](width, height int, data [][4]T, border [4]T) Image[T] {
	return Image[T](NewImage3D(width, height, 1, data, border))
}

// NewImage3D is like [NewImage]. In data, slice follows slice.
func NewImage3D[T channel](width, height, depth int, data [][4]T, border [4]T) Image3D[T] {
	if min(width, height, depth) < 1 || len(data) != width*height*depth {
		panic("kern: an image's size must be positive, and match its data")
	}
	return Image3D[T]{&pixels[T]{[3]int{width, height, depth}, data, border}}
}

// Width returns the number of pixels in a row.
func (m Image[T]) Width() int { return m.p.size[0] }

// Height returns the number of rows.
func (m Image[T]) Height() int { return m.p.size[1] }

// At returns a pixel. It panics outside the image.
func (m Image[T]) At(x, y int) [4]T { return *m.p.at([3]int{x, y}) }

// Set writes a pixel, clamped to what the image's channels hold. It panics outside the image.
func (m Image[T]) Set(x, y int, pixel [4]T) { *m.p.at([3]int{x, y}) = pixel }

// Sample returns the colour at a point, which may lie outside the image. The middle of
// the first pixel is (0.5, 0.5). Only an image of float32 is interpolated. An
// addressing mode that cannot apply, and NoAddressing, act as ClampToEdge.
func (m Image[T]) Sample(s Sampler, x, y float32) [4]T { return m.p.sample(s, x, y) }

// Width returns the number of pixels in a row.
func (m Image3D[T]) Width() int { return m.p.size[0] }

// Height returns the number of rows in a slice.
func (m Image3D[T]) Height() int { return m.p.size[1] }

// Depth returns the number of slices.
func (m Image3D[T]) Depth() int { return m.p.size[2] }

// At is like [Image.At].
func (m Image3D[T]) At(x, y, z int) [4]T { return *m.p.at([3]int{x, y, z}) }

// Set is like [Image.Set].
func (m Image3D[T]) Set(x, y, z int, pixel [4]T) { *m.p.at([3]int{x, y, z}) = pixel }

// Sample is like [Image.Sample].
func (m Image3D[T]) Sample(s Sampler, x, y, z float32) [4]T { return m.p.sample(s, x, y, z) }

func (p *pixels[T]) at(point [3]int) *[4]T {
	for axis, i := range point {
		if i < 0 || i >= p.size[axis] {
			panic("pixel coordinate out of range [" + strconv.Itoa(i) + "] with size " + strconv.Itoa(p.size[axis]))
		}
	}
	return &p.data[(point[2]*p.size[1]+point[1])*p.size[0]+point[0]]
}
