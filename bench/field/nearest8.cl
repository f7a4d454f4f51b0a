// The eight nearest of a list of candidates, kept in order by insertion.
// global: 2048
// args: f32[16384]=rand u32[131072]=rand i32[16384]=0 i32=64
#define K 8
kernel void nearest8(global const float4 *points, global const uint *candidates, global int *out, int count) {
    int id = get_global_id(0), which[K];
    float distance[K];
    float4 me = points[id];
    for (int k = 0; k < K; k++) distance[k] = INFINITY, which[k] = -1;
    for (int c = 0; c < count; c++) {
        int other = candidates[id * count + c] & 4095;
        float4 d = points[other] - me;
        float square = fabs(d.x) + fabs(d.y) + fabs(d.z);
        if (square >= distance[K - 1]) continue;
        int k = K - 1;
        for (; k > 0 && distance[k - 1] > square; k--) distance[k] = distance[k - 1], which[k] = which[k - 1];
        distance[k] = square, which[k] = other;
    }
    for (int k = 0; k < K; k++) out[id * K + k] = which[k];
}
