// Softmax in three passes over each row.
// global: 512
// args: f32[512000]=0 f32[512000]=rand i32=1000
kernel void softmax_row(global float *out, global const float *in, int n) {
    int at = get_global_id(0) * n;
    float top = -INFINITY, sum = 0;
    for (int i = 0; i < n; i++) top = fmax(top, in[at + i]);
    for (int i = 0; i < n; i++) {
        float e = exp(in[at + i] - top);
        out[at + i] = e;
        sum += e;
    }
    for (int i = 0; i < n; i++) out[at + i] /= sum;
}
