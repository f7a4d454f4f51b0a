// One query's attention for each item: scores against all keys, and the weighted values in a private row.
// global: 256
// args: f32[16384]=0 f32[16384]=rand f32[16384]=rand f32[16384]=rand i32=256
#define D 64
kernel void head_attention(global float *out, global const float *q, global const float *k, global const float *v, int tokens) {
    int id = get_global_id(0);
    float acc[D], total = 0;
    for (int d = 0; d < D; d++) acc[d] = 0;
    for (int t = 0; t <= id && t < tokens; t++) {
        float score = 0;
        for (int d = 0; d < D; d++) score += q[id * D + d] * k[t * D + d];
        float weight = exp(score * 0.125f);
        total += weight;
        for (int d = 0; d < D; d++) acc[d] += weight * v[t * D + d];
    }
    for (int d = 0; d < D; d++) out[id * D + d] = acc[d] / total;
}
