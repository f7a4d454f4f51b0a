// global: 2048
// args: f32[4194304]=rand f32[2048]=rand f32[2048]=0 i32=2048
kernel void matvec(global const float *m, global const float *v, global float *out, int n) {
    int row = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < n; k++) sum += m[row * n + k] * v[k];
    out[row] = sum;
}
