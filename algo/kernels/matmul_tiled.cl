// Matrix multiply for GPUs. A group makes HEIGHT by WIDTH elements of c, from
// slabs of a and b that are DEPTH deep and pass through local memory. A
// work-item keeps DOWN by ACROSS squares of RUN by RUN elements in registers,
// spread out so that neighbours read neighbouring runs. With ALIGNED, RUN
// divides the lengths of all rows. With BATCHED, the groups make one matrix after
// another. The factors are of the types A and B, which READ_A and READ_B read.

#define SIDE 16 // work-items in a row of the group
#define HEIGHT (GROUP / SIDE * RUN * DOWN)
#define WIDTH (SIDE * RUN * ACROSS)
#define A_RUNS (HEIGHT * DEPTH / RUN / GROUP)
#define B_RUNS (WIDTH * DEPTH / RUN / GROUP)

typedef struct {
	Run a[DEPTH][HEIGHT / RUN + 1]; // transposed; the odd length spreads the banks
	Run b[DEPTH][WIDTH / RUN + TRANSPOSE_B];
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

// Other types than T are widened as they are fetched.
#define WIDENING(name, type, read) \
	Run name(global const type *p, int room, T padding) { \
		Run run; \
		UNROLL for (int j = 0; j < RUN; j++) run.at[j] = (ALIGNED ? 0 : j) < room ? read(p, j) : padding; \
		return run; \
	}
#if WIDEN_A
WIDENING(fetch_a, A, READ_A)
#else
#define fetch_a fetch
#endif
#if WIDEN_B
WIDENING(fetch_b, B, READ_B)
#else
#define fetch_b fetch
#endif

int at_most(long n, int limit) { return min(n, (long)limit); }

kernel GROUPED void matmul_tiled(global T *c, global const A *a, global const B *b, long m, long k, long n, uint across
#if BATCHED
                                 , uint groups, long a_apart, long b_apart
#endif
) {
	local Slabs slabs[2];
	uint me = get_local_id(0), group = get_group_id(0);
#if BATCHED
	long matrix = group / groups;
	group %= groups;
	c += matrix * m * n, a += matrix * a_apart, b += matrix * b_apart;
#endif
	long top = (long)(group / across) * HEIGHT, left = (long)(group % across) * WIDTH;
	int height = at_most(m - top, HEIGHT), width = at_most(n - left, WIDTH);
	// 32 neighbours cover 4 rows of 8, which reads fewer runs than 2 rows of 16.
	int x = me % 8 + me / 32 % 2 * 8, y = me / 8 % 4 + me / 64 * 4;

	// What this work-item fetches, by the rows and columns that lie in memory. A factor
	// whose rows run along k is turned as it is staged, and its rows past the end repeat the last.
#if TRANSPOSE_A
	int a_row = me / (HEIGHT / RUN), a_col = me % (HEIGHT / RUN) * RUN;
	const int a_step = DEPTH / A_RUNS;
	global const A *from_a = a + a_row * m + top + a_col;
#define FETCH_A(deep) \
	UNROLL for (int r = 0; r < A_RUNS; r++) \
		next_a[r] = fetch_a(from_a + r * a_step * m, a_row + r * a_step < deep ? height - a_col : 0, -(T)0); \
	from_a += DEPTH * m;
#define STAGE_A(r) s->a[a_row + r * a_step][a_col / RUN].whole = next_a[r].whole
#else
	int a_row = me / (DEPTH / RUN), a_col = me % (DEPTH / RUN) * RUN;
	const int a_step = HEIGHT / A_RUNS;
	global const A *from_a[A_RUNS];
	UNROLL for (int r = 0; r < A_RUNS; r++) from_a[r] = a + (top + min(a_row + r * a_step, height - 1)) * k + a_col;
#define FETCH_A(deep) \
	UNROLL for (int r = 0; r < A_RUNS; r++) { \
		next_a[r] = fetch_a(from_a[r], deep - a_col, -(T)0); \
		from_a[r] += DEPTH; \
	}
#define STAGE_A(r) UNROLL for (int j = 0; j < RUN; j++) ((local T *)s->a[a_col + j])[a_row + r * a_step] = next_a[r].at[j]
#endif
#if TRANSPOSE_B
	int b_row = me / (DEPTH / RUN), b_col = me % (DEPTH / RUN) * RUN;
	const int b_step = WIDTH / B_RUNS;
	global const B *from_b[B_RUNS];
	UNROLL for (int r = 0; r < B_RUNS; r++) from_b[r] = b + (left + min(b_row + r * b_step, width - 1)) * k + b_col;
#define FETCH_B(deep) \
	UNROLL for (int r = 0; r < B_RUNS; r++) { \
		next_b[r] = fetch_b(from_b[r], deep - b_col, 0); \
		from_b[r] += DEPTH; \
	}
#define STAGE_B(r) UNROLL for (int j = 0; j < RUN; j++) ((local T *)s->b[b_col + j])[b_row + r * b_step] = next_b[r].at[j]
#else
	int b_row = me / (WIDTH / RUN), b_col = me % (WIDTH / RUN) * RUN;
	const int b_step = DEPTH / B_RUNS;
	global const B *from_b = b + b_row * n + left + b_col;
#define FETCH_B(deep) \
	UNROLL for (int r = 0; r < B_RUNS; r++) \
		next_b[r] = fetch_b(from_b + r * b_step * n, b_row + r * b_step < deep ? width - b_col : 0, 0); \
	from_b += DEPTH * n;
#define STAGE_B(r) s->b[b_row + r * b_step][b_col / RUN].whole = next_b[r].whole
#endif

	T sums[DOWN * RUN][ACROSS * RUN];
	UNROLL for (int i = 0; i < DOWN * RUN; i++)
		UNROLL for (int j = 0; j < ACROSS * RUN; j++) sums[i][j] = 0;
#if ACCUMULATE
	UNROLL for (int i = 0; i < DOWN * RUN; i++)
		UNROLL for (int j = 0; j < ACROSS * RUN; j++) {
			int row = (y + i / RUN * (GROUP / SIDE)) * RUN + i % RUN, col = (x + j / RUN * SIDE) * RUN + j % RUN;
			if (row < height && col < width) sums[i][j] = c[(top + row) * n + left + col];
		}
#endif

	// The padding's product is -0, which changes no sum.
	Run next_a[A_RUNS], next_b[B_RUNS];
#define FETCH(depth) { \
	int deep = at_most(depth, DEPTH); \
	FETCH_A(deep) \
	FETCH_B(deep) \
}
	FETCH(k)
	uint side = 0;
	for (long rest = k; rest > 0; rest -= DEPTH, side ^= 1) {
		local Slabs *s = slabs + side;
		UNROLL for (int r = 0; r < A_RUNS; r++) STAGE_A(r);
		UNROLL for (int r = 0; r < B_RUNS; r++) STAGE_B(r);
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
