// A 4-bit matrix times floats, with a group for each row and two weights for each item at a time.
// global: 16384
// local: 32
// args: f32[512]=0 u8[1179648]=rand f32[4096]=rand i32=4096 local=128
typedef struct { ushort d; uchar qs[16]; } block;
kernel void q4_group(global float *y, global const block *w, global const float *x, int n, local float *part) {
    int size = get_local_size(0), row = get_group_id(0), l = get_local_id(0);
    part[l] = 0;
    for (int i = 0; i < n / size; i += 2) {
        int col = i * size + 2 * l, b = (row * n + col) / 32, j = col % 32 / 2, first = col - col % 32;
        ushort bits = w[b].d & 0x3fff;
        float d = vload_half(0, (private half *)&bits);
        uchar q = w[b].qs[j];
        part[l] += ((q & 15) - 8) * d * x[first + j];
        part[l] += ((q >> 4) - 8) * d * x[first + j + 16];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = size / 2; s > 0; s >>= 1) {
        if (l < s) part[l] += part[l + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (l == 0) y[row] = part[0];
}
