// A vertical blur of float4 pixels, with the edge repeated.
// global: 512,256
// args: f32[524288]=rand f32[524288]=0 f32[80]=rand i32=512 i32=256 i32=6
kernel void blur_rgba(global const float4 *in, global float4 *out, constant float *weights, int width, int height, int radius) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float4 sum = 0.0f;
    for (int d = -radius; d <= radius; d++) sum += weights[d + radius] * in[clamp(y + d, 0, height - 1) * width + x];
    sum.w = in[y * width + x].w;
    out[y * width + x] = sum;
}
