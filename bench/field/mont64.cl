// Butterflies in a 256-bit prime field: four 64-bit limbs, with mul_hi and carries by comparison.
// global: 16384
// args: u32[262144]=rand u32[8192]=rand u32[262144]=0 u32=16384
typedef struct { ulong v[4]; } Fr;
constant ulong MOD[4] = {0xffffffff00000001UL, 0x53bda402fffe5bfeUL, 0x3339d80809a1d805UL, 0x73eda753299d7d48UL};
inline ulong mac(ulong a, ulong b, ulong c, ulong *d) {
    ulong lo = a * b + c;
    ulong hi = mad_hi(a, b, (ulong)(lo < c));
    a = lo;
    lo += *d;
    *d = hi + (lo < a);
    return lo;
}
inline ulong adc(ulong a, ulong b, ulong *carry) {
    ulong s = a + b, c = s < a;
    s += *carry;
    *carry = c | (s < *carry);
    return s;
}
inline ulong sbb(ulong a, ulong b, ulong *borrow) {
    ulong d = a - b, c = a < b, e = d - *borrow;
    *borrow = c + (d < *borrow);
    return e;
}
inline Fr reduced(Fr a) {
    Fr d;
    ulong borrow = 0;
    for (int i = 0; i < 4; i++) d.v[i] = sbb(a.v[i], MOD[i], &borrow);
    return borrow ? a : d;
}
inline Fr product(Fr a, Fr b) {
    ulong t[6] = {0, 0, 0, 0, 0, 0};
    for (int i = 0; i < 4; i++) {
        ulong carry = 0;
        for (int j = 0; j < 4; j++) t[j] = mac(a.v[j], b.v[i], t[j], &carry);
        t[4] += carry;
        t[5] = t[4] < carry;
        ulong m = t[0] * 0xfffffffeffffffffUL;
        carry = 0;
        mac(m, MOD[0], t[0], &carry);
        for (int j = 1; j < 4; j++) t[j - 1] = mac(m, MOD[j], t[j], &carry);
        t[3] = t[4] + carry;
        t[4] = t[5] + (t[3] < carry);
    }
    Fr r = {{t[0], t[1], t[2], t[3]}};
    return reduced(r);
}
kernel void mont64(global const Fr *in, global const Fr *roots, global Fr *out, uint half_n) {
    uint i = get_global_id(0);
    Fr a = in[i], b = product(product(in[i + half_n], roots[i & 1023]), roots[i >> 10]), sum, difference;
    ulong carry = 0, borrow = 0;
    for (int k = 0; k < 4; k++) sum.v[k] = adc(a.v[k], b.v[k], &carry);
    for (int k = 0; k < 4; k++) difference.v[k] = sbb(a.v[k], b.v[k], &borrow);
    if (borrow) {
        carry = 0;
        for (int k = 0; k < 4; k++) difference.v[k] = adc(difference.v[k], MOD[k], &carry);
    }
    out[2 * i] = reduced(sum);
    out[2 * i + 1] = difference;
}
