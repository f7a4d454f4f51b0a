// A round of top-k keeps the k greatest of each piece, with their indices. What is kept
// of a row, kept elements in all, is a row for the next round. Equal elements stay in the
// order of their indices, so a round compares only their places. The last round, whose
// rows are one piece, also sorts them.

#define TOP_PARAMS global void *values, global long *indices, global const void *xs, global const long *earlier, \
	ulong count, ulong cols, ulong per_row, uint k, ulong kept

// In the first round an element's index is its column. Later it comes from the round before.
#define INDEX_OF(piece, place) (FIRST ? (long)((piece).column + (place)) : earlier[(piece).start + (place)])

ulong first_kept(Piece piece, uint k, ulong kept) { return piece.row * kept + piece.column / PIECE * k; }
