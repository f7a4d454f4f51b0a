package cleat

import (
	"math"
	"strconv"
)

// A Half is the bits of a 16-bit IEEE 754 number, OpenCL C's half.
type Half uint16

const (
	halfSign     = 0x8000
	halfInfinity = 0x7c00
	halfNaN      = 0x7e00
)

// NewHalf returns the Half nearest to f, with ties to even.
func NewHalf(f float64) Half {
	sign := Half(math.Float64bits(f)>>48) & halfSign
	f = math.Abs(f)
	switch {
	case math.IsNaN(f):
		return sign | halfNaN
	case f >= 0x1p16:
		return sign | halfInfinity
	case f < 0x1p-14:
		return sign | Half(math.RoundToEven(f*0x1p24))
	}
	// The significand's leading 1 adds to the exponent field, as does a carry
	// out of the rounding.
	frac, exp := math.Frexp(f)
	return sign | (Half(exp+13)<<10 + Half(math.RoundToEven(frac*0x1p11)))
}

// Float32 returns h's exact value.
func (h Half) Float32() float32 {
	exp, frac := uint32(h>>10&0x1f), uint32(h&0x3ff)
	var bits uint32
	switch exp {
	case 0:
		bits = math.Float32bits(float32(frac) * 0x1p-24)
	case 0x1f:
		bits = 0xff<<23 | frac<<13
	default:
		bits = (exp+127-15)<<23 | frac<<13
	}
	return math.Float32frombits(bits | uint32(h&halfSign)<<16)
}

// String returns h's value in decimal.
func (h Half) String() string { return strconv.FormatFloat(float64(h.Float32()), 'g', 5, 32) }
