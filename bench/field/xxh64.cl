// xxHash64 of records whose lengths differ.
// global: 16384
// args: u8[2097152]=rand u32[16384]=rand u32[32768]=0 u32=128
#define P1 0x9e3779b185ebca87UL
#define P2 0xc2b2ae3d27d4eb4fUL
#define P3 0x165667b19e3779f9UL
static ulong mix(ulong total, ulong x) { return rotate(total + x * P2, 31UL) * P1; }
kernel void xxh64(global const uchar *records, global const uint *lengths, global ulong *hashes, uint pitch) {
    size_t id = get_global_id(0);
    uint length = 32 + lengths[id] % 97;
    global const uchar *p = records + id * pitch, *end = p + length;
    ulong a = P1 + P2, b = P2, c = 0, d = -P1;
    for (; p + 32 <= end; p += 32) {
        global const ulong *w = (global const ulong *)p;
        a = mix(a, w[0]), b = mix(b, w[1]), c = mix(c, w[2]), d = mix(d, w[3]);
    }
    ulong h = rotate(a, 1UL) + rotate(b, 7UL) + rotate(c, 12UL) + rotate(d, 18UL) + length;
    for (; p + 8 <= end; p += 8) h = rotate(h ^ mix(0, *(global const ulong *)p), 27UL) * P1 + P3;
    while (p < end) h = rotate(h ^ *p++ * P3, 11UL) * P1;
    h = (h ^ h >> 33) * P2;
    h = (h ^ h >> 29) * P3;
    hashes[id] = h ^ h >> 32;
}
