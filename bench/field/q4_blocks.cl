// Rows of 4-bit blocks, each with a half for its scale, times a vector of floats.
// global: 1024
// args: f32[1024]=0 u8[1179648]=rand f32[2048]=rand i32=2048
typedef struct { ushort d; uchar qs[16]; } block;
kernel void q4_blocks(global float *y, global const block *w, global const float *x, int n) {
    int row = get_global_id(0), blocks = n / 32;
    float sum = 0;
    for (int b = 0; b < blocks; b++) {
        global const block *p = w + row * blocks + b;
        ushort bits = p->d & 0x3fff;
        float part = 0;
        for (int j = 0; j < 16; j++) {
            part += ((p->qs[j] & 15) - 8) * x[b * 32 + j];
            part += ((p->qs[j] >> 4) - 8) * x[b * 32 + j + 16];
        }
        sum += part * vload_half(0, (private half *)&bits);
    }
    y[row] = sum;
}
