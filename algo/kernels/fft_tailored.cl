// A pass whose sizes are constants. Its first stage reads src, and its last writes dst.
//
//   LENGTH, WIDTH, DEPTH  the tile: DEPTH slabs of WIDTH columns of LENGTH elements
//   FIRST, LAST           the radices of those stages; FIRST is LENGTH if there is one stage
//   MIDDLE(f)             f(radix) for each stage between
//   PITCH, SKEW, SLAB     the layout of local memory; see place
//   RAGGED                a tile may have fewer than WIDTH columns
//   PADDED                columns of zeros fill the last vector, which then needs no mask
//   TWIDDLED              another pass follows
//   TURNED                a slab is one column
//
// Neighbouring work-items take neighbouring columns. Where there is only one,
// the first stage turns it into FIRST columns, one for each of its blocks. Their
// results interleave, so neighbouring items still write neighbouring elements.

#define COLUMNS (TURNED ? FIRST : WIDTH)
#define HEIGHT (TURNED ? LENGTH / FIRST : LENGTH)
#define SPAN (LENGTH / FIRST) // of the first stage
#define INSIDE(t, x, slab) ((!RAGGED || (x) < (t).width) && (slab) < (t).depth)

// HELD and HOLDS are COLUMNS and INSIDE for local memory.
#if PADDED
#define HELD ((COLUMNS + GROUP - 1) / GROUP * GROUP)
#define HOLDS(t, x, slab) INSIDE(t, (x) - (uint)get_local_id(0), slab)
#else
#define HELD COLUMNS
#define HOLDS INSIDE
#endif

// The padding spreads what is used together over a GPU's banks, or a cache's sets.
INLINE uint place(uint slab, uint row, uint x) { return slab * SLAB + (row + row / LAST * SKEW) * PITCH + x; }

// finish writes result k of a column.
INLINE void finish(global C *dst, C a, uint slab, uint k, uint x, global const T *roots, Pass p, Tile t, T sign, T scale) {
	if (TWIDDLED) a = twiddle_slab(a, t.slab + slab, k, LENGTH, roots, p);
	dst[t.dst + (ulong)(slab * LENGTH + k) * (TURNED ? 1 : p.columns) + x] = leaving(a, sign, scale);
}

// start does butterfly j of a column's first stage.
INLINE void start(local Cell *tile, global C *dst, global const C *src, uint slab, uint j, uint x,
                  global const T *roots, Pass p, Tile t, T sign, T scale) {
	// Short steps must be constants, for the compiler to see that items are neighbours.
	ulong step = p.src_step, slab_step = p.src_slab;
#if TURNED && TWIDDLED
	slab_step = 1;
#elif TURNED
	step = 1, slab_step = LENGTH;
#endif
	global const C *from = src + t.src + slab * slab_step + j * step + x;
	C v[MAX_RADIX];
	bool padding = PADDED && x >= (RAGGED ? t.width : WIDTH);
	UNROLL for (uint r = 0; r < FIRST; r++) v[r] = 0;
	if (!padding)
		UNROLL for (uint r = 0; r < FIRST; r++) v[r] = entering(from[r * SPAN * step], sign);
	butterfly(v, FIRST);
#if SPAN == 1
	UNROLL for (uint r = 0; r < FIRST; r++) finish(dst, v[r], slab, r, x, roots, p, t, sign, scale);
#else
	UNROLL for (uint r = 0; r < FIRST; r++)
		put(tile, place(slab, j, x) + r * (TURNED ? 1 : place(0, SPAN, 0)), twiddle(v[r], r, j, FIRST, SPAN, LENGTH, roots));
	if (TURNED)
		UNROLL for (uint r = FIRST; r < HELD; r++) put(tile, place(slab, j, x) + r, 0);
#endif
}

INLINE void middle_stage(local Cell *tile, uint radix, uint span, global const T *roots, Tile t) {
	SYNC();
	FOR_EACH(x, HELD, y, DEPTH * HEIGHT / radix) {
		uint slab = y / (HEIGHT / radix), i = y % (HEIGHT / radix), j = i % span;
		if (!HOLDS(t, x, slab)) continue;
		uint at = place(slab, i / span * (span * radix) + j, x), step = place(0, span, 0);
		C v[MAX_RADIX];
		BELOW(r, radix, MAX_RADIX) v[r] = get(tile, at + r * step);
		butterfly(v, radix);
		BELOW(r, radix, MAX_RADIX) put(tile, at + r * step, twiddle(v[r], r, j, radix, span, LENGTH, roots));
	}
}

// first_result returns the index of the first result of the last stage's block i.
INLINE uint first_result(uint i) {
	uint k = 0, weight = 1, blocks = HEIGHT / LAST;
#define DIGIT(radix) blocks /= radix, k += i / blocks * weight, i %= blocks, weight *= radix;
	if (!TURNED) DIGIT(FIRST)
	MIDDLE(DIGIT)
	return k;
}

// block_of undoes first_result.
INLINE uint block_of(uint k) {
	uint i = 0;
#undef DIGIT
#define DIGIT(radix) i = i * radix + k % radix, k /= radix;
	if (!TURNED) DIGIT(FIRST)
	MIDDLE(DIGIT)
	return i;
}

kernel GROUPED void fft_tailored(global void *dst, global const void *src, global const T *roots, Pass p, T sign, T scale) {
	local Cell tile[CELLS];
	Tile t = find_tile(p, LENGTH, WIDTH, DEPTH);
#if !TURNED
	FOR_EACH(x, HELD, y, DEPTH * SPAN)
		if (HOLDS(t, x, y / SPAN)) start(tile, dst, src, y / SPAN, y % SPAN, x, roots, p, t, sign, scale);
#elif TWIDDLED || SPAN == 1
	FOR_EACH(slab, DEPTH, j, SPAN) // the slabs interleave, or are short
		if (slab < t.depth) start(tile, dst, src, slab, j, 0, roots, p, t, sign, scale);
#else
	FOR_EACH(j, SPAN, slab, DEPTH)
		if (slab < t.depth) start(tile, dst, src, slab, j, 0, roots, p, t, sign, scale);
#endif

#if SPAN > 1
	uint span = SPAN;
#define STAGE(radix) middle_stage(tile, radix, span /= radix, roots, t);
	MIDDLE(STAGE)

	SYNC();
	FOR_EACH(x, COLUMNS, y, DEPTH * HEIGHT / LAST) {
		uint slab = y / (HEIGHT / LAST), n = y % (HEIGHT / LAST);
		// A processor must write in order, and a GPU must read its banks in order.
		uint i = LANES ? block_of(n) : n, lowest = LANES ? n : first_result(n);
		if (!INSIDE(t, x, slab)) continue;
		C v[MAX_RADIX];
		UNROLL for (uint r = 0; r < LAST; r++) v[r] = get(tile, place(slab, i * LAST, x) + r * PITCH);
		butterfly(v, LAST);
		UNROLL for (uint r = 0; r < LAST; r++) {
			uint k = lowest + r * (HEIGHT / LAST);
			finish(dst, v[r], slab, TURNED ? k * FIRST + x : k, TURNED ? 0 : x, roots, p, t, sign, scale);
		}
	}
#endif
}
