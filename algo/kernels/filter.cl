// PARAMS and ARGS are as in map.cl. The first variable, p0, is the source.

#define KEEPS(i) cleat_expression(start + (i) ARGS(start + (i)))

#if COUNTING
kernel GROUPED void filter(global A *counts, ulong n, uint chunk PARAMS) {
	local A work[2 * GROUP];
	ulong start = chunk_start(chunk);
	uint me = get_local_id(0), length = chunk_length(n, chunk), whole = length / GROUP * GROUP, count = 0;
	OVERLAP for (uint i = 0; i < whole; i += GROUP) count += KEEPS(i + me);
	if (whole + me < length) count += KEEPS(whole + me);
	A total;
	group_prefix(count, 0, work, &total);
	if (me == 0) counts[get_group_id(0)] = total;
}
#else
kernel GROUPED void filter(global T *dst, global const A *counts, ulong n, uint chunk PARAMS) {
	local A work[2 * GROUP];
	ulong start = chunk_start(chunk);
	uint length = chunk_length(n, chunk), room = counts[get_group_id(0)], done = 0;
	dst += earlier_chunks(counts, 0, work);
#if GROUP == 1
	// Storing every element, and stepping past those to keep, needs no branch.
	for (uint i = 0; i < length && done < room; i++) {
		dst[done] = p0[start + i];
		done += KEEPS(i);
	}
#else
	for (uint tile = 0; tile < length; tile += GROUP * RUN) {
		uint i = tile + get_local_id(0) * RUN, kept = 0;
		UNROLL for (uint j = 0; j < RUN; j++)
			if (i + j < length && KEEPS(i + j)) kept |= 1u << j;
		A total;
		uint at = done + group_prefix(popcount(kept), 0, work, &total);
		UNROLL for (uint j = 0; j < RUN; j++)
			if ((kept >> j & 1) && at < room) dst[at++] = p0[start + i + j];
		done += total;
		SYNC();
	}
#endif
}
#endif
