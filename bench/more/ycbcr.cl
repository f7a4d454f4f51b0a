// global: 4194304
// args: u8[12582912]=rand u8[12582912]=0 u32=4194304
kernel void ycbcr(global const uchar *rgb, global uchar *out, uint n) {
    uint i = get_global_id(0);
    if (i >= n) return;
    int r = rgb[3 * i], g = rgb[3 * i + 1], b = rgb[3 * i + 2];
    out[3 * i] = (77 * r + 150 * g + 29 * b) >> 8;
    out[3 * i + 1] = 128 + ((128 * b - 43 * r - 85 * g) >> 8);
    out[3 * i + 2] = 128 + ((128 * r - 107 * g - 21 * b) >> 8);
}
