// global: 1048576
// local: 128
// args: u32[2097152]=rand u32[2097152]=0 local=1024
kernel void scan(global const uint *in, global uint *out, local uint *t) {
    int me = get_local_id(0), n = 2 * get_local_size(0), first = get_group_id(0) * n, gap = 1;
    t[2 * me] = in[first + 2 * me] & 255;
    t[2 * me + 1] = in[first + 2 * me + 1] & 255;
    for (int d = n / 2; d > 0; d /= 2, gap *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < d) t[gap * (2 * me + 2) - 1] += t[gap * (2 * me + 1) - 1];
    }
    if (me == 0) t[n - 1] = 0;
    for (int d = 1; d < n; d *= 2) {
        gap /= 2;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < d) {
            int a = gap * (2 * me + 1) - 1, b = a + gap;
            uint left = t[a];
            t[a] = t[b];
            t[b] += left;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[first + 2 * me] = t[2 * me];
    out[first + 2 * me + 1] = t[2 * me + 1];
}
