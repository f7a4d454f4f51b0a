// fft_chirp multiplies each column of src by the factors in a table, from the one
// at first on, and cuts it short or pads it with zeros. Each sheet of src has
// src_size elements in rows of `columns`, and each of dst has dst_size.
kernel GROUPED void fft_chirp(global void *dst, global const void *src, global const T *table, ulong table_size, ulong first,
                              ulong n, ulong dst_size, ulong src_size, ulong columns, T sign_in, T sign_out, T scale) {
	size_t i = get_global_id(0);
	if (i >= n) return;
	size_t sheet = i / dst_size, at = i % dst_size;
	C a = 0;
	if (at < src_size) {
		a = entering(((global const C *)src)[sheet * src_size + at], sign_in);
		a = leaving(times(a, look_up(table, table_size, first + at / columns)), sign_out, scale);
	}
	((global C *)dst)[i] = a;
}
