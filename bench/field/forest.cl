// A forest of decision trees, whose leaves lie at different depths.
// global: 4096
// args: f32[131072]=rand u32[32768]=rand f32[32768]=rand f32[4096]=0 i32=32 i32=32 i32=4096
kernel void forest(global const float *samples, global const uint *splits, global const float *thresholds,
                   global float *scores, int features, int trees, int n) {
    int id = get_global_id(0);
    if (id >= n) return;
    global const float *x = samples + id * features;
    float score = 0;
    for (int t = 0; t < trees; t++) {
        int root = t * 1024, node = 1;
        uint split = splits[root + node];
        while (node < 512 && split >> 28 != 0) {
            if (x[split & 31] < thresholds[root + node]) node = 2 * node;
            else node = 2 * node + 1;
            split = splits[root + node];
        }
        score += thresholds[root + node];
    }
    scores[id] = score;
}
