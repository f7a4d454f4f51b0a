// A 1 by 1 convolution with channels in fours, as phones' inference engines have it: four pixels to an item.
// global: 196,16
// args: f32[50176]=rand f32[4096]=rand f32[64]=rand f32[50176]=0 i32=784 i32=16
#define ADD(sum, v) sum = mad((float4)v.x, w0, sum); sum = mad((float4)v.y, w1, sum); sum = mad((float4)v.z, w2, sum); sum = mad((float4)v.w, w3, sum)
kernel void conv_c4(global const float *in, global const float *weights, global const float *bias, global float *out, int pixels, int blocks) {
    int x = get_global_id(0) * 4, o = get_global_id(1);
    if (x >= pixels) return;
    float4 s0 = vload4(o, bias), s1 = s0, s2 = s0, s3 = s0;
    for (int c = 0; c < blocks; c++) {
        int at = c * pixels + x, w = (o * blocks + c) * 4;
        float4 a = vload4(at, in), b = vload4(at + 1, in), d = vload4(at + 2, in), e = vload4(at + 3, in);
        float4 w0 = vload4(w, weights), w1 = vload4(w + 1, weights), w2 = vload4(w + 2, weights), w3 = vload4(w + 3, weights);
        ADD(s0, a);
        ADD(s1, b);
        ADD(s2, d);
        ADD(s3, e);
    }
    vstore16(fmax((float16)(s0, s1, s2, s3), 0.0f), 0, out + 4 * (o * pixels + x));
}
