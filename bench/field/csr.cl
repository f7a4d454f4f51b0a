// A step of PageRank over rows of which most are short and a few are long.
// global: 32768
// args: u32[32768]=rand u32[524800]=rand f32[32768]=rand f32[32768]=0 i32=32768
kernel void csr(global const uint *degrees, global const uint *sources, global const float *rank, global float *next, int n) {
    int v = get_global_id(0);
    if (v < n) {
        int start = v * 16, end = start + 512 / (1 + degrees[v] % 256);
        float sum = 0;
        for (int e = start; e < end; e++) sum += rank[sources[e] & (n - 1)];
        next[v] = 0.15f / n + 0.85f * sum;
    }
}
