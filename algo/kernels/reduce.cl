// Needs a type A, an associative A combine(A, A), and TERM(x, y, i), which gives
// the A for the elements at place i of the chunk. Unless COMMUTATIVE, the terms
// are combined in order.

#if COMMUTATIVE
#define SUMS RUN
#define RUN_AT(step) ((step) * GROUP + me)
#else
#define SUMS 1
#define RUN_AT(step) (me * steps + (step))
#endif

kernel GROUPED void reduce(global A *totals, global const void *xs, global const void *ys,
                           ulong n, uint chunk, A identity, ulong flip) {
	local A parts[GROUP];
	global const T *x = (global const T *)xs + chunk_start(chunk);
#if PAIRS
	global const T *y = (global const T *)ys + chunk_start(chunk);
#else
	global const T *y = x;
#endif
	uint me = get_local_id(0), length = chunk_length(n, chunk), steps = length / (GROUP * RUN);

	A sums[SUMS];
	UNROLL for (uint j = 0; j < SUMS; j++) sums[j] = identity;
	OVERLAP for (uint step = 0; step < steps; step++) {
		uint r = RUN_AT(step);
		Run u, v;
		u.whole = LOAD_RUN(T, x, r);
		v.whole = LOAD_RUN(T, y, r);
		UNROLL for (uint j = 0; j < RUN; j++)
			sums[j % SUMS] = combine(sums[j % SUMS], TERM(u.at[j], v.at[j], r * RUN + j));
	}
	A sum = sums[0];
	UNROLL for (uint j = 1; j < SUMS; j++) sum = combine(sum, sums[j]);

	uint rest = steps * (GROUP * RUN);
#if COMMUTATIVE
	for (uint i = rest + me; i < length; i += GROUP) sum = combine(sum, TERM(x[i], y[i], i));
#else
	if (me == GROUP - 1)
		for (uint i = rest; i < length; i++) sum = combine(sum, TERM(x[i], y[i], i));
#endif

	for (uint reach = 1; reach < GROUP; reach *= 2) {
		if (me % (2 * reach) == reach) parts[me] = sum;
		SYNC();
		if (me % (2 * reach) == 0) sum = combine(sum, parts[me + reach]);
	}
	if (me == 0) totals[get_group_id(0)] = sum;
}
