// Gives each piece a work-item, which keeps a heap of keys and places in its part of
// the outputs. The root is the first to be given up.
// With LANES it has a sub-group instead, whose items look for what may enter the heap.

#if LANES
#define HEAPED GROUPED __attribute__((intel_reqd_sub_group_size(GROUP)))
#define NUMBER get_group_id(0)
#define KEEPER (get_local_id(0) == 0)
#else
#define HEAPED GROUPED
#define NUMBER get_global_id(0)
#define KEEPER true
#endif

bool ranks_below(T key, long place, T other, long other_place) { return key < other || (key == other && place > other_place); }

// sink puts an element at a node of the heap, or below it.
void sink(global T *keys, global long *places, uint size, uint node, T key, long place) {
	while (node < size / 2) {
		uint child = 2 * node + 1;
		if (child + 1 < size && ranks_below(keys[child + 1], places[child + 1], keys[child], places[child])) child++;
		if (!ranks_below(keys[child], places[child], key, place)) break;
		keys[node] = keys[child];
		places[node] = places[child];
		node = child;
	}
	keys[node] = key;
	places[node] = place;
}

kernel HEAPED void top_heap(TOP_PARAMS) {
	if (NUMBER >= count) return;
	Piece piece = piece_at(NUMBER, cols, per_row);
	global const T *x = (global const T *)xs + piece.start;
	global T *keys = (global T *)values + first_kept(piece, k, kept);
	global long *places = indices + first_kept(piece, k, kept);
	uint size = min(k, piece.length);
	W least = 0;
	if (KEEPER) {
		for (uint node = size; node-- > 0;) sink(keys, places, size, node, sort_key(x[node]), node);
		least = keys[0];
	}

	ulong from = size;
#if LANES
	for (W bar = sub_group_broadcast(least, 0); from + GROUP <= piece.length; from += GROUP) {
		uint above = sub_group_ballot(sort_key(x[from + get_local_id(0)]) > bar).x;
		if (above == 0) continue;
		if (KEEPER) {
			for (; above != 0; above &= above - 1) {
				ulong i = from + 31 - clz(above & -above);
				if (sort_key(x[i]) > keys[0]) sink(keys, places, size, 0, sort_key(x[i]), i);
			}
			least = keys[0];
		}
		bar = sub_group_broadcast(least, 0);
	}
	if (!KEEPER) return;
#endif
	for (W bar = keys[0]; from < piece.length; from++)
		if (sort_key(x[from]) > bar) {
			sink(keys, places, size, 0, sort_key(x[from]), from);
			bar = keys[0];
		}

	// Each root in turn goes behind the heap, as an element again.
	while (size-- > 0) {
		long place = places[0];
		sink(keys, places, size, 0, keys[size], places[size]);
		keys[size] = x[place];
		places[size] = INDEX_OF(piece, place);
	}
}
