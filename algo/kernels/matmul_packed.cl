// Matrix multiply for CPUs. A slab of a is packed into strips of ROWS rows, and
// one of b into strips of COLS columns, so that the inner loop reads both in
// order and keeps ROWS by COLS sums in registers.

#define COLS (GROUP * RUN)

// PoCL would print a warning about passing vectors wider than a register.
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wpsabi"

// pack_a takes depth columns of a, from first on. Rows past the end repeat the last.
kernel void pack_a(global T *strips, global const T *a, ulong top, ulong m, ulong k, ulong first, uint depth) {
	size_t d = get_global_id(0), strip = get_global_id(1);
	UNROLL for (uint r = 0; r < ROWS; r++)
		strips[(strip * depth + d) * ROWS + r] = a[min(top + strip * ROWS + r, m - 1) * k + first + d];
}

// pack_b takes depth rows of b, from first on.
kernel void pack_b(global T *strips, global const T *b, ulong left, ulong n, ulong first, uint depth) {
	size_t j = get_global_id(0), strip = get_global_id(1), d = get_global_id(2);
	ulong col = left + strip * COLS + j;
	strips[(strip * depth + d) * COLS + j] = col < n ? b[(first + d) * n + col] : 0;
}

// multiply gives each group DOWN strips of a and ACROSS strips of b. It takes
// DEPTH of them at a time, which keeps b's strip in the nearest cache and a's
// strips in the next. The slabs make height by width elements of c, from the
// one at corner on; unless they are the first, they add to them.
kernel GROUPED void multiply(global T *c, global const T *a, global const T *b, ulong corner, ulong n,
                             uint height, uint width, uint depth, uint first) {
	uint me = get_local_id(0), top = get_group_id(1) * (DOWN * ROWS), left = get_group_id(0) * (ACROSS * COLS);
	uint bottom = min(top + DOWN * ROWS, height), right = min(left + ACROSS * COLS, width);
	for (uint from = 0; from < depth; from += DEPTH)
		for (uint col = left; col < right; col += COLS)
			for (uint row = top; row < bottom; row += ROWS) {
				global T *to = c + corner + row * n + col + me * RUN;
				int room = (int)(right - col) - (int)(me * RUN);
				Run sums[ROWS];
				UNROLL for (uint r = 0; r < ROWS; r++) {
					Run old;
					old.whole = 0;
					if ((from > 0 || !first) && row + r < bottom)
						UNROLL for (int j = 0; j < RUN; j++)
							if (j < room) old.at[j] = to[r * n + j];
					sums[r].whole = old.whole;
				}
				global const T *u = a + (size_t)row * depth + from * ROWS, *v = b + (size_t)col * depth + from * COLS;
				for (size_t d = 0, count = min(depth - from, (uint)DEPTH); d < count; d++) {
					VECTOR(T) run = LOAD_RUN(T, v, d * GROUP + me);
					UNROLL for (uint r = 0; r < ROWS; r++) sums[r].whole = fma((VECTOR(T))u[d * ROWS + r], run, sums[r].whole);
				}
				UNROLL for (uint r = 0; r < ROWS; r++) {
					Run sum;
					sum.whole = sums[r].whole;
					if (row + r < bottom)
						UNROLL for (int j = 0; j < RUN; j++)
							if (j < room) to[r * n + j] = sum.at[j];
				}
			}
}
