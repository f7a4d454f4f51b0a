package cleat

import (
	"unsafe"

	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/kern"
)

// A Half is the bits of a 16-bit IEEE 754 number, OpenCL C's half.
type Half = kern.Half

// NewHalf returns the Half nearest to f, with ties to even.
func NewHalf(f float64) Half { return Half(lang.HalfBits(f)) }

// Vectors views numbers as vectors, without copying, as in
// Vectors[UChar4](picture.Pix). What follows the last whole vector is left out.
// A 3-vector takes four numbers.
func Vectors[V ~[2]E | ~[4]E | ~[8]E | ~[16]E, E any](numbers []E) []V {
	var v V
	if len(numbers) < len(v) {
		return nil
	}
	return unsafe.Slice((*V)(unsafe.Pointer(&numbers[0])), len(numbers)/len(v))
}

// Vectors of char. As in OpenCL C, a char3 has a fourth component of padding.
type (
	Char2  [2]int8  // char2
	Char3  [4]int8  // char3
	Char4  [4]int8  // char4
	Char8  [8]int8  // char8
	Char16 [16]int8 // char16
)

// Vectors of uchar. As in OpenCL C, a uchar3 has a fourth component of padding.
type (
	UChar2  [2]uint8  // uchar2
	UChar3  [4]uint8  // uchar3
	UChar4  [4]uint8  // uchar4
	UChar8  [8]uint8  // uchar8
	UChar16 [16]uint8 // uchar16
)

// Vectors of short. As in OpenCL C, a short3 has a fourth component of padding.
type (
	Short2  [2]int16  // short2
	Short3  [4]int16  // short3
	Short4  [4]int16  // short4
	Short8  [8]int16  // short8
	Short16 [16]int16 // short16
)

// Vectors of ushort. As in OpenCL C, a ushort3 has a fourth component of padding.
type (
	UShort2  [2]uint16  // ushort2
	UShort3  [4]uint16  // ushort3
	UShort4  [4]uint16  // ushort4
	UShort8  [8]uint16  // ushort8
	UShort16 [16]uint16 // ushort16
)

// Vectors of int. As in OpenCL C, a int3 has a fourth component of padding.
type (
	Int2  [2]int32  // int2
	Int3  [4]int32  // int3
	Int4  [4]int32  // int4
	Int8  [8]int32  // int8
	Int16 [16]int32 // int16
)

// Vectors of uint. As in OpenCL C, a uint3 has a fourth component of padding.
type (
	UInt2  [2]uint32  // uint2
	UInt3  [4]uint32  // uint3
	UInt4  [4]uint32  // uint4
	UInt8  [8]uint32  // uint8
	UInt16 [16]uint32 // uint16
)

// Vectors of long. As in OpenCL C, a long3 has a fourth component of padding.
type (
	Long2  [2]int64  // long2
	Long3  [4]int64  // long3
	Long4  [4]int64  // long4
	Long8  [8]int64  // long8
	Long16 [16]int64 // long16
)

// Vectors of ulong. As in OpenCL C, a ulong3 has a fourth component of padding.
type (
	ULong2  [2]uint64  // ulong2
	ULong3  [4]uint64  // ulong3
	ULong4  [4]uint64  // ulong4
	ULong8  [8]uint64  // ulong8
	ULong16 [16]uint64 // ulong16
)

// Vectors of half. As in OpenCL C, a half3 has a fourth component of padding.
type (
	Half2  [2]Half  // half2
	Half3  [4]Half  // half3
	Half4  [4]Half  // half4
	Half8  [8]Half  // half8
	Half16 [16]Half // half16
)

// Vectors of float. As in OpenCL C, a float3 has a fourth component of padding.
type (
	Float2  [2]float32  // float2
	Float3  [4]float32  // float3
	Float4  [4]float32  // float4
	Float8  [8]float32  // float8
	Float16 [16]float32 // float16
)

// Vectors of double. As in OpenCL C, a double3 has a fourth component of padding.
type (
	Double2  [2]float64  // double2
	Double3  [4]float64  // double3
	Double4  [4]float64  // double4
	Double8  [8]float64  // double8
	Double16 [16]float64 // double16
)
