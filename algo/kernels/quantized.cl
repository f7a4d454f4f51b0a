// Products with GGUF's blocks of 32 weights, of BITS bits each. The vectors are first
// rounded to blocks of bytes, so that a block's product is an exact integer. A team of TEAM
// work-items takes neighbouring blocks, of ABREAST rows and VECTORS vectors at once.

#define TEAM (GROUP < LANES ? GROUP : LANES)
#define TEAMS (GROUP / TEAM)
#define TEAM_NUMBER(group) ((group) * TEAMS + (TEAMS > 1 ? get_local_id(0) / TEAM : 0))
#define WORDS BITS // 32 weights have as many words as one has bits

// With SHUFFLES a team is a sub-group.
#if SHUFFLES
#define TEAMED GROUPED __attribute__((intel_reqd_sub_group_size(TEAM)))
#define LANE get_sub_group_local_id()
#else
#define TEAMED GROUPED
#define LANE (get_local_id(0) % TEAM)
#endif

typedef struct __attribute__((packed, aligned(2))) {
	ushort scale;
	uint words[WORDS];
} Block;

// A Piece is a rounded block of a vector for each item of a team.
typedef struct {
	uint words[8][TEAM];
	float scale[TEAM];
	int total[TEAM]; // of the bytes
} Piece;

// round_blocks gives a work-item one block of a vector. What lies past the end is never read.
kernel TEAMED void round_blocks(global void *pieces, global const float *x, ulong blocks, ulong vectors) {
	ulong per_vector = (blocks + TEAM - 1) / TEAM, number = TEAM_NUMBER(get_group_id(0));
	uint lane = LANE;
	ulong vector = number / per_vector, block = number % per_vector * TEAM + lane;
	if (vector >= vectors || block >= blocks) return;
	x += (vector * blocks + block) * 32;

	// As bits, sizes are in order, and those that are not finite come last.
	uint bits = 0;
	UNROLL for (uint i = 0; i < 32; i++) bits = max(bits, as_uint(x[i]) & 0x7fffffff);
	float most = as_float(bits);
	bool finite = bits < 0x7f800000;

	global Piece *piece = (global Piece *)pieces + number;
	int total = 0;
	UNROLL for (uint w = 0; w < 8; w++) {
		uint word = 0;
		UNROLL for (uint i = 0; i < 4; i++) {
			int q = finite && most > 0 ? (int)rint(x[4 * w + i] / most * 127) : 0;
			word |= (uint)(q & 0xff) << 8 * i;
			total += q;
		}
		piece->words[w][lane] = word;
	}
	piece->scale[lane] = finite ? most / 127 : NAN;
	piece->total[lane] = total;
}

// block_product multiplies a block's integers by those of a rounded one.
int block_product(const uint *w, const uint *x, int total) {
	int sum = 0;
#if BITS == 8
	// Without VNNI, x86 takes the second operand apart, so that is the one used most often.
	UNROLL for (uint i = 0; i < 8; i++) sum += VECTORS > 1 ? dot_4x8packed_ss_int(x[i], w[i]) : dot_4x8packed_ss_int(w[i], x[i]);
	return sum;
#else
	// The low halves of the bytes are the first 16 weights, and each is stored plus 8.
	UNROLL for (uint i = 0; i < 4; i++)
		sum += dot_4x8packed_us_int(w[i] & 0x0f0f0f0f, x[i]) + dot_4x8packed_us_int(w[i] >> 4 & 0x0f0f0f0f, x[i + 4]);
	return sum - 8 * total;
#endif
}

#define EACH_ROW UNROLL for (uint r = 0; r < ABREAST; r++)
#define EACH_VECTOR UNROLL for (uint v = 0; v < VECTORS; v++)

#define ADD_PIECE(p) { \
	uint w[ABREAST][WORDS]; \
	float scales[ABREAST]; \
	EACH_VECTOR { \
		global const Piece *piece = (global const Piece *)pieces + firsts[v] + (p); \
		uint x[8]; \
		UNROLL for (uint i = 0; i < 8; i++) x[i] = piece->words[i][lane]; \
		EACH_ROW { \
			if (v == 0) { \
				global const Block *block = (global const Block *)a + starts[r] + (p) * TEAM + lane; \
				UNROLL for (uint i = 0; i < WORDS; i++) w[r][i] = block->words[i]; \
				scales[r] = vload_half(0, (global const half *)block); \
			} \
			float product = block_product(w[r], x, piece->total[lane]); \
			sums[r][v] = fma(scales[r] * piece->scale[lane], product, sums[r][v]); \
		} \
	} \
}

kernel TEAMED void quantized(global float *dst, global const void *a, global const void *pieces, ulong rows, ulong blocks, ulong vectors) {
	// Groups that share rows are neighbours, so the weights come from memory once. A team's
	// rows lie far apart, since a core reads several streams faster than one.
	ulong sets = VECTORS > 1 ? (vectors + VECTORS - 1) / VECTORS : 1, apart = (rows + ABREAST - 1) / ABREAST;
	ulong top = TEAM_NUMBER(get_group_id(0) / sets), first = get_group_id(0) % sets * VECTORS;
	uint lane = LANE;

	// Rows and vectors past the end repeat the last, and are not stored.
	ulong starts[ABREAST], firsts[VECTORS], whole = blocks / TEAM;
	float sums[ABREAST][VECTORS];
	EACH_ROW starts[r] = min(top + r * apart, rows - 1) * blocks;
	EACH_VECTOR firsts[v] = min(first + v, vectors - 1) * ((blocks + TEAM - 1) / TEAM);
	EACH_ROW EACH_VECTOR sums[r][v] = 0;
	for (ulong p = 0; p < whole; p++) ADD_PIECE(p)
	if (lane < (uint)(blocks % TEAM)) ADD_PIECE(whole)

#if SHUFFLES
	EACH_ROW EACH_VECTOR sums[r][v] = sub_group_reduce_add(sums[r][v]);
#elif TEAM > 1
	local float shared[ABREAST][VECTORS][GROUP];
	uint me = get_local_id(0);
	UNROLL for (uint reach = TEAM / 2; reach > 0; reach /= 2) {
		if (lane >= reach && lane < 2 * reach) EACH_ROW EACH_VECTOR shared[r][v][me] = sums[r][v];
		SYNC();
		if (lane < reach) EACH_ROW EACH_VECTOR sums[r][v] += shared[r][v][me + reach];
	}
#endif
	if (lane == 0 && top < apart)
		EACH_ROW EACH_VECTOR
			if (top + r * apart < rows && first + v < vectors) dst[(first + v) * rows + top + r * apart] = sums[r][v];
}
