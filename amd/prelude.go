package amd

import (
	_ "embed"
	"fmt"
	"math"
	"strings"
	"sync"
)

//go:embed prelude.cl
var fixedPrelude string

// prelude stands in for comgr's precompiled header, which cannot be relied on.
// That needs a file of clang's at the path where it was built, which Debian's
// package does not bring and conda-forge's garbles. It also freezes macros such
// as __OPENCL_C_VERSION__ and __FAST_RELAXED_MATH__. Clang itself declares the
// built-in functions, so only types and constants are left.
var prelude = sync.OnceValue(func() string {
	var w strings.Builder
	// The guard is that of clang's own header, which options may bring in.
	w.WriteString("#line 1 \"<built-in>\"\n#ifndef _OPENCL_BASE_H_\n")
	w.WriteString("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n")
	writeTypes(&w)
	writeConstants(&w)
	// The text lands in a temporary folder, whose name must not reach the log or __FILE__.
	w.WriteString(fixedPrelude + "#endif\n#line 1 \"source.cl\"\n")
	return w.String()
})

func writeTypes(w *strings.Builder) {
	reinterpret := func(name string) { fmt.Fprintf(w, "#define as_%s(x) __builtin_astype((x), %[1]s)\n", name) }
	for name := range strings.FieldsSeq("char uchar short ushort int uint long ulong half float double") {
		if signed, ok := strings.CutPrefix(name, "u"); ok {
			fmt.Fprintf(w, "typedef unsigned %s %s;\n", signed, name)
		}
		reinterpret(name)
		for _, n := range []int{2, 3, 4, 8, 16} {
			fmt.Fprintf(w, "typedef %s %[1]s%d __attribute__((ext_vector_type(%[2]d)));\n", name, n)
			reinterpret(fmt.Sprint(name, n))
		}
	}
	for name := range strings.FieldsSeq("size_t ptrdiff_t intptr_t uintptr_t") {
		reinterpret(name)
	}
}

func writeConstants(w *strings.Builder) {
	define := func(name, value string) { fmt.Fprintf(w, "#define %s %s\n", name, value) }
	limits := strings.Fields("RADIX DIG MANT_DIG MAX_10_EXP MAX_EXP MIN_10_EXP MIN_EXP MAX MIN EPSILON")
	names := strings.Fields("E LOG2E LOG10E LN2 LN10 PI PI_2 PI_4 1_PI 2_PI 2_SQRTPI SQRT2 SQRT1_2")
	values := []float64{
		math.E, math.Log2E, math.Log10E, math.Ln2, math.Ln10, math.Pi, math.Pi / 2, math.Pi / 4,
		1 / math.Pi, 2 / math.Pi, 2 / math.SqrtPi, math.Sqrt2, 1 / math.Sqrt2,
	}
	for _, t := range []struct{ prefix, suffix, literal, limits string }{
		{"HALF_", "_H", "h", "2 3 11 4 16 (-4) (-13) 0x1.ffcp15h 0x1p-14h 0x1p-10h"},
		{"FLT_", "_F", "f", "2 6 24 38 128 (-37) (-125) 0x1.fffffep127f 0x1p-126f 0x1p-23f"},
		{"DBL_", "", "", "2 15 53 308 1024 (-307) (-1021) 0x1.fffffffffffffp1023 0x1p-1022 0x1p-52"},
	} {
		for i, value := range strings.Fields(t.limits) {
			define(t.prefix+limits[i], value)
		}
		for i, value := range values {
			define("M_"+names[i]+t.suffix, fmt.Sprintf("%x%s", value, t.literal))
		}
	}
	enumerate := func(first int, list string) {
		for i, name := range strings.Fields(list) {
			define("CLK_"+name, fmt.Sprint(first+i))
		}
	}
	enumerate(0x10B0, "R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE Rx RGx RGBx DEPTH DEPTH_STENCIL sRGB sRGBx sRGBA sBGRA ABGR")
	enumerate(0x10D0, "SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 UNORM_SHORT_565 UNORM_SHORT_555 UNORM_INT_101010 "+
		"SIGNED_INT8 SIGNED_INT16 SIGNED_INT32 UNSIGNED_INT8 UNSIGNED_INT16 UNSIGNED_INT32 HALF_FLOAT FLOAT UNORM_INT24")
}
