// Gives each piece a team, which combines its terms. The variables are as in map.cl.
// With MAPPED a term is the expression; otherwise ABSORB(sum, variables) adds one.

#if MAPPED
#define TAKE(sum, i, j) combine(sum, cleat_expression(i RUN_ARGS(j)))
#define TAKE_ONE(sum, i) combine(sum, cleat_expression(i ARGS(i)))
#else
#define TAKE(sum, i, j) ABSORB(sum RUN_ARGS(j))
#define TAKE_ONE(sum, i) ABSORB(sum ARGS(i))
#endif

#define THROUGH_LOCAL (TEAM > 1 && !SHUFFLES)

kernel TEAMED void rows(global T *totals, ulong count, ulong cols, ulong per_row, T identity PARAMS) {
	uint me = get_local_id(0), lane = me % TEAM, team = me / TEAM;
	ulong first = (ulong)get_group_id(0) * TEAMS;
	Piece piece = piece_at(first + team, cols, per_row);
	if (TEAMS > 1 && first + team >= count) piece.length = 0;
	ulong start = piece.start - piece.column, whole = piece.column + piece.length / STRANDS * STRANDS, end = piece.column + piece.length;

	T sums[OWN];
	UNROLL for (uint j = 0; j < OWN; j++) sums[j] = identity;
#if THROUGH_LOCAL
#pragma unroll 8
#endif
	for (ulong step = piece.column; step < whole; step += STRANDS)
		UNROLL for (uint own = 0; own < OWN; own += RUN) {
			ulong column = step + STRAND(lane, own), i = start + column;
			LOAD_RUNS(i)
			UNROLL for (uint j = 0; j < RUN; j++) sums[own + j] = TAKE(sums[own + j], i + j, j);
		}
	if (whole < end)
		UNROLL for (uint j = 0; j < OWN; j++) {
			ulong column = whole + STRAND(lane, j), i = start + column;
			if (column < end) sums[j] = TAKE_ONE(sums[j], i);
		}

#if THROUGH_LOCAL
	// One item folds each team's strands. The odd width spreads them over the banks.
	local T strands[TEAMS][STRANDS + 1];
	UNROLL for (uint j = 0; j < OWN; j++) strands[team][STRAND(lane, j)] = sums[j];
	SYNC();
	if (me < TEAMS && first + me < count) {
		T all[STRANDS];
		UNROLL for (uint j = 0; j < STRANDS; j++) all[j] = strands[me][j];
		HALVE(all, STRANDS, combine)
		totals[first + me] = all[0];
	}
#else
	FOLD(sums, combine)
	if (lane == 0 && first + team < count) totals[first + team] = sums[0];
#endif
}
