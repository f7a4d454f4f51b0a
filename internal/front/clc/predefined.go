package clc

import (
	"strconv"
	"strings"
	"sync"

	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// Extensions lists the extensions that the compiler implements, with spaces
// between them.
const Extensions = "cl_khr_fp64 cl_khr_fp16 cl_khr_byte_addressable_store cl_khr_3d_image_writes" +
	" cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics" +
	" cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics" +
	" cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_subgroups" +
	" cl_khr_subgroup_extended_types cl_khr_subgroup_non_uniform_vote cl_khr_subgroup_ballot cl_khr_subgroup_shuffle" +
	" cl_khr_subgroup_shuffle_relative cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_clustered_reduce" +
	" cl_khr_subgroup_rotate cl_intel_subgroups_char cl_intel_subgroups_short cl_intel_subgroups_long" +
	" cl_intel_subgroups cl_intel_required_subgroup_size " + DotExtension + " " + AtomicsExtension

// The extensions that drivers are supplied with, and their features.
const (
	DotExtension     = "cl_khr_integer_dot_product"
	DotFeatures      = "__opencl_c_integer_dot_product_input_4x8bit __opencl_c_integer_dot_product_input_4x8bit_packed"
	AtomicsExtension = "cl_ext_float_atomics"
	AtomicsFeatures  = "__opencl_c_ext_fp32_global_atomic_add __opencl_c_ext_fp32_local_atomic_add" +
		" __opencl_c_ext_fp64_global_atomic_add __opencl_c_ext_fp64_local_atomic_add" +
		" __opencl_c_ext_fp32_global_atomic_min_max __opencl_c_ext_fp32_local_atomic_min_max" +
		" __opencl_c_ext_fp64_global_atomic_min_max __opencl_c_ext_fp64_local_atomic_min_max"
)

// Features lists the optional features of OpenCL C 3.0 that it implements.
const Features = "__opencl_c_fp64 __opencl_c_int64 __opencl_c_images __opencl_c_3d_image_writes" +
	" __opencl_c_read_write_images __opencl_c_generic_address_space __opencl_c_program_scope_global_variables" +
	" __opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst" +
	" __opencl_c_atomic_scope_device __opencl_c_atomic_scope_all_devices" +
	" __opencl_c_subgroups __opencl_c_work_group_collective_functions " + DotFeatures + " " + AtomicsFeatures

// fixedMacros has the macros that depend on no option, as NAME=BODY.
const fixedMacros = `
CL_VERSION_1_0=100 CL_VERSION_1_1=110 CL_VERSION_1_2=120 CL_VERSION_2_0=200 CL_VERSION_3_0=300
__OPENCL_VERSION__=300 __ENDIAN_LITTLE__=1 __IMAGE_SUPPORT__=1 __CLEAT__=1 __STDC__=1 __STDC_VERSION__=199901L
NULL=((void*)0) ATOMIC_FLAG_INIT=0

CHAR_BIT=8 CHAR_MAX=127 CHAR_MIN=(-128) SCHAR_MAX=127 SCHAR_MIN=(-128) UCHAR_MAX=255
SHRT_MAX=32767 SHRT_MIN=(-32768) USHRT_MAX=65535
INT_MAX=2147483647 INT_MIN=(-2147483647-1) UINT_MAX=0xffffffff
LONG_MAX=0x7fffffffffffffffL LONG_MIN=(-0x7fffffffffffffffL-1) ULONG_MAX=0xffffffffffffffffUL

MAXFLOAT=0x1.fffffep127f INFINITY=__builtin_inff() HUGE_VALF=__builtin_inff() HUGE_VAL=__builtin_inf()
NAN=__builtin_astype(0x7fffffff,float) FP_ILOGB0=(-2147483647-1) FP_ILOGBNAN=2147483647
FP_FAST_FMA=1 FP_FAST_FMAF=1
FLT_DIG=6 FLT_MANT_DIG=24 FLT_MAX_10_EXP=38 FLT_MAX_EXP=128 FLT_MIN_10_EXP=(-37) FLT_MIN_EXP=(-125)
FLT_RADIX=2 FLT_MAX=0x1.fffffep127f FLT_MIN=0x1p-126f FLT_EPSILON=0x1p-23f
DBL_DIG=15 DBL_MANT_DIG=53 DBL_MAX_10_EXP=308 DBL_MAX_EXP=1024 DBL_MIN_10_EXP=(-307) DBL_MIN_EXP=(-1021)
DBL_RADIX=2 DBL_MAX=0x1.fffffffffffffp1023L DBL_MIN=0x1p-1022L DBL_EPSILON=0x1p-52L
HALF_DIG=3 HALF_MANT_DIG=11 HALF_MAX_10_EXP=4 HALF_MAX_EXP=16 HALF_MIN_10_EXP=(-4) HALF_MIN_EXP=(-13)
HALF_RADIX=2 HALF_MAX=0x1.ffcp15h HALF_MIN=0x1p-14h HALF_EPSILON=0x1p-10h

CLK_LOCAL_MEM_FENCE=1 CLK_GLOBAL_MEM_FENCE=2 CLK_IMAGE_MEM_FENCE=4
CLK_NORMALIZED_COORDS_FALSE=0 CLK_NORMALIZED_COORDS_TRUE=1 CLK_FILTER_NEAREST=0x10 CLK_FILTER_LINEAR=0x20
CLK_ADDRESS_NONE=0 CLK_ADDRESS_CLAMP_TO_EDGE=2 CLK_ADDRESS_CLAMP=4 CLK_ADDRESS_REPEAT=6 CLK_ADDRESS_MIRRORED_REPEAT=8
CLK_R=0x10B0 CLK_A=0x10B1 CLK_RG=0x10B2 CLK_RA=0x10B3 CLK_RGB=0x10B4 CLK_RGBA=0x10B5 CLK_BGRA=0x10B6
CLK_ARGB=0x10B7 CLK_INTENSITY=0x10B8 CLK_LUMINANCE=0x10B9 CLK_Rx=0x10BA CLK_RGx=0x10BB CLK_RGBx=0x10BC
CLK_DEPTH=0x10BD CLK_DEPTH_STENCIL=0x10BE CLK_sRGB=0x10BF CLK_sRGBx=0x10C0 CLK_sRGBA=0x10C1
CLK_sBGRA=0x10C2 CLK_ABGR=0x10C3
CLK_SNORM_INT8=0x10D0 CLK_SNORM_INT16=0x10D1 CLK_UNORM_INT8=0x10D2 CLK_UNORM_INT16=0x10D3
CLK_UNORM_SHORT_565=0x10D4 CLK_UNORM_SHORT_555=0x10D5 CLK_UNORM_INT_101010=0x10D6
CLK_SIGNED_INT8=0x10D7 CLK_SIGNED_INT16=0x10D8 CLK_SIGNED_INT32=0x10D9
CLK_UNSIGNED_INT8=0x10DA CLK_UNSIGNED_INT16=0x10DB CLK_UNSIGNED_INT32=0x10DC
CLK_HALF_FLOAT=0x10DD CLK_FLOAT=0x10DE CLK_UNORM_INT24=0x10DF CLK_UNORM_INT_101010_2=0x10E0
`

// mathConstants are doubles; each has a float twin NAME_F and a half NAME_H.
const mathConstants = `
M_E=2.71828182845904523536 M_LOG2E=1.44269504088896340736 M_LOG10E=0.434294481903251827651
M_LN2=0.693147180559945309417 M_LN10=2.30258509299404568402 M_PI=3.14159265358979323846
M_PI_2=1.57079632679489661923 M_PI_4=0.785398163397448309616 M_1_PI=0.318309886183790671538
M_2_PI=0.636619772367581343076 M_2_SQRTPI=1.12837916709551257390
M_SQRT2=1.41421356237309504880 M_SQRT1_2=0.707106781186547524401
`

var (
	macros     map[string]string
	macrosOnce sync.Once
)

func listMacros() {
	macros = make(map[string]string, 192)
	for _, word := range strings.Fields(fixedMacros) {
		name, body, _ := strings.Cut(word, "=")
		macros[name] = " " + body
	}
	for _, word := range strings.Fields(mathConstants) {
		name, body, _ := strings.Cut(word, "=")
		macros[name], macros[name+"_F"], macros[name+"_H"] = " "+body+"L", " "+body+"f", " "+body+"h"
	}
}

// tooNew reports whether a predefined macro came with OpenCL C 2.0, if the program is older.
func (o *Options) tooNew(name string) bool {
	return o.version() < 200 &&
		(name == "CLK_IMAGE_MEM_FENCE" || name == "CLK_ABGR" || strs.HasPrefix(name, "CLK_s") || strs.HasPrefix(name, "ATOMIC_"))
}

// predefined returns what follows a predefined macro's name in its definition.
func (o *Options) predefined(name string) (string, bool) {
	switch {
	case name == "__OPENCL_C_VERSION__":
		return strconv.Itoa(o.version()), true
	case name == "__FAST_RELAXED_MATH__":
		return "1", o.FastMath
	case name == lang.GoChecksMacro:
		return "1", o.GoChecks
	case name == "ATOMIC_VAR_INIT":
		return "(x) (x)", true
	case name == "__kernel_exec" || name == "kernel_exec":
		return "(X, T) __kernel __attribute__((work_group_size_hint(X, 1, 1), vec_type_hint(T)))", true
	case name == AtomicsExtension:
		return "1", o.version() >= 200 // it extends that version's atomics
	case strs.HasPrefix(name, "__opencl_c_integer_dot_"):
		return "1", strs.Contains(DotFeatures+" ", name+" ")
	case strs.HasPrefix(name, "cl_"):
		return "1", strs.Contains(Extensions+" ", name+" ")
	case strs.HasPrefix(name, "__opencl_c_"):
		return "1", o.version() >= 200 && strs.Contains(Features+" ", name+" ")
	case name[0] >= 'a':
		return "", false
	}
	macrosOnce.Do(listMacros)
	body, ok := macros[name]
	return body, ok
}
