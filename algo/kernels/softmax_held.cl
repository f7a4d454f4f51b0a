// Softmax for GPUs. Each tile has a team, which holds it in registers, so a row of one
// piece is read once. A piece has TILES teams, and a group one or more pieces.

#define ITEMS (TILES * TEAM)

kernel GROUPED void softmax_held(SOFTMAX_PARAMS) {
	// The odd widths spread the teams over the banks.
	local T mosts[TEAMS][TEAM + 1], sums[TEAMS][STRANDS + 1];
	uint me = get_local_id(0), lane = me % TEAM, team = me / TEAM, tile = team % TILES, lead = team - tile;
	ulong number = (ulong)get_group_id(0) * (GROUP / ITEMS) + me / ITEMS;
	Piece piece = piece_at(number, cols, per_row);
	if (number >= count) piece.length = 0;
	ulong start = piece.start + tile * TILE + lane * RUN;
	int room = (int)piece.length - (int)(tile * TILE + lane * RUN);

	// A row is a whole number of runs. Those past its end count as -infinity, which adds nothing.
	T x[STEPS][OWN], most = LOWEST;
	UNROLL for (int step = 0; step < STEPS; step++)
		UNROLL for (int own = 0; own < OWN; own += RUN) {
			int at = step * STRANDS + STRAND(0, own);
			Run run;
			run.whole = (T)-INFINITY;
			if (at < room) run.whole = LOAD_RUN(T, SOURCE + start + at, 0);
			UNROLL for (uint j = 0; j < RUN; j++) x[step][own + j] = run.at[j];
		}
	UNROLL for (uint step = 0; step < STEPS; step++)
		UNROLL for (uint j = 0; j < OWN; j++) most = greater(most, x[step][j]);

	mosts[team][lane] = most;
	SYNC();
#if TILES > 1
	if (tile == 0) {
		UNROLL for (uint t = 1; t < TILES; t++) most = greater(most, mosts[team + t][lane]);
		mosts[team][lane] = most;
	}
	SYNC();
#endif
	UNROLL for (uint l = 0; l < TEAM; l++) most = greater(most, mosts[lead][l]);

	UNROLL for (uint j = 0; j < OWN; j++) {
		T sum = 0;
		UNROLL for (uint step = 0; step < STEPS; step++) sum += x[step][j] = exp_below_zero(x[step][j] - most);
		sums[team][STRAND(lane, j)] = sum;
	}
	SYNC();
#if TILES > 1
	for (uint strand = me % ITEMS; strand < STRANDS; strand += ITEMS) {
		T sum = 0;
		UNROLL for (uint t = 0; t < TILES; t++) sum += sums[lead + t][strand];
		sums[lead][strand] = sum;
	}
	SYNC();
#endif
	T all[STRANDS];
	UNROLL for (uint j = 0; j < STRANDS; j++) all[j] = sums[lead][j];
	HALVE(all, STRANDS, plus)

#if SPLIT
	Measure measure = {most, all[0]};
	if (me % ITEMS == 0 && number < count) measures[number] = measure;
#else
	T scale = 1 / all[0];
	UNROLL for (int step = 0; step < STEPS; step++)
		UNROLL for (int own = 0; own < OWN; own += RUN) {
			int at = step * STRANDS + STRAND(0, own);
			Run run;
			UNROLL for (uint j = 0; j < RUN; j++) run.at[j] = x[step][own + j] * scale;
			if (at < room) STORE_RUN(dst + start + at, 0, run);
		}
#endif
}
