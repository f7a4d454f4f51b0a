// For CPUs: a work-item takes span rows, one after another.

kernel void sparse_rows(SPARSE_PARAMS) {
	ulong row = (ulong)get_global_id(0) * span, bottom = min(row + span, rows);
	ulong i = (uint)start[row], last = min((uint)start[bottom], entries);
	if (!worth_starting(last - i, fault)) return;
	for (; row < bottom; row++) {
		ulong to = (uint)start[row + 1];
		if (to < i || to > last) break;
		T sum = 0;
		for (; i < to; i++) {
			uint at = column[i];
			if (at >= cols) break;
			sum += value[i] * x[at];
		}
		if (i < to) break;
		sums[row] = sum;
	}
	if (row == bottom) return;

	// Finding out what stopped the loop only now keeps it short.
	for (; row < bottom; row++)
		if (!row_is_sound(row, start[row], start[row + 1], entries, fault, first_code)) return;
	FAULT(BAD_COLUMN, i, column[i], cols);
}
