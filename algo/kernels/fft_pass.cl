// What the two kernels for a pass share. fft_pass.go says what a pass computes.
//
// A group takes a tile of some slabs by some columns, and transforms each column
// in local memory, in place, by decimation in frequency: a stage of radix R cuts
// each block of the column into R blocks of `span` elements. So the results end
// in the order of their indices' reversed digits.

// A Pass is the type passArguments of fft_pass.go. Distances count complex numbers.
typedef struct {
	ulong columns, slabs;             // in each sheet
	ulong src_step, src_slab;         // from one element of a column, or slab, to the next
	uint length, width, depth;        // of a tile
	uint across, down;                // the tiles in a sheet
	uint slab_roots, fine, fine_bits; // see twiddle_slab; the first is 0 in a last pass
	uchar radices[16];                // of the stages
} Pass;

// A Tile says where a group's work lies.
typedef struct {
	ulong src, dst, slab; // of its first element
	uint width, depth;    // less than the pass's at the edges
} Tile;

INLINE Tile find_tile(Pass p, uint length, uint width, uint depth) {
	uint group = get_group_id(0), row = group / p.across, sheet = row / p.down;
	ulong column = (ulong)(group - row * p.across) * width, slab = (ulong)(row - sheet * p.down) * depth;
	ulong start = sheet * p.slabs * length * p.columns + column;
	Tile t = {start + slab * p.src_slab, start + slab * length * p.columns, slab,
	          min(p.columns - column, (ulong)width), min(p.slabs - slab, (ulong)depth)};
	return t;
}

// FOR_EACH shares a rectangle among the group, with neighbours along x.
#if LANES
// The group is one vector, so y is the same for all its items.
#define FOR_EACH(x, nx, y, ny)                                                \
	for (uint y = 0; y < (ny); y++)                                           \
		for (uint left = 0, x = get_local_id(0); left < (nx); left += GROUP, x = left + get_local_id(0)) \
			if ((nx) % GROUP == 0 || x < (nx))
#else
#define FOR_EACH(x, nx, y, ny)                                                \
	for (uint done = 0, n = get_local_id(0), x, y; done < (nx) * (ny); done += GROUP, n += GROUP) \
		if (y = n / (nx), x = n - y * (nx), (nx) * (ny) % GROUP == 0 || y < (ny))
#endif

// A tile has room for ROOM complex numbers. Vectors want the two parts apart,
// and a GPU moves them faster together.
#if LANES
typedef T Cell;
#define CELLS (2 * ROOM)
INLINE C get(local const Cell *tile, uint i) { return (C)(tile[i], tile[ROOM + i]); }
INLINE void put(local Cell *tile, uint i, C a) { tile[i] = a.x, tile[ROOM + i] = a.y; }
#else
typedef C Cell;
#define CELLS ROOM
INLINE C get(local const Cell *tile, uint i) { return tile[i]; }
INLINE void put(local Cell *tile, uint i, C a) { tile[i] = a; }
#endif

// A pass's table has three parts: length factors for the stages, as many plain
// numbers that say in which row each result ends, and the factors for the slabs.

// twiddle turns result r of butterfly j in a block. The stages' factors lie one
// after another, so this one's start at length - radix*span.
INLINE C twiddle(C a, uint r, uint j, uint radix, uint span, uint length, global const T *roots) {
	return r == 0 ? a : times(a, look_up(roots, length, length - radix * span + (r - 1) * span + j));
}

INLINE uint row_of(uint k, uint length, global const T *roots) { return roots[2 * length + k]; }

// twiddle_slab turns result k of a slab for the next pass. The factor is that of
// the slab's high bits times that of its low fine_bits, which start at `fine`. So
// the table has far fewer elements than the transform.
INLINE C twiddle_slab(C a, ulong slab, uint k, uint length, global const T *roots, Pass p) {
	uint high = slab >> p.fine_bits, low = (uint)slab - (high << p.fine_bits);
	roots += 3 * length;
	C coarse = look_up(roots, p.slab_roots, (size_t)high * length + k);
	return times(a, times(coarse, look_up(roots, p.slab_roots, p.fine + (size_t)low * length + k)));
}
