// What the kernels of a softmax share. A piece is cut into tiles of STEPS times STRANDS.
// Each strand is added up within each tile, then over the tiles, and then in the tree.
//
// For a row of one piece, that gives the result. With SPLIT it gives only the piece's
// greatest element and its sum. Those are joined for each row, and the row is read again.

#define TILE (STEPS * STRANDS)

#if IN_PLACE
#define SOURCE dst
#else
#define SOURCE src
#endif
#define SOFTMAX_PARAMS global T *dst, global const T *src, global Measure *measures, ulong count, ulong cols, ulong per_row

// The search for the greatest starts from a finite number, so that a piece of nothing
// but -infinity has a sum of zero, and not NaN.
#if DOUBLE
#define LOWEST -DBL_MAX
#else
#define LOWEST -FLT_MAX
#endif

typedef struct { T most, sum; } Measure;

// greater passes over a NaN in b, which the sum then finds.
T greater(T a, T b) { return b > a ? b : a; }

T plus(T a, T b) { return a + b; }

#if SPLIT
// softmax_join leaves the measure of each row in that of its first piece.
kernel void softmax_join(global Measure *measures, ulong rows, ulong per_row) {
	if (get_global_id(0) >= rows) return;
	measures += get_global_id(0) * per_row;
	Measure all = {LOWEST, 0};
	for (ulong i = 0; i < per_row; i++) all.most = greater(all.most, measures[i].most);
	for (ulong i = 0; i < per_row; i++) all.sum = fma(measures[i].sum, exp_below_zero(measures[i].most - all.most), all.sum);
	*measures = all;
}

// softmax_finish gives each piece a group.
kernel GROUPED void softmax_finish(SOFTMAX_PARAMS) {
	Piece piece = piece_at(get_group_id(0), cols, per_row);
	Measure all = measures[piece.row * per_row];
	T scale = 1 / all.sum;
	ulong start = piece.start;
	uint me = get_local_id(0), whole = piece.length / (GROUP * BATCH) * (GROUP * BATCH);
	for (ulong at = start; at < start + whole; at += GROUP * BATCH) {
		T x[BATCH];
		UNROLL for (uint j = 0; j < BATCH; j++) x[j] = SOURCE[at + j * GROUP + me];
		UNROLL for (uint j = 0; j < BATCH; j++) dst[at + j * GROUP + me] = exp_below_zero(x[j] - all.most) * scale;
	}
	for (ulong i = start + whole + me; i < start + piece.length; i += GROUP) dst[i] = exp_below_zero(SOURCE[i] - all.most) * scale;
}
#endif
