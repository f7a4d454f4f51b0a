package gokernels

import (
	"math"

	"github.com/cleat-go/cleat/kern"
)

func arithmetic[T integer](r *row, a, b T) {
	far := 70 // known, but no constant
	put(r, a+b, a-b, a*b, (a+b)/2, a&^b, ^a, -a, a<<uint8(b), a>>uint8(b), a<<3, a>>far, min(a, b), max(a, b, 7))
	if b != 0 {
		put(r, a/b, a%b)
	}
	r.flags(a+1 > a, a < b, a == b, a*2/2 == a)
}

//cleat:kernel
func Signed(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	arithmetic(r, int8(a), int8(b))
	arithmetic(r, int16(a), int16(b))
	arithmetic(r, int32(a), int32(b))
	arithmetic(r, int(a), int(b))
	put(r, 1+1<<2, int32(1)<<(a&63), math.MinInt32, int32(a)/-1)
}

//cleat:kernel
func Unsigned(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	arithmetic(r, uint8(a), uint8(b))
	arithmetic(r, uint16(a), uint16(b))
	arithmetic(r, uint32(a), uint32(b))
	arithmetic(r, uint64(a), uint64(b))
	put(r, uint64(a)/math.MaxUint64, uint64(uint32(int8(a))), uint64(b)%10)
}

var specials = [...]float32{0, 1, -1.5, 0.1, 1e-40, 3e38, 16777217}

func special(n int64) float32 {
	var zero float32
	switch i := uint64(n) % 11; i {
	case 7:
		return -zero
	case 8:
		return zero / zero
	case 9, 10:
		return float32(math.Inf(19 - 2*int(i)))
	default:
		return specials[i]
	}
}

func floating[T float32 | float64](r *row, x, y T) {
	floats(r, x+y, x-y, x/y, T(x*y)+x, T(x*x)-y, min(x, y), max(x, y), -x, kern.Sqrt(x), kern.Floor(y), kern.Abs(x), x/3)
	r.flags(x < y, x >= y, x == y, x != y)
}

//cleat:kernel
func Floats(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	x, y := special(a), special(b)
	floating(r, x, y)
	floating(r, float64(x)/7, float64(y))
	floats(r, float32(a), float32(uint64(a)), float32(int8(a)), float32(float64(a)/3), float32(float64(x)/float64(y)))
	floats(r, float64(a), float64(uint64(b)), math.Max(float64(x), float64(y)), math.Min(float64(x), float64(y)))
	floats(r, float32(math.Sqrt(float64(x))), float32(math.Round(float64(y))), float32(math.Copysign(2, float64(1/y+0))*0+1))
	small := float32(a%1000) / 7
	put(r, int(small), int(int8(small/2)), int(uint32(small*small)), int(math.Floor(float64(small))))
	r.flags(math.IsNaN(float64(x)), math.IsInf(float64(x), 1), math.IsInf(float64(y), 0), x == x && math.Signbit(float64(x)))
	put(r, kern.HalfOf(small))
	floats(r, kern.Half(a).Float32())
}

//cleat:kernel
func Complex(it kern.Item, in, out []int64) {
	r, a, b := begin(it, in, out)
	x, y := complex(special(a), special(b)), complex(special(b/3), float32(a%100))
	for _, z := range [...]complex64{x + y, x - 2i, x * y, x / y, -x} {
		floats(r, real(z), imag(z))
	}
	w := complex128(x) + 0.25
	w++
	floats(r, real(w), imag(w), real(w*2), imag(w/4))
	r.flags(x == y, w != 1.25)
}
