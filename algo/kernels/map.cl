// PARAMS declares the variables, and ARGS(i) gives their values at element i.
// LOAD_RUNS(r) fetches a run of each buffer, whose values RUN_ARGS(j) gives.

kernel void map(global T *dst, ulong n PARAMS) {
	size_t r = get_global_id(0);
#if RUN == 1
	if (r < n) dst[r] = cleat_expression(r ARGS(r));
#else
	ulong first = (ulong)r * RUN;
	if (first + RUN <= n) {
		LOAD_RUNS(r)
		Run out;
		UNROLL for (uint j = 0; j < RUN; j++) out.at[j] = cleat_expression(first + j RUN_ARGS(j));
		STORE_RUN(dst, r, out);
	} else {
		for (ulong i = first; i < n; i++) dst[i] = cleat_expression(i ARGS(i));
	}
#endif
}
