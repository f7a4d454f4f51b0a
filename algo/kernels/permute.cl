// T is the type of an index, and V that of an element. The indices are in range.

kernel void permute(global void *dst, global const void *src, global const T *index, ulong n) {
	size_t i = get_global_id(0);
	if (i >= n) return;
#if SCATTER
	((global V *)dst)[index[i]] = ((global const V *)src)[i];
#else
	((global V *)dst)[i] = ((global const V *)src)[index[i]];
#endif
}
