// global: 1024
// args: f32[65536]=rand f32[64]=rand f32[1024]=0 i32=64
// Dynamic time warping of many series against one, in two private rows that swap.
kernel void time_warp(global const float *series, global const float *pattern, global float *distance, int n) {
    size_t id = get_global_id(0);
    float first[129], second[129];
    float *previous = first, *current = second;
    for (int j = 0; j <= n; j++) previous[j] = j == 0 ? 0 : INFINITY;
    for (int i = 0; i < n; i++) {
        current[0] = INFINITY;
        for (int j = 1; j <= n; j++) {
            float d = series[id * n + i] - pattern[j - 1];
            current[j] = d * d + fmin(previous[j - 1], fmin(previous[j], current[j - 1]));
        }
        float *t = previous; previous = current; current = t;
    }
    distance[id] = sqrt(previous[n]);
}
