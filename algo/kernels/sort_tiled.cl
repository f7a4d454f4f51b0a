// Moves a chunk's keys a tile at a time. A tile is first sorted by its digit in
// local memory, so that neighbouring work-items write to neighbouring places.
// GROUP equals DIGITS, and each work-item holds KEYS keys.
//
// A key's rank among those with its digit comes without sub-groups. A team of
// 16 work-items takes 16 keys a round, and has a word for each digit: the upper
// half counts the keys of earlier rounds, and the lower has a bit for each
// member that holds the digit now.

#define TEAM 16
#define TEAMS (GROUP / TEAM)
#define TILE (GROUP * KEYS)

typedef union {
	uint words[TEAMS * DIGITS];
	T keys[TILE];
} Stage;

// rank returns how many of the team's keys with this word came earlier.
uint rank(local uint *word, uint bit) {
	atomic_add(word, bit);
	SYNC();
	uint seen = *word;
	SYNC();
	atomic_add(word, 0x10000 - bit); // commutes with the next round's, so needs no barrier
	return (seen >> 16) + popcount(seen & (bit - 1));
}

// place_teams turns the teams' counts of one digit into places in the sorted
// tile. It returns the first, and leaves the digit's count in *count.
uint place_teams(local uint *column, local uint *work, uint *count) {
	uint sum = 0, total;
	UNROLL for (uint t = 0; t < TEAMS; t++) sum += column[t * DIGITS] >> 16;
	uint first = group_prefix(sum, 0, work, &total), place = first;
	UNROLL for (uint t = 0; t < TEAMS; t++) {
		uint n = column[t * DIGITS] >> 16;
		column[t * DIGITS] = place;
		place += n;
	}
	*count = sum;
	return first;
}

kernel GROUPED void sort_tiled(global void *keys_out, global const void *keys, global void *values_out,
                               global const void *values, global const ulong *table, ulong n, uint chunk, uint shift) {
	local Stage stage;
	local ulong offsets[DIGITS]; // from a place in the sorted tile to one in the output
	local uint work[2 * GROUP];
#if VALUES
	local ushort origins[TILE];
#endif
	uint me = get_local_id(0), length = chunk_length(n, chunk);
	uint own = me / TEAM * (TEAM * KEYS) + me % TEAM, row = me / TEAM * DIGITS;
	ulong next = table[CELL(me)];

	for (uint tile = 0; tile < length; tile += TILE) {
		ulong start = chunk_start(chunk) + tile;
		global const T *x = (global const T *)keys + start;
		uint left = length - tile, places[KEYS], count;
		T held[KEYS];
		// Padding counts as the last digit, so it stays at the end.
		UNROLL for (uint k = 0; k < KEYS; k++) held[k] = own + k * TEAM < left ? x[own + k * TEAM] : 0;
		UNROLL for (uint t = 0; t < TEAMS; t++) stage.words[t * DIGITS + me] = 0;
		SYNC();
		UNROLL for (uint k = 0; k < KEYS; k++) {
			uint word = row + (own + k * TEAM < left ? digit_of(held[k], shift) : DIGITS - 1);
			places[k] = word << 16 | rank(stage.words + word, 1u << me % TEAM);
		}
		SYNC();
		offsets[me] = next - place_teams(stage.words + me, work, &count);
		next += count;
		SYNC();
		UNROLL for (uint k = 0; k < KEYS; k++) places[k] = stage.words[places[k] >> 16] + (places[k] & 0xffff);
		SYNC();
		UNROLL for (uint k = 0; k < KEYS; k++) {
			stage.keys[places[k]] = held[k];
#if VALUES
			origins[places[k]] = own + k * TEAM;
#endif
		}
		SYNC();
		UNROLL for (uint k = 0; k < KEYS; k++) {
			uint place = k * GROUP + me;
			if (place < left) {
				T key = stage.keys[place];
				ulong to = offsets[digit_of(key, shift)] + place;
				((global T *)keys_out)[to] = key;
#if VALUES
				((global V *)values_out)[to] = ((global const V *)values)[start + origins[place]];
#endif
			}
		}
		SYNC();
	}
}
