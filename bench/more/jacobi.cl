// global: 2048,1024
// args: f32[2097152]=rand f32[2097152]=0 i32=2048 i32=1024
kernel void jacobi(global const float *in, global float *out, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1), i = y * w + x;
    if (x == 0 || y == 0 || x == w - 1 || y == h - 1) {
        out[i] = in[i];
        return;
    }
    out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - w] + in[i + w]);
}
