// What the kernels of a sparse product share. They check each index as they use it, and
// so write to working memory, which sparse_deliver copies if all were good. A row's
// products are rounded, and added in order.

#define SPARSE_PARAMS global T *sums, global const int *start, global const int *column, global const T *value, \
	global const T *x, ulong rows, uint cols, uint entries, uint span, FAULT_PARAMS

// These follow sparseFaults, in sparse.go.
#define BAD_START 0
#define FALLING_START 1
#define BAD_COLUMN 2

// As a uint, a negative start is too great.
bool is_part(uint from, uint to, uint entries) { return from <= to && to <= entries; }

// row_is_sound reports a row whose entries are not a part of the matrix's.
bool row_is_sound(ulong row, uint from, uint to, uint entries, FAULT_PARAMS) {
	if (is_part(from, to, entries)) return true;
	if (from > entries) FAULT(BAD_START, row, (int)from, entries);
	else if (to > entries) FAULT(BAD_START, row + 1, (int)to, entries);
	else FAULT(FALLING_START, row + 1, to, from);
	return false;
}

// worth_starting gives up a long stretch of entries after a fault. A start that falls
// again and again could otherwise have each row go through all of them.
bool worth_starting(uint length, global Fault *fault) { return length < 32768 || atomic_or(&fault->code, 0) == 0; }
