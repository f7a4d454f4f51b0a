// A layer norm that walks each row three times with pointers.
// global: 512
// args: f32[393216]=0 f32[393216]=rand f32[768]=rand f32[768]=rand i32=768
kernel void layernorm(global float *out, global const float *in, global const float *gain, global const float *bias, int n) {
    global const float *row = in + get_global_id(0) * n, *end = row + n;
    float mean = 0, spread = 0;
    for (global const float *p = row; p < end; p++) mean += *p;
    mean /= n;
    for (global const float *p = row; p != end; p++) spread += (*p - mean) * (*p - mean);
    float scale = rsqrt(spread / n + 1e-5f);
    out += get_global_id(0) * n;
    for (int left = n; left > 0; left--) *out++ = (*row++ - mean) * scale * *gain++ + *bias++;
}
