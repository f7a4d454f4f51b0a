// global: 2048,2048
// args: u8[4194304]=rand u8[4194304]=0 i32=2048 i32=2048
kernel void median(global const uchar *in, global uchar *out, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    uchar v[9];
    for (int i = 0; i < 9; i++) v[i] = in[clamp(y + i / 3 - 1, 0, h - 1) * w + clamp(x + i % 3 - 1, 0, w - 1)];
    for (int i = 0; i < 5; i++)
        for (int j = i + 1; j < 9; j++) {
            uchar low = min(v[i], v[j]);
            v[j] = max(v[i], v[j]);
            v[i] = low;
        }
    out[y * w + x] = v[4];
}
