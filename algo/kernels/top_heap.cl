// Gives each piece a work-item, which keeps a heap of keys and places in its part of
// the outputs. The root is the first to be given up.

#define BLOCK 64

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

kernel GROUPED void top_heap(TOP_PARAMS) {
	if (get_global_id(0) >= count) return;
	Piece piece = piece_at(get_global_id(0), cols, per_row);
	global const T *x = (global const T *)xs + piece.start;
	global T *keys = (global T *)values + first_kept(piece, k, kept);
	global long *places = indices + first_kept(piece, k, kept);
	uint size = min(k, piece.length);
	for (uint node = size; node-- > 0;) sink(keys, places, size, node, sort_key(x[node]), node);

	W least = keys[0];
	for (uint from = size; from < piece.length; from += BLOCK) {
		// Few blocks have anything for the heap, and counting is done with vectors.
		uint above = 1;
		if (GROUP == 1 && from + BLOCK <= piece.length) {
			global const T *block = x + from;
			uint length = min(piece.length - from, (uint)BLOCK);
			above = 0;
			for (uint i = 0; i < length; i++) above += sort_key(block[i]) > least;
		}
		if (above == 0) continue;
		for (uint i = from, end = min(from + BLOCK, piece.length); i < end; i++) {
			W key = sort_key(x[i]);
			if (key > least) {
				sink(keys, places, size, 0, key, i);
				least = keys[0];
			}
		}
	}

	// Each root in turn goes behind the heap, as an element again.
	while (size-- > 0) {
		long place = places[0];
		sink(keys, places, size, 0, keys[size], places[size]);
		keys[size] = x[place];
		places[size] = INDEX_OF(piece, place);
	}
}
