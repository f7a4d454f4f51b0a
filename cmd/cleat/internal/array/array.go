// Package array holds numbers whose type is chosen at run time, and reads and
// writes them as NumPy files, pictures and text.
package array

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/cleat-go/cleat"
)

// A Type is a type of number. The zero Type is none.
type Type uint8

// The types.
const (
	I8 Type = iota + 1
	U8
	I16
	U16
	I32
	U32
	I64
	U64
	F16
	F32
	F64
)

var types = [...]struct {
	class byte // as NumPy has it: i, u or f
	size  int
	c     string
}{
	I8: {'i', 1, "char"}, U8: {'u', 1, "uchar"}, I16: {'i', 2, "short"}, U16: {'u', 2, "ushort"},
	I32: {'i', 4, "int"}, U32: {'u', 4, "uint"}, I64: {'i', 8, "long"}, U64: {'u', 8, "ulong"},
	F16: {'f', 2, "half"}, F32: {'f', 4, "float"}, F64: {'f', 8, "double"},
}

// TypeNamed returns the type with a name such as "f32" or "float", or zero.
func TypeNamed(name string) Type {
	for t := I8; t <= F64; t++ {
		if name == t.String() || name == string(types[t].class)+strconv.Itoa(8*t.Size()) {
			return t
		}
	}
	return 0
}

// String returns the type's name in OpenCL C.
func (t Type) String() string { return types[t].c }

// Size returns the size of a number in bytes.
func (t Type) Size() int { return types[t].size }

// IsFloat reports whether t is a floating-point type.
func (t Type) IsFloat() bool { return types[t].class == 'f' }

func (t Type) signed() bool { return types[t].class == 'i' }

// An Array is numbers in row-major order. Data is little-endian, like every
// device that cleat runs on.
type Array struct {
	Type  Type
	Shape []int // outermost first
	Data  []byte
}

// Count returns the product of a shape, or an error if it is beyond any memory.
func Count(shape ...int) (int, error) {
	const limit = min(1<<48, math.MaxInt)
	n := uint64(1)
	for _, size := range shape {
		var high uint64
		if high, n = bits.Mul64(n, uint64(size)); size < 0 || high != 0 || n > limit {
			return 0, errors.New("the size is impossibly large")
		}
	}
	return int(n), nil
}

// New returns an array of zeros. Its shape must have passed [Count].
func New(t Type, shape ...int) Array {
	n := t.Size()
	for _, size := range shape {
		n *= size
	}
	return Array{t, shape, make([]byte, n)}
}

// Len returns the number of numbers.
func (a Array) Len() int { return len(a.Data) / a.Type.Size() }

// bits returns number i, with its sign extended if it is a signed integer.
func (a Array) bits(i int) uint64 {
	var v uint64
	size := a.Type.Size()
	switch b := a.Data[i*size:]; size {
	case 1:
		v = uint64(b[0])
	case 2:
		v = uint64(binary.LittleEndian.Uint16(b))
	case 4:
		v = uint64(binary.LittleEndian.Uint32(b))
	default:
		v = binary.LittleEndian.Uint64(b)
	}
	if shift := 64 - 8*size; a.Type.signed() {
		return uint64(int64(v<<shift) >> shift)
	}
	return v
}

// SetBits sets number i to the low bits of v.
func (a Array) SetBits(i int, v uint64) {
	size := a.Type.Size()
	switch b := a.Data[i*size:]; size {
	case 1:
		b[0] = byte(v)
	case 2:
		binary.LittleEndian.PutUint16(b, uint16(v))
	case 4:
		binary.LittleEndian.PutUint32(b, uint32(v))
	default:
		binary.LittleEndian.PutUint64(b, v)
	}
}

// At returns number i. A 64-bit integer may be rounded.
func (a Array) At(i int) float64 {
	if a.Type == F32 {
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(a.Data[4*i:])))
	}
	switch v := a.bits(i); {
	case a.Type == F16:
		return float64(cleat.Half(v).Float32())
	case a.Type == F64:
		return math.Float64frombits(v)
	case a.Type.signed():
		return float64(int64(v))
	default:
		return float64(v)
	}
}

// Set sets number i and reports whether its type can represent v. Floating
// types round, but do not overflow.
func (a Array) Set(i int, v float64) bool {
	switch a.Type {
	case F16:
		a.SetBits(i, uint64(cleat.NewHalf(v)))
	case F32:
		a.SetBits(i, uint64(math.Float32bits(float32(v))))
	case F64:
		a.SetBits(i, math.Float64bits(v))
	default:
		if v != math.Trunc(v) || v < -(1<<63) || v >= 1<<64 {
			return false
		}
		if v < 0 {
			return a.setInteger(i, uint64(int64(v)), true)
		}
		return a.setInteger(i, uint64(v), false)
	}
	return math.IsInf(v, 0) || !math.IsInf(a.At(i), 0)
}

func (a Array) setInteger(i int, v uint64, negative bool) bool {
	a.SetBits(i, v)
	return a.bits(i) == v && negative == (a.Type.signed() && int64(v) < 0)
}

// Convert returns the same numbers in type t, or an error that names the first
// that t cannot represent.
func (a Array) Convert(t Type) (Array, error) {
	if t == a.Type {
		return a, nil
	}
	out := New(t, a.Shape...)
	for i := range a.Len() {
		var ok bool
		if a.Type.IsFloat() || t.IsFloat() {
			ok = out.Set(i, a.At(i))
		} else {
			v := a.bits(i)
			ok = out.setInteger(i, v, a.Type.signed() && int64(v) < 0)
		}
		if !ok {
			return Array{}, fmt.Errorf("it holds %v, and %v cannot represent number %d, which is %s", a.Type, t, i, a.appendText(nil, i))
		}
	}
	return out, nil
}

// Resize returns the array with its last axis cut, or padded with zeros, to n.
func (a Array) Resize(n int) Array {
	last := len(a.Shape) - 1
	if a.Shape[last] == n {
		return a
	}
	out := New(a.Type, append(slices.Clone(a.Shape[:last]), n)...)
	from, to := a.Shape[last]*a.Type.Size(), n*a.Type.Size()
	for i := range len(out.Data) / to {
		copy(out.Data[i*to:][:to], a.Data[i*from:][:from])
	}
	return out
}
