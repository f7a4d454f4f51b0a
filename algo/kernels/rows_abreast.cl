// For CPUs, and for short rows: a team takes the same piece of ABREAST rows. They lie far
// apart, since a core reads several streams from memory faster than one.

kernel TEAMED void rows_abreast(ROWS_PARAMS, uint band) {
	uint lane = get_local_id(0) % TEAM;
	ulong number = TEAMS > 1 ? get_global_id(0) / TEAM : get_group_id(0), apart = (rows + ABREAST - 1) / ABREAST;
#if SPLIT
	// The teams go along a band of pieces and then down it. So streams are long, and yet
	// the band's part of a vector stays in the cache.
	ulong line = number / band, top = line % apart, part = line / apart * band + number % band;
	if (part >= per_row) return;
	Piece piece = piece_at(top * per_row + part, cols, per_row);
#else
	ulong top = number, part = 0;
	if (TEAMS > 1 && top >= apart) return;
	Piece piece = piece_at(top, cols, per_row);
#endif
	ulong whole = piece.column + piece.length / STRANDS * STRANDS, end = piece.column + piece.length;

	// A row past the last repeats the first, and is not stored.
	ulong starts[ABREAST];
	T sums[ABREAST][OWN];
	UNROLL for (uint r = 0; r < ABREAST; r++) {
		starts[r] = piece.start - piece.column + (top + r * apart < rows ? r * apart * cols : 0);
		UNROLL for (uint j = 0; j < OWN; j++) sums[r][j] = identity;
	}
	for (ulong step = piece.column; step < whole; step += STRANDS)
		UNROLL for (uint j = 0; j < OWN; j++)
			UNROLL for (uint r = 0; r < ABREAST; r++) {
				ulong column = step + STRAND(lane, j), i = starts[r] + column;
				sums[r][j] = TAKE_ONE(sums[r][j], i);
			}
	if (whole < end)
		UNROLL for (uint j = 0; j < OWN; j++) {
			ulong column = end - STRANDS + STRAND(lane, j);
			if (STRAND(lane, j) >= STRANDS - (uint)(end - whole))
				UNROLL for (uint r = 0; r < ABREAST; r++) sums[r][j] = TAKE_ONE(sums[r][j], starts[r] + column);
		}

	UNROLL for (uint r = 0; r < ABREAST; r++) {
		FOLD(sums[r], combine)
		T total = FROM_FIRST(sums[r][0]);
		ulong row = top + r * apart;
		if (lane == 0 && (r == 0 || row < rows)) totals[SPLIT ? row * per_row + part : row] = total;
	}
}
