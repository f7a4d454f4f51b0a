// global: 131072
// args: f32[1048576]=rand f32[512]=rand i32[131072]=0 i32=64 i32=8
kernel void kmeans(global const float *points, global const float *centres, global int *out, int k, int dims) {
    int i = get_global_id(0), best = 0;
    float least = INFINITY;
    for (int c = 0; c < k; c++) {
        float sum = 0;
        for (int d = 0; d < dims; d++) {
            float gap = points[i * dims + d] - centres[c * dims + d];
            sum += gap * gap;
        }
        if (sum < least) { least = sum; best = c; }
    }
    out[i] = best;
}
