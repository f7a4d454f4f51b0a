// What the kernels that combine the terms of pieces share. The variables are as in map.cl.
// With MAPPED a term is the expression; otherwise ABSORB(sum, variables) adds one.
//
// If a piece is not a whole number of steps, what is left goes to the last strands. So
// that step ends where the piece does, and no vector reaches beyond a buffer.

#if MAPPED
#define TAKE(sum, i, j) combine(sum, cleat_expression(i RUN_ARGS(j)))
#define TAKE_ONE(sum, i) combine(sum, cleat_expression(i ARGS(i)))
#else
#define TAKE(sum, i, j) ABSORB(sum RUN_ARGS(j))
#define TAKE_ONE(sum, i) ABSORB(sum ARGS(i))
#endif

#define ROWS_PARAMS global T *totals, ulong rows, ulong cols, ulong per_row, T identity PARAMS
