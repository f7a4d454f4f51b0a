// A block of BLAKE2b for each item, with the message's order in a table.
// global: 8192
// args: u32[262144]=rand u32[65536]=0
constant uchar sigma[12][16] = {
    {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, {14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3},
    {11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4}, {7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8},
    {9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13}, {2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9},
    {12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11}, {13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10},
    {6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5}, {10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0},
    {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, {14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3}};
// Rotations by halves, as is usual for GPUs.
static ulong ror(ulong x, uint n) {
    uint2 v = as_uint2(x);
    if (n == 32) return as_ulong(v.yx);
    if (n < 32) return as_ulong((v >> n) | (v.yx << (32 - n)));
    return as_ulong((v.yx >> (n - 32)) | (v << (64 - n)));
}
#define G(i, a, b, c, d) \
    v[a] += v[b] + m[sigma[r][2 * i]], v[d] = ror(v[d] ^ v[a], 32), v[c] += v[d], v[b] = ror(v[b] ^ v[c], 24), \
    v[a] += v[b] + m[sigma[r][2 * i + 1]], v[d] = ror(v[d] ^ v[a], 16), v[c] += v[d], v[b] = ror(v[b] ^ v[c], 63)
kernel void blake2b(global const ulong *text, global ulong *digest) {
    size_t id = get_global_id(0);
    ulong m[16], v[16];
    for (int i = 0; i < 16; i++) m[i] = text[id * 16 + i], v[i] = 0x510e527fade682d1UL * (i + 3);
    for (int r = 0; r < 12; r++) {
        G(0, 0, 4, 8, 12); G(1, 1, 5, 9, 13); G(2, 2, 6, 10, 14); G(3, 3, 7, 11, 15);
        G(4, 0, 5, 10, 15); G(5, 1, 6, 11, 12); G(6, 2, 7, 8, 13); G(7, 3, 4, 9, 14);
    }
    for (int i = 0; i < 4; i++) digest[id * 4 + i] = v[i] ^ v[i + 8];
}
