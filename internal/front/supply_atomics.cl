// The functions of cl_ext_float_atomics, with the driver's own for integers; see
// supply.go. OP ends a function's name. The object is a T in the space S, W is the
// integer of its size, and NEW is its next value.
#if __cleat_old_atomics
#define __cleat_fence if (__o != memory_order_relaxed) mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#define __cleat_integer(OP, S, T) __cleat_fence T __old = atom##OP((volatile S T *)__p, __x); __cleat_fence return __old;
#define __cleat_floating(S, T, W, NEW) \
	__cleat_fence \
	for (W __seen = 0;;) { \
		T __old = as_##T(__seen); \
		__seen = atom_cmpxchg((volatile S W *)__p, __seen, as_##W(NEW)); \
		if (__seen == as_##W(__old)) { __cleat_fence return __old; } \
	}
#else
#define __cleat_integer(OP, S, T) return atomic_fetch##OP##_explicit(__p, __x, __o, __s);
#define __cleat_floating(S, T, W, NEW) \
	volatile S atomic_##W *__w = (volatile S atomic_##W *)__p; \
	for (W __seen = atomic_load_explicit(__w, memory_order_relaxed, __s);;) { \
		T __old = as_##T(__seen); \
		if (atomic_compare_exchange_strong_explicit(__w, &__seen, as_##W(NEW), __o, memory_order_relaxed, __s)) return __old; \
	}
#endif

// Each of these keeps its operand only if the device has what that needs.
#if __cleat_as_in_2 || defined(__opencl_c_atomic_scope_device)
#define __cleat_if_device(X) X
#else
#define __cleat_if_device(X)
#endif
#if __cleat_all_atomics
#define __cleat_if_ordered(X) X
#else
#define __cleat_if_ordered(X)
#endif
#if (__cleat_as_in_2 || defined(__opencl_c_generic_address_space)) && !__cleat_old_atomics
#define __cleat_if_generic(X) X
#else
#define __cleat_if_generic(X)
#endif

#define __cleat_forms(OP, S, T, BODY) \
	__cleat_own T __cleat_atomic_fetch##OP##_explicit(volatile S atomic_##T *__p, T __x, memory_order __o, memory_scope __s) { BODY } \
	__cleat_if_device(__cleat_own T __cleat_atomic_fetch##OP##_explicit(volatile S atomic_##T *__p, T __x, memory_order __o) { \
		return __cleat_atomic_fetch##OP##_explicit(__p, __x, __o, memory_scope_device); \
	}) \
	__cleat_if_ordered(__cleat_own T __cleat_atomic_fetch##OP(volatile S atomic_##T *__p, T __x) { \
		return __cleat_atomic_fetch##OP##_explicit(__p, __x, memory_order_seq_cst); \
	})
#define __cleat_integers(S, T, W) \
	__cleat_forms(_add, S, T, __cleat_integer(_add, S, T)) \
	__cleat_forms(_sub, S, T, __cleat_integer(_sub, S, T)) \
	__cleat_forms(_min, S, T, __cleat_integer(_min, S, T)) \
	__cleat_forms(_max, S, T, __cleat_integer(_max, S, T))
#define __cleat_floats(S, T, W) \
	__cleat_forms(_add, S, T, __cleat_floating(S, T, W, __old + __x)) \
	__cleat_forms(_sub, S, T, __cleat_floating(S, T, W, __old - __x)) \
	__cleat_forms(_min, S, T, __cleat_floating(S, T, W, fmin(__old, __x))) \
	__cleat_forms(_max, S, T, __cleat_floating(S, T, W, fmax(__old, __x)))
#define __cleat_spaces(KIND, T, W) KIND(__global, T, W) KIND(__local, T, W) __cleat_if_generic(KIND(__generic, T, W))

__cleat_spaces(__cleat_integers, int, uint)
__cleat_spaces(__cleat_integers, uint, uint)
__cleat_spaces(__cleat_floats, float, uint)
#if __cleat_long_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
__cleat_spaces(__cleat_integers, long, ulong)
__cleat_spaces(__cleat_integers, ulong, ulong)
#ifdef cl_khr_fp64
__cleat_spaces(__cleat_floats, double, ulong)
#endif
#endif
