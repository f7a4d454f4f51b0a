// A product of matrices of bytes, four of them along the sum at a time, scaled back to bytes.
// global: 256,256
// args: u8[131072]=rand u8[131072]=rand u8[65536]=0 i32=256 i32=128
kernel void gemm_int8(global const uchar4 *a, global const char4 *b, global char *c, int n, int quads) {
    int col = get_global_id(0), row = get_global_id(1), sum = 0;
    for (int k = 0; k < quads; k++) {
        int4 p = convert_int4(a[row * quads + k]) * convert_int4(b[k * n + col]);
        sum += p.x + p.y + p.z + p.w;
    }
    c[row * n + col] = convert_char_sat(sum >> 12);
}
