// A 3x3 Gaussian of bytes, with the edges repeated, written the obvious way.
// global: 1920,1080
// args: u8[2073600]=rand u8[2073600]=0 i32=1920 i32=1080
kernel void filter(global const uchar *in, global uchar *out, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1), sum = 8;
    for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++)
            sum += (2 - abs(i)) * (2 - abs(j)) * in[clamp(y + j, 0, h - 1) * w + clamp(x + i, 0, w - 1)];
    out[y * w + x] = sum >> 4;
}
