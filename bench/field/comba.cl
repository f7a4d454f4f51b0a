// Squarings modulo 2^256 - 2^32 - 977, column by column, with a three-word total.
// global: 4096
// args: u32[32768]=rand u32[32768]=0 i32=16
typedef uint u32;
typedef ulong u64;
void mul_mod(u32 *r, const u32 *a, const u32 *b) {
    u32 t[16] = {0}, t0 = 0, t1 = 0, c = 0;
    for (u32 i = 0; i < 15; i++) {
        for (u32 j = i < 8 ? 0 : i - 7; j <= min(i, 7u); j++) {
            u64 p = (u64)a[j] * b[i - j], d = ((u64)t1 << 32) | t0;
            d += p;
            t0 = (u32)d;
            t1 = d >> 32;
            c += d < p;
        }
        t[i] = t0;
        t0 = t1;
        t1 = c;
        c = 0;
    }
    t[15] = t0;
    u64 carry = 0;
    for (u32 i = 0; i < 8; i++) {
        carry += (u64)t[i] + (u64)t[8 + i] * 977 + (i ? t[7 + i] : 0);
        r[i] = (u32)carry;
        carry >>= 32;
    }
    u64 top = carry + t[15];
    carry = 0;
    for (u32 i = 0; i < 8; i++) {
        carry += r[i] + (i == 0 ? top * 977 : i == 1 ? top : 0);
        r[i] = (u32)carry;
        carry >>= 32;
    }
}
kernel void comba(global const u32 *in, global u32 *out, int rounds) {
    const u64 gid = get_global_id(0);
    u32 x[8], y[8];
    for (int i = 0; i < 8; i++) x[i] = y[i] = in[gid * 8 + i];
    for (int r = 0; r < rounds; r++) mul_mod(x, x, y);
    for (int i = 0; i < 8; i++) out[gid * 8 + i] = x[i];
}
