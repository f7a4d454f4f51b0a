// The strength of edges, one byte to an item, with a test for the border.
// global: 1920,1080
// args: u8[2073600]=rand u8[2073600]=0 i32=1920 i32=1080
kernel void sobel_bytes(global const uchar *in, global uchar *out, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1), c = y * w + x;
    if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
    int gx = in[c - w + 1] + 2 * in[c + 1] + in[c + w + 1] - in[c - w - 1] - 2 * in[c - 1] - in[c + w - 1];
    int gy = in[c + w - 1] + 2 * in[c + w] + in[c + w + 1] - in[c - w - 1] - 2 * in[c - w] - in[c - w + 1];
    out[c] = convert_uchar_sat((abs(gx) + abs(gy)) / 2);
}
