package kern

import "math"

// A Sampler says how an image is read. The zero Sampler takes the nearest pixel, by
// coordinates in pixels, and repeats the edge.
type Sampler struct {
	Normalized bool // coordinates run from 0 to 1
	Linear     bool // interpolate between pixels
	Address    Addressing
}

// Addressing says what a sampler finds outside an image.
type Addressing uint8

// The addressing modes.
const (
	ClampToEdge    Addressing = iota // the nearest pixel of the edge
	ClampToBorder                    // black; transparent if the image has alpha
	Repeat                           // the image, tiled; needs Normalized
	MirroredRepeat                   // the image, tiled with its mirror image; needs Normalized
	NoAddressing                     // nothing: the kernel stays inside
)

func (p *pixels[T]) sample(s Sampler, point ...float32) [4]T {
	_, isFloat := any(p.border[0]).(float32)
	linear := s.Linear && isFloat
	if !s.Normalized && s.Address != ClampToBorder {
		s.Address = ClampToEdge
	}

	// Find the first pixel that counts, and how far the point lies towards the next.
	var first [3]int
	var beyond [3]float32
	for axis, x := range point {
		x = s.inPixels(x, p.size[axis])
		if linear {
			x -= 0.5
		}
		beyond[axis] = x - Floor(x)
		first[axis] = -2 // for a NaN too
		if x > -2 {
			first[axis] = int(min(Floor(x), float32(p.size[axis])))
		}
	}
	if !linear {
		return p.addressed(s.Address, first)
	}

	// Each bit of corner chooses between the two neighbours along one axis.
	var sum [4]T
	for corner := range 1 << len(point) {
		at, weight := first, float32(1)
		for axis := range point {
			if corner>>axis&1 == 0 {
				weight *= 1 - beyond[axis]
			} else {
				weight *= beyond[axis]
				at[axis]++
			}
		}
		for c, v := range p.addressed(s.Address, at) {
			sum[c] += T(weight * float32(v))
		}
	}
	return sum
}

// inPixels wraps and scales a coordinate.
func (s Sampler) inPixels(x float32, size int) float32 {
	if !s.Normalized {
		return x
	}
	switch s.Address {
	case Repeat:
		x -= Floor(x)
	case MirroredRepeat:
		x = Abs(x - 2*float32(math.RoundToEven(float64(x/2))))
	}
	return float32(x * float32(size))
}

// addressed returns the pixel that stands for any point.
func (p *pixels[T]) addressed(mode Addressing, point [3]int) [4]T {
	for axis, i := range point {
		switch size := p.size[axis]; {
		case 0 <= i && i < size:
		case mode == ClampToBorder:
			return p.border
		case mode == Repeat:
			point[axis] = (i%size + size) % size
		default:
			point[axis] = min(max(i, 0), size-1)
		}
	}
	return *p.at(point)
}
