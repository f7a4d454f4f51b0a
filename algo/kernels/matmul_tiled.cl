// Matrix multiply for GPUs. A group makes HEIGHT by WIDTH elements of c, from
// slabs of a and b that are DEPTH deep and pass through local memory. A
// work-item keeps DOWN by ACROSS squares of RUN by RUN elements in registers,
// spread out so that neighbours read neighbouring runs. With ALIGNED, RUN
// divides the lengths of all rows.

#define SIDE 16 // work-items in a row of the group
#define HEIGHT (GROUP / SIDE * RUN * DOWN)
#define WIDTH (SIDE * RUN * ACROSS)
#define A_RUNS (HEIGHT * DEPTH / RUN / GROUP)
#define B_RUNS (WIDTH * DEPTH / RUN / GROUP)

typedef struct {
	Run a[DEPTH][HEIGHT / RUN + 1]; // transposed; the odd length spreads the banks
	Run b[DEPTH][WIDTH / RUN];
} Slabs;

// fetch returns the run at p, or padding for what lies beyond room elements.
Run fetch(global const T *p, int room, T padding) {
	Run run;
#if ALIGNED
	run.whole = padding;
	if (room > 0) run.whole = LOAD_RUN(T, p, 0);
#else
	UNROLL for (int j = 0; j < RUN; j++) run.at[j] = j < room ? p[j] : padding;
#endif
	return run;
}

int at_most(long n, int limit) { return min(n, (long)limit); }

kernel GROUPED void matmul_tiled(global T *c, global const T *a, global const T *b, long m, long k, long n, uint across) {
	local Slabs slabs[2];
	uint me = get_local_id(0), group = get_group_id(0);
	long top = (long)(group / across) * HEIGHT, left = (long)(group % across) * WIDTH;
	int height = at_most(m - top, HEIGHT), width = at_most(n - left, WIDTH);
	// 32 neighbours cover 4 rows of 8, which reads fewer runs than 2 rows of 16.
	int x = me % 8 + me / 32 % 2 * 8, y = me / 8 % 4 + me / 64 * 4;

	// What this work-item fetches. Rows past the end repeat the last.
	int a_row = me / (DEPTH / RUN), a_col = me % (DEPTH / RUN) * RUN;
	int b_row = me / (WIDTH / RUN), b_col = me % (WIDTH / RUN) * RUN;
	const int a_step = HEIGHT / A_RUNS, b_step = DEPTH / B_RUNS;
	global const T *from_a[A_RUNS], *from_b = b + b_row * n + left + b_col;
	UNROLL for (int r = 0; r < A_RUNS; r++) from_a[r] = a + (top + min(a_row + r * a_step, height - 1)) * k + a_col;

	T sums[DOWN * RUN][ACROSS * RUN];
	UNROLL for (int i = 0; i < DOWN * RUN; i++)
		UNROLL for (int j = 0; j < ACROSS * RUN; j++) sums[i][j] = 0;

	// The padding's product is -0, which changes no sum.
	Run next_a[A_RUNS], next_b[B_RUNS];
#define FETCH(depth) { \
	int deep = at_most(depth, DEPTH); \
	UNROLL for (int r = 0; r < A_RUNS; r++) { \
		next_a[r] = fetch(from_a[r], deep - a_col, -(T)0); \
		from_a[r] += DEPTH; \
	} \
	UNROLL for (int r = 0; r < B_RUNS; r++) \
		next_b[r] = fetch(from_b + r * b_step * n, b_row + r * b_step < deep ? width - b_col : 0, 0); \
	from_b += DEPTH * n; \
}
	FETCH(k)
	uint side = 0;
	for (long rest = k; rest > 0; rest -= DEPTH, side ^= 1) {
		local Slabs *s = slabs + side;
		UNROLL for (int r = 0; r < A_RUNS; r++)
			UNROLL for (int j = 0; j < RUN; j++) ((local T *)s->a[a_col + j])[a_row + r * a_step] = next_a[r].at[j];
		UNROLL for (int r = 0; r < B_RUNS; r++) s->b[b_row + r * b_step][b_col / RUN].whole = next_b[r].whole;
		SYNC();
		FETCH(rest - DEPTH) // in flight during the arithmetic
		UNROLL for (int d = 0; d < DEPTH; d++) {
			Run u[DOWN], v[ACROSS];
			UNROLL for (int i = 0; i < DOWN; i++) u[i].whole = s->a[d][y + i * (GROUP / SIDE)].whole;
			UNROLL for (int j = 0; j < ACROSS; j++) v[j].whole = s->b[d][x + j * SIDE].whole;
			UNROLL for (int i = 0; i < DOWN * RUN; i++)
				UNROLL for (int j = 0; j < ACROSS * RUN; j++)
					sums[i][j] = fma(u[i / RUN].at[i % RUN], v[j / RUN].at[j % RUN], sums[i][j]);
		}
	}

	UNROLL for (int i = 0; i < DOWN * RUN; i++) {
		int row = (y + i / RUN * (GROUP / SIDE)) * RUN + i % RUN;
		global T *to = c + (top + row) * n + left;
		UNROLL for (int r = 0; r < ACROSS; r++) {
			int col = (x + r * SIDE) * RUN;
			Run out;
			UNROLL for (int j = 0; j < RUN; j++) out.at[j] = sums[i][r * RUN + j];
#if ALIGNED
			if (row < height && col < width) STORE_RUN(to + col, 0, out);
#else
			UNROLL for (int j = 0; j < RUN; j++)
				if (row < height && col + j < width) to[col + j] = out.at[j];
#endif
		}
	}
}
