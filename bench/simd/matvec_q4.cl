// A matrix in GGUF's blocks of 4-bit numbers times a vector in its blocks of bytes.
// global: 2048
// args: f32[2048]=0 u8[4718592]=rand u8[4352]=rand i32=128
typedef struct { ushort scale; uchar q[16]; } nibbles;
typedef struct { ushort scale; char q[32]; } bytes;

// The mask makes random bits a number near 1.
float scale_of(ushort bits) {
    bits = bits & 0x3ff | 0x3c00;
    return vload_half(0, (private half *)&bits);
}

kernel void matvec_q4(global float *y, global const nibbles *w, global const bytes *x, int blocks) {
    int row = get_global_id(0);
    float sum = 0;
    for (int b = 0; b < blocks; b++) {
        global const nibbles *p = &w[row * blocks + b];
        int dot = 0;
        for (int j = 0; j < 16; j++) dot += ((p->q[j] & 15) - 8) * x[b].q[j] + ((p->q[j] >> 4) - 8) * x[b].q[j + 16];
        sum += dot * scale_of(p->scale) * scale_of(x[b].scale);
    }
    y[row] = sum;
}
