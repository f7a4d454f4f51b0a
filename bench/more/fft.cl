// global: 1048576
// args: f32[4194304]=rand f32[4194304]=0 i32=256
kernel void fft(global const float2 *in, global float2 *out, int span) {
    int i = get_global_id(0), k = i & (span - 1), j = 2 * i - k;
    float c, s = sincos(-M_PI_F * k / span, &c);
    float2 a = in[i], b = in[i + get_global_size(0)];
    b = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
    out[j] = a + b;
    out[j + span] = a - b;
}
