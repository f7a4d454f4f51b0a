// Package array holds numbers whose type is chosen at run time, and reads and
// writes them as NumPy files, pictures and text.
package array

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/cleat-go/cleat/internal/lang"
)

// A Type is a kind of number.
type Type lang.Kind

// The types, in the order of their kinds.
const (
	I8 = Type(lang.Char + iota)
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

// TypeNamed returns the type with a name such as "f32" or "float", or zero.
func TypeNamed(name string) Type {
	for t := I8; t <= F64; t++ {
		if name == t.String() || name == t.class()+strconv.Itoa(8*t.Size()) {
			return t
		}
	}
	return 0
}

// String returns the type's name in OpenCL C.
func (t Type) String() string { return lang.Kind(t).String() }

// Size returns the size of a number in bytes.
func (t Type) Size() int { return lang.Kind(t).Size() }

// IsFloat reports whether t is a floating-point type.
func (t Type) IsFloat() bool { return lang.Kind(t).IsFloat() }

// class returns NumPy's letter for the type.
func (t Type) class() string {
	switch {
	case t.IsFloat():
		return "f"
	case lang.Kind(t).IsSigned():
		return "i"
	}
	return "u"
}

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

func (a Array) number(i int) lang.Number {
	return lang.LoadNumber(lang.Kind(a.Type), a.Data[i*a.Type.Size():])
}

// SetBits sets number i to the low bits of v.
func (a Array) SetBits(i int, v uint64) {
	lang.StoreBits(lang.Kind(a.Type), a.Data[i*a.Type.Size():], v)
}

// At returns number i. A 64-bit integer may be rounded.
func (a Array) At(i int) float64 { return a.number(i).Float() }

// Set sets number i and reports whether its type can represent v. Floating
// types round, but do not overflow.
func (a Array) Set(i int, v float64) bool { return a.setNumber(i, lang.FloatNumber(v)) }

func (a Array) setNumber(i int, n lang.Number) bool {
	bits, ok := n.Bits(lang.Kind(a.Type), false)
	a.SetBits(i, bits)
	return ok
}

// An UnfitError reports a number that a type cannot represent.
type UnfitError struct{ Type, Number string }

func (e *UnfitError) Error() string { return e.Type + " cannot represent " + e.Number }

// Convert returns the same numbers in type t, or an error that names the first
// that t cannot represent.
func (a Array) Convert(t Type) (Array, error) {
	if t == a.Type {
		return a, nil
	}
	out := New(t, a.Shape...)
	for i := range a.Len() {
		if !out.setNumber(i, a.number(i)) {
			return Array{}, &UnfitError{t.String(), fmt.Sprintf("number %d, which is %s", i, a.appendText(nil, i))}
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
