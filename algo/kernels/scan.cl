// The second pass of a scan: totals holds each chunk's reduction.

#define TILE (GROUP * RUN)

// fetch returns the run that starts at element i, padded past the end.
Run fetch(global const T *x, uint i, uint length, T identity) {
	Run run;
	if (i + RUN <= length) {
		run.whole = LOAD_RUN(T, x + i, 0);
	} else {
		UNROLL for (uint j = 0; j < RUN; j++) run.at[j] = i + j < length ? x[i + j] : identity;
	}
	return run;
}

kernel GROUPED void scan(global T *dst, global const T *src, global const T *totals,
                         ulong n, uint chunk, T identity, uint exclusive) {
	local T work[2 * GROUP];
	dst += chunk_start(chunk);
#if IN_PLACE
	global const T *x = dst;
#else
	global const T *x = src + chunk_start(chunk);
#endif
	uint length = chunk_length(n, chunk);
	T carry = earlier_chunks(totals, identity, work);

#if GROUP == 1
	// The carry stays apart, so that a long sum of floats does not swamp its terms.
	for (uint tile = 0; tile < length; tile += 1024) {
		T sum = identity;
		for (uint i = tile, end = min(tile + 1024, length); i < end; i++) {
			T next = combine(sum, x[i]);
			dst[i] = combine(carry, exclusive ? sum : next);
			sum = next;
		}
		carry = combine(carry, sum);
	}
#else
	uint own = get_local_id(0) * RUN;
	Run ahead = fetch(x, own, length, identity);
	for (uint tile = 0; tile < length; tile += TILE) {
		uint i = tile + own;
		Run run = ahead;
		ahead = fetch(x, i + TILE, length, identity); // in flight during the barriers

		T sum = identity, total;
		UNROLL for (uint j = 0; j < RUN; j++) {
			T next = combine(sum, run.at[j]);
			run.at[j] = exclusive ? sum : next;
			sum = next;
		}
		T before = combine(carry, group_prefix(sum, identity, work, &total));
		carry = combine(carry, total);
		UNROLL for (uint j = 0; j < RUN; j++) run.at[j] = combine(before, run.at[j]);
		if (i + RUN <= length) {
			STORE_RUN(dst + i, 0, run);
		} else {
			UNROLL for (uint j = 0; j < RUN; j++)
				if (i + j < length) dst[i + j] = run.at[j];
		}
		SYNC();
	}
#endif
}
