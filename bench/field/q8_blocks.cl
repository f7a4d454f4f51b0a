// Rows of bytes times a vector of bytes, with a scale for each group of each.
// global: 1024
// args: f32[1024]=0 u8[2097152]=rand f32[32768]=rand u8[2048]=rand f32[32]=rand i32=2048 i32=64
kernel void q8_blocks(global float *y, global const char *w, global const float *ws, global const char *x, global const float *xs, int n, int group) {
    int row = get_global_id(0), at = row * n;
    float sum = 0;
    for (int j = 0; j <= n - group; j += group) {
        int dot = 0;
        for (int k = 0; k < group; k++) dot += x[j + k] * w[at + j + k];
        sum += dot * ws[(at + j) / group] * xs[j / group];
    }
    y[row] = sum;
}
