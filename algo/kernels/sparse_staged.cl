// For GPUs: a group takes span rows, which is at most one for each item. All items load
// and multiply the rows' entries, a tile at a time, so the loads are coalesced however
// long the rows are. Then each row's item adds its products.

#define TILE (GROUP * LOADS)

// SPREAD keeps rows of 32 from starting in one bank.
#define SPREAD(i) ((i) + (i) / 32)

kernel GROUPED void sparse_staged(SPARSE_PARAMS) {
	local T products[SPREAD(TILE)];
	local int sound;
	uint me = get_local_id(0);
	ulong top = (ulong)get_group_id(0) * span, bottom = min(top + span, rows), row = top + me;
	uint first = start[top], end = start[bottom], from = 0, to = 0;
	if (row < bottom) from = start[row], to = start[row + 1];
	if (me == 0) sound = worth_starting(end - first, fault);
	SYNC();
	if (!row_is_sound(row, from, to, entries, fault, first_code)) atomic_and(&sound, 0);
	SYNC();
	if (!sound) end = first;

	T sum = 0;
	for (uint tile = first; tile < end; tile += TILE) {
		// With no branch between the loads, all are in flight at once.
		uint at[LOADS], bad = UINT_MAX;
		T factors[LOADS];
		UNROLL for (uint j = 0; j < LOADS; j++) {
			uint i = tile + j * GROUP + me;
			at[j] = i < end ? column[i] : UINT_MAX;
			factors[j] = i < end ? value[i] : 0;
		}
		UNROLL for (uint j = 0; j < LOADS; j++) {
			uint i = tile + j * GROUP + me;
			factors[j] *= at[j] < cols ? x[at[j]] : 0;
			if (i < end && at[j] >= cols) bad = i;
		}
		UNROLL for (uint j = 0; j < LOADS; j++) products[SPREAD(j * GROUP + me)] = factors[j];
		if (bad != UINT_MAX) FAULT(BAD_COLUMN, bad, column[bad], cols);
		SYNC();
		uint i = clamp(from, tile, tile + TILE) - tile, stop = clamp(to, tile, tile + TILE) - tile;
#pragma unroll 8
		for (; i < stop; i++) sum += products[SPREAD(i)];
		SYNC();
	}
	if (row < bottom) sums[row] = sum;
}
