// Softmax for CPUs. A team goes through its piece three times, which the cache holds.

// VISIT runs a statement for each element of the piece from first to end, with its
// index i and the item's strand j. Only the last step can be short.
#define VISIT(first, end, statement) { \
	ulong step = first; \
	for (; step + STRANDS <= end; step += STRANDS) \
		UNROLL for (uint j = 0; j < OWN; j++) { \
			ulong i = start + step + STRAND(lane, j); \
			statement; \
		} \
	if (step < end) \
		UNROLL for (uint j = 0; j < OWN; j++) { \
			ulong i = start + step + STRAND(lane, j); \
			if (step + STRAND(lane, j) < end) statement; \
		} \
}

#if SPLIT
#define KEEP(i, value) (value)
#else
#define KEEP(i, value) (dst[i] = (value))
#endif

kernel TEAMED void softmax_cached(SOFTMAX_PARAMS) {
	uint lane = get_local_id(0) % TEAM;
	ulong number = (ulong)get_group_id(0) * TEAMS + get_local_id(0) / TEAM;
	if (number >= count) return;
	Piece piece = piece_at(number, cols, per_row);
	ulong start = piece.start, length = piece.length;

	T most[OWN], sums[OWN];
	UNROLL for (uint j = 0; j < OWN; j++) most[j] = LOWEST, sums[j] = 0;
	VISIT(0, length, most[j] = greater(most[j], SOURCE[i]))
	FOLD(most, greater)
	T greatest = FROM_FIRST(most[0]);

	for (ulong tile = 0; tile < length; tile += TILE) {
		ulong end = min(tile + TILE, length);
		T parts[OWN];
		UNROLL for (uint j = 0; j < OWN; j++) parts[j] = 0;
		VISIT(tile, end, parts[j] += KEEP(i, exp_below_zero(SOURCE[i] - greatest)))
		UNROLL for (uint j = 0; j < OWN; j++) sums[j] += parts[j];
	}
	FOLD(sums, plus)
#if SPLIT
	Measure measure = {greatest, sums[0]};
	if (lane == 0) measures[number] = measure;
#else
	T scale = 1 / FROM_FIRST(sums[0]);
	VISIT(0, length, dst[i] *= scale)
#endif
}
