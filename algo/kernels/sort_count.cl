#define COUNT(x, shift, bins) INCREMENT((bins) + digit_of(x, shift))

kernel GROUPED void sort_count(global ulong *table, global const void *keys, ulong n, uint chunk, uint shift) {
	local uint bins[DIGITS];
	global const T *x = (global const T *)keys + chunk_start(chunk);
	uint length = chunk_length(n, chunk);
	for (uint d = get_local_id(0); d < DIGITS; d += GROUP) bins[d] = 0;
	SYNC();
	TALLY(x, length, shift, bins)
	SYNC();
	for (uint d = get_local_id(0); d < DIGITS; d += GROUP) table[CELL(d)] = bins[d];
}
