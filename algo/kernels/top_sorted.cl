// The steps around the sorts of a top-k whose k is large. P holds a place among all rows.

// top_keys makes keys that rise as the elements fall.
kernel void top_keys(global W *keys, global P *places, global const void *x, ulong n) {
	size_t i = get_global_id(0);
	if (i >= n) return;
	keys[i] = ~sort_key(((global const T *)x)[i]);
	places[i] = i;
}

// top_rows makes keys that bring each row together again.
kernel void top_rows(global P *keys, global const P *places, ulong n, ulong cols) {
	size_t i = get_global_id(0);
	if (i < n) keys[i] = places[i] / (P)cols;
}

// top_sorted takes the first k of each row, which are count in all.
kernel void top_sorted(global void *values, global long *indices, global const void *x, global const P *places,
                       ulong count, ulong cols, ulong k) {
	size_t i = get_global_id(0);
	if (i >= count) return;
	ulong start = i / k * cols, place = places[start + i % k];
	((global T *)values)[i] = ((global const T *)x)[place];
	indices[i] = place - start;
}
