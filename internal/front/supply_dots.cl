// The functions of cl_khr_integer_dot_product; see supply.go.
#define __cleat_dots(SIGNS, R, X, Y) \
	__cleat_own R __cleat_dot(X __a, Y __b) { \
		int4 __p = convert_int4(__a) * convert_int4(__b); \
		return __p.s0 + __p.s1 + __p.s2 + __p.s3; \
	} \
	__cleat_own R __cleat_dot_acc_sat(X __a, Y __b, R __c) { return add_sat(__cleat_dot(__a, __b), __c); } \
	__cleat_own R __cleat_dot_4x8packed_##SIGNS##_##R(uint __a, uint __b) { return __cleat_dot(as_##X(__a), as_##Y(__b)); } \
	__cleat_own R __cleat_dot_acc_sat_4x8packed_##SIGNS##_##R(uint __a, uint __b, R __c) { \
		return __cleat_dot_acc_sat(as_##X(__a), as_##Y(__b), __c); \
	}
__cleat_dots(uu, uint, uchar4, uchar4)
__cleat_dots(us, int, uchar4, char4)
__cleat_dots(su, int, char4, uchar4)
__cleat_dots(ss, int, char4, char4)

// The driver's own overloads of dot stay within reach of the macro.
#define __cleat_keep(S, T) __cleat_own S __cleat_dot(T __a, T __b) { return dot(__a, __b); }
#define __cleat_keep_all(S) __cleat_keep(S, S) __cleat_keep(S, S##2) __cleat_keep(S, S##3) __cleat_keep(S, S##4)
__cleat_keep_all(float)
#if defined(cl_khr_fp64) && __OPENCL_C_VERSION__ >= 120
__cleat_keep_all(double)
#elif defined(cl_khr_fp64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__cleat_keep_all(double)
#pragma OPENCL EXTENSION cl_khr_fp64 : disable
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__cleat_keep_all(half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif
