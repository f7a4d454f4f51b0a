// Turns a picture of float4 pixels, with bilinear lookups and pitches in bytes.
// global: 512,384
// args: f32[786432]=rand i32=8192 f32[786432]=0 i32=8192 i32=512 i32=384 f32=0.96 f32=0.28
#define PIXEL(x, y) (*(global const float4 *)((global const uchar *)src + mad24(y, src_step, (x) * 16)))
kernel void warp4(global const float *src, int src_step, global float *dst, int dst_step, int cols, int rows, float c, float s) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= cols || y >= rows) return;
    float u = c * x - s * y + 60, v = s * x + c * y - 60;
    int x0 = clamp((int)floor(u), 0, cols - 2), y0 = clamp((int)floor(v), 0, rows - 2);
    float a = clamp(u - x0, 0.0f, 1.0f), b = clamp(v - y0, 0.0f, 1.0f);
    float4 top = mix(PIXEL(x0, y0), PIXEL(x0 + 1, y0), a), bottom = mix(PIXEL(x0, y0 + 1), PIXEL(x0 + 1, y0 + 1), a);
    *(global float4 *)((global uchar *)dst + mad24(y, dst_step, x * 16)) = mix(top, bottom, b);
}
