// Products modulo 2^255 - 19 in ten signed limbs of 26 and 25 bits.
// global: 4096
// args: i32[81920]=rand i32[40960]=0 i32=16
typedef int fe[10];
static void fe_mul(fe h, const fe f, const fe g) {
    long t[10] = {0};
#pragma unroll
    for (int i = 0; i < 10; i++)
#pragma unroll
        for (int j = 0; j < 10; j++) {
            int a = i & j & 1 ? 2 * f[i] : f[i], b = i + j >= 10 ? 19 * g[j] : g[j];
            t[(i + j) % 10] += a * (long)b;
        }
#pragma unroll
    for (int k = 0; k < 11; k++) {
        int i = k % 10, bits = 26 - (i & 1);
        long carry = (t[i] + (1L << (bits - 1))) >> bits;
        t[(i + 1) % 10] += i == 9 ? carry * 19 : carry;
        t[i] -= carry << bits;
    }
    for (int i = 0; i < 10; i++) h[i] = (int)t[i];
}
kernel void fe25519(global const int *in, global int *out, int rounds) {
    size_t id = get_global_id(0), n = get_global_size(0);
    fe x, y;
    for (int i = 0; i < 10; i++) x[i] = in[i * n + id] >> 7, y[i] = in[(10 + i) * n + id] >> 7;
    for (int r = 0; r < rounds; r++) fe_mul(x, x, y);
    for (int i = 0; i < 10; i++) out[i * n + id] = x[i];
}
