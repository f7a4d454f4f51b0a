// A pass of any sizes, with the arithmetic of fft_tailored.cl and so its bits.
// The columns of all the tile's slabs lie side by side in local memory.

INLINE void stage(local Cell *tile, uint columns, uint radix, uint span, global const T *roots, Pass p) {
	FOR_EACH(x, columns, i, p.length / radix) {
		uint j = i % span, at = ((i - j) * radix + j) * columns + x;
		C v[MAX_RADIX];
		BELOW(r, radix, MAX_RADIX) v[r] = get(tile, at + r * span * columns);
		butterfly(v, radix);
		BELOW(r, radix, MAX_RADIX)
			put(tile, at + r * span * columns, span > 1 ? twiddle(v[r], r, j, radix, span, p.length, roots) : v[r]);
	}
}

kernel GROUPED void fft_general(global void *dst, global const void *src, global const T *roots, Pass p, T sign, T scale) {
	local Cell tile[CELLS];
	Tile t = find_tile(p, p.length, p.width, p.depth);
	uint columns = t.width * t.depth, span = p.length;
	FOR_EACH(x, columns, j, p.length) {
		C a = ((global const C *)src)[t.src + x / t.width * p.src_slab + j * p.src_step + x % t.width];
		put(tile, j * columns + x, entering(a, sign));
	}
	for (uint s = 0; span > 1; s++) {
		uint radix = p.radices[s];
		span /= radix;
		SYNC();
#define CASE(radix) case radix: stage(tile, columns, radix, span, roots, p); break;
		switch (radix) { CASE(2) CASE(3) CASE(4) CASE(5) CASE(7) CASE(8) CASE(11) CASE(13) CASE(16) }
	}
	SYNC();
	FOR_EACH(x, columns, k, p.length) {
		uint slab = x / t.width;
		C a = get(tile, row_of(k, p.length, roots) * columns + x);
		if (p.slab_roots != 0) a = twiddle_slab(a, t.slab + slab, k, p.length, roots, p);
		((global C *)dst)[t.dst + (slab * p.length + k) * p.columns + x % t.width] = leaving(a, sign, scale);
	}
}
