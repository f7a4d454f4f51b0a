// Matrix multiply for CPUs. A slab of a is packed into strips of ROWS rows, and
// one of b into strips of COLS columns, so that the inner loop reads both in
// order and keeps ROWS by COLS sums in registers. A work-item has OWN runs of each row.
//
// The built-in device, where RUN is 1, spares trips through memory. With STAGE_B, each
// group packs what it needs of b by itself. With DIRECT_A, a is read where it lies, and
// must be of type T and not transposed.
//
// The grid's last dimension is the batch. In each buffer, the first matrix's slab starts
// at the "corner", and the next one's a "step" later.

#define COLS (GROUP * RUN * OWN)

// PoCL would print a warning about passing vectors wider than a register.
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wpsabi"

// As a sub-group, a group is one vector of the built-in device, whatever its tuning would try.
#if GROUP > 1
#define LANES GROUPED __attribute__((intel_reqd_sub_group_size(GROUP)))
#define LANE get_sub_group_local_id()
#else
#define LANES GROUPED
#define LANE 0
#endif

// In packing, rows of a and columns of b that are past the end repeat the last.
#if TRANSPOSE_A
// pack_a gives a group PIECE columns of a strip, each of which lies together.
kernel LANES void pack_a(global T *strips, ulong strips_step, global const A *a, ulong corner, ulong step, ulong pitch,
                         uint height, uint depth) {
	uint strip = get_group_id(0), from = get_group_id(1) * PIECE, count = min(depth - from, (uint)PIECE);
	strips += get_group_id(2) * strips_step + ((size_t)strip * depth + from) * ROWS;
	corner += get_group_id(2) * step + from * pitch;
	UNROLL for (uint first = 0; first < ROWS; first += GROUP) {
		uint r = first + LANE, row = strip * ROWS + r;
		if (r < ROWS)
			for (size_t d = 0; d < count; d++) strips[d * ROWS + r] = READ_A(a, corner + d * pitch + min(row, height - 1));
	}
}
#elif !DIRECT_A
// pack_a gives a work-item one column of a strip.
kernel void pack_a(global T *strips, ulong strips_step, global const A *a, ulong corner, ulong step, ulong pitch,
                   uint height, uint depth) {
	size_t d = get_global_id(0), strip = get_global_id(1), matrix = get_global_id(2);
	strips += matrix * strips_step + (strip * depth + d) * ROWS;
	UNROLL for (uint r = 0; r < ROWS; r++)
		strips[r] = READ_A(a, corner + matrix * step + min((uint)strip * ROWS + r, height - 1) * pitch + d);
}
#endif

#if !STAGE_B
// pack_b gives a work-item one row of a strip.
kernel void pack_b(global T *strips, ulong strips_step, global const B *b, ulong corner, ulong step, ulong pitch,
                   uint width, uint depth) {
	size_t strip = get_global_id(TRANSPOSE_B), d = get_global_id(!TRANSPOSE_B), matrix = get_global_id(2);
	strips += matrix * strips_step + (strip * depth + d) * COLS;
	UNROLL for (uint j = 0; j < COLS; j++) {
		size_t col = min((uint)strip * COLS + j, width - 1);
		strips[j] = READ_B(b, corner + matrix * step + (TRANSPOSE_B ? col * pitch + d : d * pitch + col));
	}
}
#endif

#define EACH_SUM UNROLL for (uint r = 0; r < ROWS; r++) UNROLL for (uint o = 0; o < OWN; o++)
#define PLACE(o) (((o) * GROUP + me) * RUN) // of a work-item's run in the strip

#if DIRECT_A
#define FROM_A(r, d) a[u[r] + (d)]
#else
#define FROM_A(r, d) a[u[0] + (d) * ROWS + r]
#endif
#if STAGE_B
#define SOURCE_B B
#define FROM_B(o, d) staged[d][o]
#else
#define SOURCE_B T
#define FROM_B(o, d) LOAD_RUN(T, b + (size_t)col * depth + from * COLS, ((d) * OWN + o) * GROUP + me)
#endif

#if STAGE_B
// stage packs a strip of b into the work-items' own memory. Columns past the end repeat the last.
void stage(T (*staged)[OWN], uint me, global const B *b, size_t corner, size_t pitch, uint width, size_t depth) {
	if (width < COLS) {
		UNROLL for (uint o = 0; o < OWN; o++) {
			size_t col = min(PLACE(o), width - 1);
			for (size_t d = 0; d < depth; d++) staged[d][o] = READ_B(b, corner + (TRANSPOSE_B ? col * pitch + d : d * pitch + col));
		}
	} else if (TRANSPOSE_B) {
		UNROLL for (uint o = 0; o < OWN; o++)
			for (size_t d = 0; d < depth; d++) staged[d][o] = READ_B(b, corner + PLACE(o) * pitch + d);
	} else {
		for (size_t d = 0; d < depth; d++)
			UNROLL for (uint o = 0; o < OWN; o++) staged[d][o] = READ_B(b, corner + d * pitch + PLACE(o));
	}
}
#endif

#define ADD_PRODUCTS(d) { \
	VECTOR(T) runs[OWN]; \
	UNROLL for (uint o = 0; o < OWN; o++) runs[o] = FROM_B(o, d); \
	EACH_SUM sums[r][o] = fma((VECTOR(T))FROM_A(r, d), runs[o], sums[r][o]); \
}

// multiply gives each group down strips of a and across strips of b. It takes
// DEPTH of them at a time, which keeps b's strip in the nearest cache and a's
// strips in the next. The slabs make height by width elements of c; unless those
// are fresh, they add to them.
kernel LANES void multiply(global T *c, ulong c_corner, ulong c_step, global const T *a, ulong a_corner, ulong a_step,
                             global const SOURCE_B *b, ulong b_corner, ulong b_step, ulong k, ulong n,
                             uint height, uint width, uint depth, uint down, uint across, uint fresh) {
	uint me = LANE, top = get_group_id(1) * down * ROWS, left = get_group_id(0) * across * COLS;
	uint bottom = min(top + down * ROWS, height), right = min(left + across * COLS, width);
	size_t matrix = get_group_id(2);
	c += c_corner + matrix * c_step;
	a += a_corner + matrix * a_step;
	b += b_corner + matrix * b_step;
	for (uint from = 0; from < depth; from += DEPTH) {
		size_t count = min(depth - from, (uint)DEPTH);
		for (uint col = left; col < right; col += COLS) {
			uint room = min(right - col, (uint)COLS);
#if STAGE_B
			T staged[DEPTH][OWN];
			stage(staged, me, b, TRANSPOSE_B ? col * k + from : from * n + col, TRANSPOSE_B ? k : n, room, count);
#endif
			for (uint row = top; row < bottom; row += ROWS) {
				global T *to = c + row * n + col;
				bool whole = RUN == 1 && room == COLS && row + ROWS <= bottom;
#define INSIDE(r, place) (row + r < bottom && (place) < room)

				VECTOR(T) sums[ROWS][OWN];
				if (fresh && from == 0) {
					EACH_SUM sums[r][o] = 0;
				} else if (whole) {
					EACH_SUM sums[r][o] = to[r * n + PLACE(o)];
				} else {
					EACH_SUM {
						Run old;
						UNROLL for (uint j = 0; j < RUN; j++) old.at[j] = INSIDE(r, PLACE(o) + j) ? to[r * n + PLACE(o) + j] : 0;
						sums[r][o] = old.whole;
					}
				}

				size_t u[ROWS], d = 0;
				UNROLL for (uint r = 0; r < ROWS; r++)
					u[r] = DIRECT_A ? min(row + r, bottom - 1) * k + from : (size_t)row * depth + from * ROWS;
				// On the built-in device, neighbouring elements share one check of the bounds.
				for (; d < count / STRIDE * STRIDE; d += STRIDE)
					UNROLL for (uint i = 0; i < STRIDE; i++) ADD_PRODUCTS(d + i)
				for (; STRIDE > 1 && d < count; d++) ADD_PRODUCTS(d)

				if (whole) {
					EACH_SUM *(global VECTOR(T) *)(to + r * n + PLACE(o)) = sums[r][o];
				} else {
					EACH_SUM {
						Run sum;
						sum.whole = sums[r][o];
						UNROLL for (uint j = 0; j < RUN; j++)
							if (INSIDE(r, PLACE(o) + j)) to[r * n + PLACE(o) + j] = sum.at[j];
					}
				}
			}
		}
	}
}
