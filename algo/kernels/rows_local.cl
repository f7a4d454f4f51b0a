// For GPUs: each piece has a team, whose strands meet in local memory.

kernel GROUPED void rows_local(ROWS_PARAMS) {
	uint me = get_local_id(0), lane = me % TEAM, team = me / TEAM;
	ulong first = (ulong)get_group_id(0) * TEAMS, count = rows * per_row;
	Piece piece = piece_at(first + team, cols, per_row);
	if (first + team >= count) piece.length = 0;
	uint steps = piece.length / STRANDS, rest = piece.length % STRANDS;
	ulong column = piece.column + lane * RUN, i = piece.start + lane * RUN;

	T sums[RUN];
	UNROLL for (uint j = 0; j < RUN; j++) sums[j] = identity;
#if RUN > 2
#pragma unroll 8
#else
#pragma unroll 16
#endif
	for (uint step = 0; step < steps; step++, column += STRANDS, i += STRANDS) {
		LOAD_RUNS(i)
		UNROLL for (uint j = 0; j < RUN; j++) sums[j] = TAKE(sums[j], i + j, j);
	}
	column -= STRANDS - rest, i -= STRANDS - rest;
	UNROLL for (uint j = 0; j < RUN; j++, column++, i++)
		if (lane * RUN + j >= STRANDS - rest) sums[j] = TAKE_ONE(sums[j], i);

	// One item folds each team's strands. The odd width spreads them over the banks.
	local T strands[TEAMS][STRANDS + 1];
	UNROLL for (uint j = 0; j < RUN; j++) strands[team][lane * RUN + j] = sums[j];
	SYNC();
	if (me < TEAMS && first + me < count) {
		T all[STRANDS];
		UNROLL for (uint j = 0; j < STRANDS; j++) all[j] = strands[me][j];
		HALVE(all, STRANDS, combine)
		totals[first + me] = all[0];
	}
}
