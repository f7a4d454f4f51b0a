package ir

import (
	"math"
	"math/bits"

	"github.com/cleat-go/cleat/internal/lang"
)

// EvalFunc computes one lane from the bits of up to three arguments. Values
// narrower than 64 bits are zero-extended, in the arguments and the result.
type EvalFunc func(x, y, z uint64) uint64

// evaluator picks the function for the types of a result and a first argument.
type evaluator func(result, arg Type) EvalFunc

// Eval returns the function that computes v from its arguments, or nil if v
// depends on more than those.
func (v *Value) Eval() EvalFunc {
	if v.Op == OpPacked {
		return v.Packing().eval(v.Cell(), v.Type)
	}
	if e := ops[v.Op].eval; e != nil {
		return e(v.Type, v.Args[0].Type)
	}
	return nil
}

// Eval returns the function for op on arguments of type t. The op is no conversion.
func (op Op) Eval(t Type) EvalFunc { return ops[op].eval(t, t) }

func f32(x uint64) float32 { return math.Float32frombits(uint32(x)) }
func f64(x uint64) float64 { return math.Float64frombits(x) }
func b32(x float32) uint64 { return uint64(math.Float32bits(x)) }
func b64(x float64) uint64 { return math.Float64bits(x) }

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func always(f EvalFunc) evaluator { return byWidth(f, f) }

//go:noinline
func byWidth(narrow, wide EvalFunc) evaluator {
	return func(_, arg Type) EvalFunc {
		if arg.Wide() {
			return wide
		}
		return narrow
	}
}

//go:noinline
func unsigned(f func(x, y uint64) uint64) evaluator {
	return byWidth(
		func(x, y, _ uint64) uint64 { return uint64(uint32(f(x, y))) },
		func(x, y, _ uint64) uint64 { return f(x, y) })
}

//go:noinline
func signed(f func(x, y int64) int64) evaluator {
	return byWidth(
		func(x, y, _ uint64) uint64 { return uint64(uint32(f(int64(int32(x)), int64(int32(y))))) },
		func(x, y, _ uint64) uint64 { return uint64(f(int64(x), int64(y))) })
}

// floating computes an F32 in double precision. Rounding twice is harmless for
// the basic operations, since a double has more than twice the bits.
//
//go:noinline
func floating(f func(x, y float64) float64) evaluator {
	return byWidth(
		func(x, y, _ uint64) uint64 { return b32(float32(f(float64(f32(x)), float64(f32(y))))) },
		func(x, y, _ uint64) uint64 { return b64(f(f64(x), f64(y))) })
}

//go:noinline
func rounding(f func(float64) float64) evaluator {
	return floating(func(x, _ float64) float64 { return f(x) })
}

//go:noinline
func ordering(f func(x, y float64) bool) evaluator {
	return byWidth(
		func(x, y, _ uint64) uint64 { return bit(f(float64(f32(x)), float64(f32(y)))) },
		func(x, y, _ uint64) uint64 { return bit(f(f64(x), f64(y))) })
}

// choose keeps the bits of the argument that it picks, even those of a NaN.
func choose(first func(x, y float64) bool) evaluator {
	pick := func(test EvalFunc) EvalFunc {
		return func(x, y, _ uint64) uint64 { return y ^ (x^y)&-test(x, y, 0) }
	}
	tests := ordering(first)
	return byWidth(pick(tests(Bool, F32)), pick(tests(Bool, F64)))
}

//go:noinline
func count[T uint32 | uint64](f func(T) int) EvalFunc {
	return func(x, _, _ uint64) uint64 { return uint64(f(T(x))) }
}

//go:noinline
func flip(mask uint64) EvalFunc { return func(x, _, _ uint64) uint64 { return x ^ mask } }

//go:noinline
func keep(mask uint64) EvalFunc { return func(x, _, _ uint64) uint64 { return x & mask } }

func quotient[T int64 | uint64](x, y T) T {
	if y == 0 {
		return 0
	}
	return x / y
}

func remainder[T int64 | uint64](x, y T) T { return x - quotient(x, y)*y }

func shl32(x, y, _ uint64) uint64  { return uint64(uint32(x) << (y & 31)) }
func shrS32(x, y, _ uint64) uint64 { return uint64(uint32(int32(x) >> (y & 31))) }
func shrU32(x, y, _ uint64) uint64 { return x >> (y & 31) }
func rotl32(x, y, _ uint64) uint64 { return uint64(bits.RotateLeft32(uint32(x), int(y&31))) }

func mulHiS32(x, y, _ uint64) uint64 { return uint64(int64(int32(x))*int64(int32(y))) >> 32 }
func mulHiU32(x, y, _ uint64) uint64 { return x * y >> 32 }

func mulHiU64(x, y, _ uint64) uint64 {
	hi, _ := bits.Mul64(x, y)
	return hi
}

func mulHiS64(x, y, _ uint64) uint64 {
	return mulHiU64(x, y, 0) - uint64(int64(x)>>63)&y - uint64(int64(y)>>63)&x
}

func offsetOf(x, _, _ uint64) uint64 {
	return uint64(int64(x) << (64 - AddressShift) >> (64 - AddressShift))
}

func rsqrt(x float64) float64 { return 1 / math.Sqrt(x) }

func fma64(x, y, z uint64) uint64 { return b64(math.FMA(f64(x), f64(y), f64(z))) }

// fma32 rounds the sum to odd in double precision, where the product is exact,
// so that the rounding to single precision is the only one that counts.
func fma32(x, y, z uint64) uint64 {
	p, c := float64(float64(f32(x))*float64(f32(y))), float64(f32(z))
	s := p + c
	t := s - p
	lost := (p - (s - t)) + (c - t)
	if u := b64(s); u&1 == 0 && (lost > 0 || lost < 0) {
		if (lost > 0) == (s > 0) {
			s = f64(u + 1)
		} else {
			s = f64(u - 1)
		}
	}
	return b32(float32(s))
}

// toInteger gives the sign bit alone for a value that is out of range, because
// what Go gives depends on the processor.
//
//go:noinline
func toInteger(isUnsigned bool) evaluator {
	return func(result, arg Type) EvalFunc {
		mask, sign := result.Mask(), uint64(1)<<(result.Bits()-1)
		return func(x, _, _ uint64) uint64 {
			v := f64(x)
			if !arg.Wide() {
				v = float64(f32(x))
			}
			switch limit := float64(sign); {
			case v >= -limit && v < limit:
				return uint64(int64(v)) & mask
			case isUnsigned && v >= 0 && v < 2*limit:
				return uint64(v)
			}
			return sign
		}
	}
}

func signedToFloat(result, arg Type) EvalFunc {
	if result.Wide() {
		return func(x, _, _ uint64) uint64 { return b64(float64(arg.Signed(x))) }
	}
	return func(x, _, _ uint64) uint64 { return b32(float32(arg.Signed(x))) }
}

func unsignedToFloat(result, _ Type) EvalFunc {
	if result.Wide() {
		return func(x, _, _ uint64) uint64 { return b64(float64(x)) }
	}
	return func(x, _, _ uint64) uint64 { return b32(float32(x)) }
}

func fromHalf(x, _, _ uint64) uint64 {
	const infinity, quiet = 0x7c00, 1 << 22
	bits := uint64(lang.HalfToFloatBits(uint16(x)))
	if x&0x7fff > infinity { // as the processors do
		bits |= quiet
	}
	return bits
}

func toHalf(x, _, _ uint64) uint64 { return uint64(lang.HalfBits(float64(f32(x)))) }
