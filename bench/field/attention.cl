// The scores of one token's heads against a cache of keys in halves.
// global: 1024,16
// args: f32[16384]=0 f32[1024]=rand f32[524288]=rand i32=64 i32=1024 i32=1000 f32=0.125
kernel void attention(global float *scores, global const float *q, global const half *keys, int head_size, int kv_dim, int tokens, float scale) {
    int t = get_global_id(0), h = get_global_id(1);
    if (t >= tokens) return;
    global const half *k = keys + t * kv_dim + h * head_size;
    q += h * head_size;
    float s = 0;
    for (int i = 0; i < head_size; i++) s += q[i] * fmin(fabs(vload_half(i, k)), 4.0f);
    scores[h * get_global_size(0) + t] = s * scale;
}
