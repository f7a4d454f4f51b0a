// Two blocks of SHA-512 for each item, with its round constants in a buffer.
// global: 4096
// args: u32[262144]=rand u32[160]=rand u32[65536]=0 u32=2
#define ROR(x, n) (((x) >> (n)) | ((x) << (64 - (n))))
#define SWAP(x) as_ulong(as_uchar8(x).s76543210)
#define STEP(a, b, c, d, e, f, g, h, i) { \
    if (r) w[i] += (ROR(w[(i + 14) & 15], 19) ^ ROR(w[(i + 14) & 15], 61) ^ (w[(i + 14) & 15] >> 6)) + w[(i + 9) & 15] + \
        (ROR(w[(i + 1) & 15], 1) ^ ROR(w[(i + 1) & 15], 8) ^ (w[(i + 1) & 15] >> 7)); \
    h += k[r + i] + w[i] + (ROR(e, 14) ^ ROR(e, 18) ^ ROR(e, 41)) + bitselect(g, f, e); \
    d += h; \
    h += (ROR(a, 28) ^ ROR(a, 34) ^ ROR(a, 39)) + ((a & b) | (c & (a | b))); }
#define EIGHT(i) STEP(a, b, c, d, e, f, g, h, i) STEP(h, a, b, c, d, e, f, g, i + 1) STEP(g, h, a, b, c, d, e, f, i + 2) \
    STEP(f, g, h, a, b, c, d, e, i + 3) STEP(e, f, g, h, a, b, c, d, i + 4) STEP(d, e, f, g, h, a, b, c, i + 5) \
    STEP(c, d, e, f, g, h, a, b, i + 6) STEP(b, c, d, e, f, g, h, a, i + 7)
kernel void sha512(global const ulong *text, constant ulong *k, global ulong *digest, uint blocks) {
    uint id = get_global_id(0);
    ulong s[8], w[16];
    for (int i = 0; i < 8; i++) s[i] = 0x6a09e667f3bcc908UL * (i + 1);
    for (uint block = 0; block < blocks; block++) {
        for (int i = 0; i < 16; i++) w[i] = SWAP(text[(id * blocks + block) * 16 + i]);
        ulong a = s[0], b = s[1], c = s[2], d = s[3], e = s[4], f = s[5], g = s[6], h = s[7];
        for (int r = 0; r < 80; r += 16) { EIGHT(0) EIGHT(8) }
        s[0] += a, s[1] += b, s[2] += c, s[3] += d, s[4] += e, s[5] += f, s[6] += g, s[7] += h;
    }
    for (int i = 0; i < 8; i++) digest[id * 8 + i] = SWAP(s[i]);
}
