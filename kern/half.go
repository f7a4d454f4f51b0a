package kern

import (
	"math"
	"strconv"
)

// A Half is the bits of a 16-bit IEEE 754 number. It is a way to store numbers: Go's
// operators work on its bits, so compute with [Half.Float32].
type Half uint16

const (
	halfSign     = 0x8000
	halfInfinity = 0x7c00 // also the exponent's mask
	halfQuiet    = 0x0200
	halfFraction = 0x03ff

	droppedBits = 23 - 10          // of a float32's fraction
	rebias      = (127 - 15) << 23 // from a half's exponent to a float32's
)

// HalfOf returns the Half nearest to f, with ties to even.
func HalfOf(f float32) Half {
	sign, bits := Half(math.Float32bits(f)>>16)&halfSign, math.Float32bits(f)&^(1<<31)
	switch size := float64(math.Float32frombits(bits)); {
	case math.IsNaN(size):
		return sign | halfInfinity | halfQuiet | Half(bits>>droppedBits)&halfFraction
	case size >= 65520: // it rounds to 2^16
		return sign | halfInfinity
	case size < 0x1p-14: // subnormal
		return sign | Half(math.RoundToEven(size*0x1p24))
	}
	// Just under half a step, and one more if the last bit kept is odd, rounds to even.
	bits += 1<<(droppedBits-1) - 1 + bits>>droppedBits&1
	return sign | Half((bits-rebias)>>droppedBits)
}

// Float32 returns h's exact value.
func (h Half) Float32() float32 {
	sign, bits := uint32(h&halfSign)<<16, uint32(h&^halfSign)<<droppedBits
	switch h & halfInfinity {
	case 0: // subnormal
		bits = math.Float32bits(float32(h&halfFraction) * 0x1p-24)
	case halfInfinity:
		bits |= 0xff << 23
	default:
		bits += rebias
	}
	return math.Float32frombits(sign | bits)
}

// String returns h's value in decimal.
func (h Half) String() string { return strconv.FormatFloat(float64(h.Float32()), 'g', 5, 32) }
