// Rows of 4-bit weights times a vector of bytes, both in blocks of 32 with a half for a scale.
// global: 2048
// args: u8[2359296]=rand u8[2176]=rand f32[2048]=0 i32=64
typedef struct { ushort d; uchar qs[16]; } block4;
typedef struct { ushort d; char qs[32]; } block8;

kernel void q4_q8(global const block4 *w, global const block8 *x, global float *y, int blocks) {
    global const block4 *row = w + get_global_id(0) * blocks;
    float total = 0;
    for (int b = 0; b < blocks; b++) {
        int sum = 0;
        for (int j = 0; j < 16; j++) sum += ((row[b].qs[j] & 15) - 8) * x[b].qs[j] + ((row[b].qs[j] >> 4) - 8) * x[b].qs[j + 16];
        ushort scales[2] = {row[b].d & 0x33ff, x[b].d & 0x33ff};
        total += sum * vload_half(0, (half *)scales) * vload_half(1, (half *)scales);
    }
    y[get_global_id(0)] = total;
}
