// The two least Hamming distances from each descriptor of 32 bytes, with pitches and offsets.
// global: 512
// args: u32[1024]=0 u8[16384]=rand i32=32 u8[32768]=rand i32=32 i32=0 i32=1024 i32=32
kernel void orb_match(global int2 *out, global const uchar *query, int query_step, global const uchar *train, int train_step, int offset, int count, int bytes) {
    int id = get_global_id(0), first = INT_MAX, second = INT_MAX;
    global const uchar *q = query + mad24(id, query_step, offset);
    for (int t = 0; t < count; t++) {
        global const uchar *p = train + mad24(t, train_step, offset);
        int d = 0;
        for (int i = 0; i < bytes; i++) d += popcount((uchar)(q[i] ^ p[i]));
        second = min(second, max(first, d));
        first = min(first, d);
    }
    out[id] = (int2)(first, second);
}
