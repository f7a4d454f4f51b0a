// Gives each piece a group of 256, whose items hold KEYS neighbouring keys each. The
// group finds the k'th greatest key a byte at a time, so no input is slower than another.

// SPREAD puts the items' first keys in different banks.
#define SPREAD(i) ((i) + (i) / 32)

kernel GROUPED void top_select(TOP_PARAMS) {
	local W stage[SPREAD(PIECE)];
	local uint bins[GROUP], work[2 * GROUP], found_digit, found_above;
	local ushort places[MAX_K];
	uint me = get_local_id(0), total;
	Piece piece = piece_at(get_group_id(0), cols, per_row);
	global const T *x = (global const T *)xs + piece.start;

	// What lies past the end has the least key and the last places, so it is never kept.
	W keys[KEYS];
	UNROLL for (uint j = 0; j < KEYS; j++) keys[j] = j * GROUP + me < piece.length ? sort_key(x[j * GROUP + me]) : 0;
	UNROLL for (uint j = 0; j < KEYS; j++) stage[SPREAD(j * GROUP + me)] = keys[j];
	SYNC();
	UNROLL for (uint j = 0; j < KEYS; j++) keys[j] = stage[SPREAD(me * KEYS + j)];

	// Of the keys that agree with least in the bytes known so far, ties are still wanted.
	uint size = min(k, piece.length), ties = size;
	W least = 0, known = 0;
	for (int shift = 8 * sizeof(T) - 8; shift >= 0; shift -= 8) {
		bins[me] = 0;
		SYNC();
		UNROLL for (uint j = 0; j < KEYS; j++)
			if ((keys[j] & known) == least) atomic_inc(&bins[(uint)(keys[j] >> shift) & 255]);
		SYNC();
		uint own = bins[255 - me], above = group_prefix(own, 0, work, &total);
		if (above < ties && ties <= above + own) found_digit = 255 - me, found_above = above;
		SYNC();
		least |= (W)found_digit << shift;
		known |= (W)255 << shift;
		ties -= found_above;
	}

	// One prefix counts both the greater keys, in its upper half, and the equal ones.
	uint counts = 0;
	UNROLL for (uint j = 0; j < KEYS; j++) counts += keys[j] > least ? 1 << 16 : keys[j] == least;
	counts = group_prefix(counts, 0, work, &total);
	uint equal = counts & 0xffff, slot = (counts >> 16) + min(equal, ties);
	UNROLL for (uint j = 0; j < KEYS; j++) {
		if (keys[j] > least || (keys[j] == least && equal < ties)) {
			stage[slot] = keys[j];
			places[slot++] = me * KEYS + j;
		}
		equal += keys[j] == least;
	}
	SYNC();

	for (uint i = me; i < size; i += GROUP) {
#if SPLIT
		uint rank = i;
#else
		uint rank = 0;
		W key = stage[i];
		for (uint other = 0; other < size; other++) rank += (stage[other] > key) | ((stage[other] == key) & (other < i));
#endif
		ulong to = first_kept(piece, k, kept) + rank;
		((global T *)values)[to] = x[places[i]];
		indices[to] = INDEX_OF(piece, places[i]);
	}
}
