// T is the type of an index, and V that of an element.

// check_indices finds an index that is not below limit. A negative one is huge as a ulong.
kernel void check_indices(global const T *index, ulong n, ulong limit, FAULT_PARAMS) {
	size_t i = get_global_id(0);
	if (i < n && (ulong)index[i] >= limit) FAULT(0, i, index[i], limit);
}

// The fault is const here, or a stream would take it for a total of its tile's pixels.
kernel void permute(global void *dst, global const void *src, global const T *index, ulong n, ulong limit, global const Fault *fault) {
	size_t i = get_global_id(0);
	// It looks at the index again, since a Wait on another goroutine may have cleared the fault.
	if (i >= n || FAULTED() || (ulong)index[i] >= limit) return;
#if SCATTER
	((global V *)dst)[index[i]] = ((global const V *)src)[i];
#else
	((global V *)dst)[i] = ((global const V *)src)[index[i]];
#endif
}
