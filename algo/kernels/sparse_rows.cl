// For CPUs: a work-item takes span rows, one after another. If that is all of them, it
// delivers them too. No atomic lies in a loop, which would look like waiting for another item.

// Terms at constant offsets share one check of each buffer.
#define TERM(j) { \
	uint at = column[i + j]; \
	if (at >= cols) goto stopped; \
	sum += value[i + j] * x[at]; \
}

kernel void sparse_rows(global T *dst, SPARSE_PARAMS) {
	ulong row = (ulong)get_global_id(0) * span, bottom = min(row + span, rows);
	ulong i = (uint)start[row], last = min((uint)start[bottom], entries);
	if (!worth_starting(last - i, fault)) return;
	for (; row < bottom; row++) {
		ulong to = (uint)start[row + 1], left = to - i;
		if (to < i || to > last) goto stopped;
		T sum = 0;
		for (; left >= 8; left -= 8, i += 8) { TERM(0) TERM(1) TERM(2) TERM(3) TERM(4) TERM(5) TERM(6) TERM(7) }
		if (left & 4) { TERM(0) TERM(1) TERM(2) TERM(3) i += 4; }
		if (left & 2) { TERM(0) TERM(1) i += 2; }
		if (left & 1) TERM(0)
		sums[row] = sum;
		i = to;
	}
	if (span >= rows && !FAULTED())
		for (ulong r = 0; r < rows; r++) dst[r] = sums[r];
	return;

stopped:
	// Finding out why only now keeps the loop short.
	while (row + 1 < bottom && is_part(start[row], start[row + 1], entries)) row++;
	if (!row_is_sound(row, start[row], start[row + 1], entries, fault, first_code)) return;
	while (i + 1 < last && (uint)column[i] < cols) i++;
	FAULT(BAD_COLUMN, i, column[i], cols);
}
