// What the supplied functions and macros share; see supply.go.
#if __OPENCL_C_VERSION__ >= 120
#define __cleat_own static __attribute__((overloadable, unused))
#else
#define __cleat_own __attribute__((overloadable, weak))
#endif
// NVIDIA's OpenCL C 3.0 has the atomic functions of 2.0, but not the macros that say so.
#if __OPENCL_C_VERSION__ == 200 || __OPENCL_C_VERSION__ > 200 && defined(__NV_CL_C_VERSION)
#define __cleat_as_in_2 1
#endif
#if __cleat_as_in_2 || __OPENCL_C_VERSION__ > 200 && defined(__opencl_c_atomic_scope_device) && defined(__opencl_c_atomic_order_seq_cst)
#define __cleat_all_atomics 1
#endif
#if defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)
#define __cleat_long_atomics 1
#endif
