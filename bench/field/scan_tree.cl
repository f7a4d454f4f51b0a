// global: 131072
// local: 256
// args: f32[262144]=rand f32[262144]=0 local=2304 u32=512
// A prefix sum by a sweep up a tree and one down it, padded against conflicts of banks.
#define PAD(i) ((i) + ((i) >> 4))
kernel void scan_tree(global const float *in, global float *out, local float *tree, uint n) {
    int me = get_local_id(0), first = get_group_id(0) * n, offset = 1;
    tree[PAD(2 * me)] = in[first + 2 * me];
    tree[PAD(2 * me + 1)] = in[first + 2 * me + 1];
    for (int d = n >> 1; d > 0; d >>= 1, offset *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < d) tree[PAD(offset * (2 * me + 2) - 1)] += tree[PAD(offset * (2 * me + 1) - 1)];
    }
    if (me == 0) tree[PAD(n - 1)] = 0;
    for (int d = 1; d < n; d *= 2) {
        offset >>= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < d) {
            int a = PAD(offset * (2 * me + 1) - 1), b = PAD(offset * (2 * me + 2) - 1);
            float t = tree[a];
            tree[a] = tree[b];
            tree[b] += t;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[first + 2 * me] = tree[PAD(2 * me)];
    out[first + 2 * me + 1] = tree[PAD(2 * me + 1)];
}
