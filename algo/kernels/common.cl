// Every program starts with these macros, which the Go code defines:
//
//   T      the type of an element
//   GROUP  the work-items in a group, a power of two
//   RUN    how many neighbouring elements a work-item moves at once
//
// Most kernels give each group one chunk of the input. No group waits for
// another: what passes between them passes between launches.

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)
#define AS(type, x) PASTE(as_, type)(x)
#define GROUPED __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define UNROLL _Pragma("unroll")

#if GROUP > 1
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define OVERLAP _Pragma("unroll 4") // keeps several loads in flight
#else
#define SYNC()
#define OVERLAP
#endif

#if RUN > 1
#define VECTOR(type) PASTE(type, RUN)
#else
#define VECTOR(type) type
#endif

// A run moves as one aligned vector. That is sound because drivers get every
// buffer and view at an aligned address, and the built-in device needs none.
#define RUN_OF(type) union { VECTOR(type) whole; type at[RUN]; }
#define LOAD_RUN(type, p, r) (((global const VECTOR(type) *)(p))[r])
#define STORE_RUN(p, r, run) (((global VECTOR(T) *)(p))[r] = (run).whole)
typedef RUN_OF(T) Run;

ulong chunk_start(uint chunk) { return (ulong)get_group_id(0) * chunk; }

uint chunk_length(ulong n, uint chunk) { return min((ulong)chunk, n - chunk_start(chunk)); }
