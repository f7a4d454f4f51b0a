package algo

import (
	"math/bits"
	"reflect"
	"unsafe"
)

// An Integer is an integer type that a device has.
type Integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// A Float is a floating-point type that a device has. On a device without
// float64, computing with it fails with [errors.ErrUnsupported].
type Float interface{ float32 | float64 }

// A Number is an [Integer] or a [Float].
type Number interface{ Integer | Float }

// A numberType describes a Number to OpenCL C.
type numberType struct {
	name             string
	size             int
	signed, floating bool
}

var numberTypes = [...]numberType{
	reflect.Int8:    {"char", 1, true, false},
	reflect.Int16:   {"short", 2, true, false},
	reflect.Int32:   {"int", 4, true, false},
	reflect.Int64:   {"long", 8, true, false},
	reflect.Uint8:   {"uchar", 1, false, false},
	reflect.Uint16:  {"ushort", 2, false, false},
	reflect.Uint32:  {"uint", 4, false, false},
	reflect.Uint64:  {"ulong", 8, false, false},
	reflect.Float32: {"float", 4, true, true},
	reflect.Float64: {"double", 8, true, true},
}

func typeOf[T Number]() numberType { return numberTypes[reflect.TypeFor[T]().Kind()] }

func unsignedOfSize(size int) numberType {
	return numberTypes[int(reflect.Uint8)+bits.TrailingZeros(uint(size))]
}

func sizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

func (t numberType) double() bool { return t.floating && t.size == 8 }

// word returns the unsigned type that kernels compute in for t.
func (t numberType) word() numberType { return unsignedOfSize(max(t.size, 4)) }

func (t numberType) signBit() uint64 { return 1 << (8*t.size - 1) }

// orderRecipe starts a recipe for order.cl.
func orderRecipe(t numberType, l layout) *recipe {
	r := newRecipe(userCode{}, unsignedOfSize(t.size), l)
	return r.define("W", t.word().name).flag("SIGNED", t.signed).flag("FLOATING", t.floating)
}

func ceilDiv(n, by int) int { return n/by + min(n%by, 1) }

func roundUp(n, to int) int { return ceilDiv(n, to) * to }
