// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers:
// as easy as 1, 2, 3". A work-item turns one block of 128 bits into RUN elements.
// W is the unsigned type of T's size.

uint4 philox(ulong counter, ulong stream, ulong key) {
	uint4 c = (uint4)((uint)counter, (uint)(counter >> 32), (uint)stream, (uint)(stream >> 32));
	uint k0 = key, k1 = key >> 32;
	UNROLL for (int i = 0; i < 10; i++) {
		const uint m0 = 0xd2511f53, m1 = 0xcd9e8d57;
		c = (uint4)(mul_hi(m1, c.z) ^ c.y ^ k0, m1 * c.z, mul_hi(m0, c.x) ^ c.w ^ k1, m0 * c.x);
		k0 += 0x9e3779b9;
		k1 += 0xbb67ae85;
	}
	return c;
}

kernel void random(global T *dst, ulong n, ulong counter, ulong stream, ulong key) {
	size_t r = get_global_id(0);
	uint4 block = philox(counter + r, stream, key);
#if RUN == 4
	W words[] = {block.x, block.y, block.z, block.w};
#else
	W words[] = {upsample(block.y, block.x), upsample(block.w, block.z)};
#endif
	Run out;
#if NORMAL
	UNROLL for (uint j = 0; j < RUN; j += 2) {
		PASTE(T, 2) pair = normal_pair(words[j], words[j + 1]);
		out.at[j] = pair.x;
		out.at[j + 1] = pair.y;
	}
#elif FLOATING
	UNROLL for (uint j = 0; j < RUN; j++) out.at[j] = (T)(words[j] >> (8 * sizeof(T) - PRECISION)) * EPSILON;
#else
	UNROLL for (uint j = 0; j < RUN; j++) out.at[j] = words[j];
#endif
	ulong first = (ulong)r * RUN;
	if (first + RUN <= n) {
		STORE_RUN(dst, r, out);
	} else {
		UNROLL for (uint j = 0; j < RUN; j++)
			if (first + j < n) dst[first + j] = out.at[j];
	}
}
