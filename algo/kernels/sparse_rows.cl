// For CPUs: a work-item takes span rows, one after another.

kernel void sparse_rows(SPARSE_PARAMS) {
	ulong row = (ulong)get_global_id(0) * span, end = min(row + span, rows);
	for (; row < end; row++) {
		uint from = start[row], to = start[row + 1];
		if (!row_is_sound(row, from, to, entries, fault, first_code) || !worth_starting(to - from, fault)) return;
		T sum = 0;
		for (size_t i = from; i < to; i++) {
			uint at = column[i];
			if (at >= cols) {
				FAULT(BAD_COLUMN, i, (int)at, cols);
				return;
			}
			sum += value[i] * x[at];
		}
		sums[row] = sum;
	}
}
