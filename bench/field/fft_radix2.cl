// global: 65536
// local: 256
// args: f32[262144]=rand f32[262144]=0 f32[512]=rand local=4096 i32=512
// Transforms in place, whose length is an argument: bit reversal, then a loop over passes of radix 2.
kernel void fft_radix2(global const float2 *in, global float2 *out, global const float2 *roots, local float2 *data, int n) {
    int me = get_local_id(0), first = get_group_id(0) * n, bits = 31 - clz(n);
    for (int i = me; i < n; i += get_local_size(0)) {
        uint r = i;
        r = (r & 0x5555) << 1 | (r >> 1 & 0x5555);
        r = (r & 0x3333) << 2 | (r >> 2 & 0x3333);
        r = (r & 0x0f0f) << 4 | (r >> 4 & 0x0f0f);
        r = (r & 0x00ff) << 8 | r >> 8;
        data[r >> (16 - bits)] = in[first + i];
    }
    for (int span = 1, step = n / 2; span < n; span <<= 1, step >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int k = me % span, i = me / span * 2 * span + k;
        float2 w = roots[k * step], a = data[i], b = data[i + span];
        b = (float2)(b.x * w.x - b.y * w.y, b.x * w.y + b.y * w.x);
        data[i] = a + b;
        data[i + span] = a - b;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = me; i < n; i += get_local_size(0)) out[first + i] = data[i];
}
