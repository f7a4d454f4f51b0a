// Each work-item turns a line of text to lower case.
// global: 16384
// args: u8[16777216]=rand u8[16777216]=0 i32=1024
kernel void lower(global const uchar *in, global uchar *out, int n) {
    int base = get_global_id(0) * n;
    for (int i = 0; i < n; i++) {
        uchar c = in[base + i];
        out[base + i] = c >= 'A' && c <= 'Z' ? c + 32 : c;
    }
}
