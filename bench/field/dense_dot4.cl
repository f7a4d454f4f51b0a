// A dense layer over a batch, by vload4 and dot.
// global: 256,32
// args: f32[8192]=0 f32[131072]=rand f32[16384]=rand f32[256]=rand i32=512
kernel void dense_dot4(global float *out, global const float *weights, global const float *in, global const float *bias, int n) {
    int unit = get_global_id(0), sample = get_global_id(1);
    float sum = bias[unit];
    for (int k = 0; k + 3 < n; k += 4) sum += dot(vload4(0, weights + mad24(unit, n, k)), vload4(0, in + mad24(sample, n, k)));
    out[sample * get_global_size(0) + unit] = fmax(sum, 0.0f);
}
