package lang

import "math"

const (
	halfSign     = 0x8000
	halfInfinity = 0x7c00
	halfQuiet    = 0x0200
	halfFraction = 0x03ff
	// A float64 has this many more bits of fraction than a half.
	droppedBits = 42
)

// HalfBits returns the half nearest to f, with ties to even. A NaN keeps the top
// of its payload.
func HalfBits(f float64) uint16 {
	sign, size := uint16(math.Float64bits(f)>>48)&halfSign, math.Abs(f)
	bits := math.Float64bits(size)
	switch {
	case math.IsNaN(f) && bits>>droppedBits&halfFraction == 0:
		return sign | halfInfinity | halfQuiet
	case math.IsNaN(f):
		return sign | halfInfinity | uint16(bits>>droppedBits&halfFraction)
	case size >= 65520: // it rounds to 2^16
		return sign | halfInfinity
	case size < 0x1p-14: // subnormal
		return sign | uint16(math.RoundToEven(size*0x1p24))
	}
	// Just under half a step, and one more if the last bit kept is odd, rounds to
	// even. A carry out of the fraction moves the exponent up.
	bits += 1<<(droppedBits-1) - 1 + bits>>droppedBits&1
	return sign | uint16(bits>>droppedBits-(1023-15)<<10)
}

// HalfToFloatBits returns the bits of the float32 that equals a half. A NaN keeps
// its payload.
func HalfToFloatBits(h uint16) uint32 {
	sign, exponent, fraction := uint32(h&halfSign)<<16, uint32(h>>10&0x1f), uint32(h&halfFraction)
	switch exponent {
	case 0:
		return sign | math.Float32bits(float32(fraction)*0x1p-24)
	case 0x1f:
		return sign | 0xff<<23 | fraction<<13
	}
	return sign | (exponent+127-15)<<23 | fraction<<13
}
