// Rows are cut into pieces of at most PIECE elements, which are numbered row after row.
// Unless SPLIT, a row is one piece. COLS, if it is defined, is the length of a row.

typedef struct {
	ulong row, column, start; // of its first element; start counts through all rows
	uint length;
} Piece;

Piece piece_at(ulong number, ulong cols, ulong per_row) {
#ifdef COLS
	cols = COLS;
#endif
#if SPLIT
	ulong row = number / per_row, column = (number - row * per_row) * PIECE;
#else
	ulong row = number, column = 0;
#endif
	Piece piece = {row, column, row * cols + column, min(cols - column, (ulong)PIECE)};
	return piece;
}
