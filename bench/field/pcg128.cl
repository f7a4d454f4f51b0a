// A generator with 128 bits of state, which counts the points that fall in a circle.
// global: 8192
// args: u32[32768]=rand u32[8192]=0 i32=100
typedef struct { ulong hi, lo; } State;
static ulong next(State *s) {
    const ulong mh = 0x2360ed051fc65da4UL, ml = 0x4385df649fccf645UL, inc = 0x14057b7ef767814fUL;
    s->hi = mul_hi(s->lo, ml) + s->lo * mh + s->hi * ml;
    s->lo = s->lo * ml + inc;
    if (s->lo < inc) s->hi++;
    ulong x = s->hi ^ s->lo;
    uint n = s->hi >> 58;
    return x >> n | x << (-n & 63);
}
kernel void pcg128(global const State *seeds, global uint *hits, int samples) {
    State s = seeds[get_global_id(0)];
    uint count = 0;
    for (int i = 0; i < samples; i++) {
        double x = (next(&s) >> 11) * 0x1p-53, y = (next(&s) >> 11) * 0x1p-53;
        count += x * x + y * y < 1.0;
    }
    hits[get_global_id(0)] = count;
}
