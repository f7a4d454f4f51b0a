// Moves a chunk's keys, and with VALUES their values, one after another.

kernel GROUPED void sort_serial(global void *keys_out, global const void *keys, global void *values_out,
                                global const void *values, global const ulong *table, ulong n, uint chunk, uint shift) {
	local ulong next[DIGITS];
	for (uint d = 0; d < DIGITS; d++) next[d] = table[CELL(d)];
	for (ulong i = chunk_start(chunk), end = i + chunk_length(n, chunk); i < end; i++) {
		T key = ((global const T *)keys)[i];
		ulong to = next[digit_of(key, shift)]++;
		((global T *)keys_out)[to] = key;
#if VALUES
		((global V *)values_out)[to] = ((global const V *)values)[i];
#endif
	}
}
