// PARAMS declares the variables, and ARGS(i) gives their values at element i.
// LOAD_RUNS(i) fetches the run of each buffer that starts there, whose values
// RUN_ARGS(j) gives. OUTPUTS(DO) is DO(type, k) for each output k.
//
// All outputs are computed before any is stored, since one may be a variable too.

#define OUTPUT_PARAM(type, k) , global type *dst##k
#define COMPUTE(type, k) type out##k = cleat_output##k(i ARGS(i));
#define STORE(type, k) dst##k[i] = out##k;
#define COMPUTE_RUN(type, k) \
	RUN_OF(type) out##k; \
	UNROLL for (uint j = 0; j < RUN; j++) out##k.at[j] = cleat_output##k(first + j RUN_ARGS(j));
#define STORE_WHOLE(type, k) *(global VECTOR(type) *)(dst##k + first) = out##k.whole;

kernel void map(ulong n OUTPUTS(OUTPUT_PARAM) PARAMS) {
#if RUN == 1
	size_t i = get_global_id(0);
	if (i < n) {
		OUTPUTS(COMPUTE)
		OUTPUTS(STORE)
	}
#else
	ulong first = (ulong)get_global_id(0) * RUN;
	if (first + RUN <= n) {
		LOAD_RUNS(first)
		OUTPUTS(COMPUTE_RUN)
		OUTPUTS(STORE_WHOLE)
	} else {
		for (ulong i = first; i < n; i++) {
			OUTPUTS(COMPUTE)
			OUTPUTS(STORE)
		}
	}
#endif
}
