// Scales, adds and clips two arrays, a float16 for each item.
// global: 32768
// args: f32[524288]=rand f32[524288]=rand f32[524288]=0 f32=1.25 f32=-0.75 u32=32760
kernel void axpby16(global const float16 *x, global const float16 *y, global float16 *z, float a, float b, uint n) {
    size_t i = get_global_id(0);
    if (i < n) {
        float16 v = a * x[i] + b * y[i];
        z[i] = select(v, 0.01f * v, v < 0.0f);
    }
}
