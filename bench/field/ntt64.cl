// Two stages of a number-theoretic transform modulo 2^64 - 2^32 + 1.
// global: 65536
// args: u32[524288]=rand u32[262144]=rand u32[524288]=0 u32=8
#define MOD 0xffffffff00000001UL
ulong add_mod(ulong a, ulong b) { ulong s = a + b; return s < a || s >= MOD ? s - MOD : s; }
ulong sub_mod(ulong a, ulong b) { return a - b + (a < b ? MOD : 0); }
ulong mul_mod(ulong a, ulong b) {
    ulong lo = a * b, hi = mul_hi(a, b), t = lo - (hi >> 32);
    if (lo < hi >> 32) t -= 0xffffffffUL;
    return add_mod(t, (hi & 0xffffffffUL) * 0xffffffffUL);
}
kernel void ntt64(global const ulong *in, global const ulong *roots, global ulong *out, uint log_m) {
    const size_t id = get_global_id(0), m = (size_t)1 << log_m, j = id & (m - 1), k = 4 * (id - j) + j;
    ulong w = roots[m + j], u0 = in[k], u1 = mul_mod(in[k + m], w), u2 = in[k + 2 * m], u3 = mul_mod(in[k + 3 * m], w);
    ulong v0 = add_mod(u0, u1), v1 = sub_mod(u0, u1);
    ulong v2 = mul_mod(add_mod(u2, u3), roots[2 * m + j]), v3 = mul_mod(sub_mod(u2, u3), roots[3 * m + j]);
    out[k] = add_mod(v0, v2), out[k + m] = add_mod(v1, v3);
    out[k + 2 * m] = sub_mod(v0, v2), out[k + 3 * m] = sub_mod(v1, v3);
}
