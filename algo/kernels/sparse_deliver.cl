// Copies the result of a sparse product, unless it found a fault.

kernel void sparse_deliver(global T *dst, global const T *sums, ulong rows, FAULT_PARAMS) {
	size_t row = get_global_id(0);
	if (row < rows && !FAULTED()) dst[row] = sums[row];
}
