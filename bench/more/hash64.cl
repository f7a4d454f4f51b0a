// global: 524288
// args: u32[1048576]=rand u32[1048576]=0 i32=40
kernel void hash64(global const ulong *in, global ulong *out, int rounds) {
    size_t i = get_global_id(0);
    ulong h = in[i];
    for (int r = 0; r < rounds; r++) {
        h = (h ^ h >> 30) * 0xbf58476d1ce4e5b9UL;
        h = rotate(h ^ h >> 27, 17UL) + i;
    }
    out[i] = h ^ h % 1000003;
}
