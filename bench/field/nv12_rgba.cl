// Video to RGBA in fixed point, a square of four pixels to an item.
// global: 640,360
// args: u8[1382400]=rand u8[3686400]=0 i32=1280 i32=720
inline uchar4 colour(int y, int u, int v) {
    y = max(y - 16, 0) * 298 + 128;
    return (uchar4)(convert_uchar_sat((y + 409 * v) >> 8), convert_uchar_sat((y - 100 * u - 208 * v) >> 8), convert_uchar_sat((y + 516 * u) >> 8), 255);
}

kernel void nv12_rgba(global const uchar *src, global uchar4 *dst, int w, int h) {
    int x = get_global_id(0) * 2, y = get_global_id(1) * 2;
    if (x >= w || y >= h) return;
    global const uchar *luma = src + mad24(y, w, x), *chroma = src + mad24(h + y / 2, w, x);
    int u = chroma[0] - 128, v = chroma[1] - 128;
    dst += mad24(y, w, x);
    dst[0] = colour(luma[0], u, v);
    dst[1] = colour(luma[1], u, v);
    dst[w] = colour(luma[w], u, v);
    dst[w + 1] = colour(luma[w + 1], u, v);
}
