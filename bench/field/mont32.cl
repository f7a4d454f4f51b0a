// Powers in a 256-bit prime field: Montgomery products of eight 32-bit limbs, passed as structs.
// global: 4096
// args: u32[32768]=rand u32[32768]=0 u32=4096 u32=12
#define LIMBS 8
typedef struct { uint limb[LIMBS]; } Field;
constant Field P = {{0xd87cfd47, 0x3c208c16, 0x6871ca8d, 0x97816a91, 0x8181585d, 0xb85045b6, 0xe131a029, 0x30644e72}};
#define INVERSE 0xe4866389u
static uint mac(uint a, uint b, uint c, uint *carry) {
    ulong t = (ulong)a * b + c + *carry;
    *carry = t >> 32;
    return t;
}
static bool at_least(Field a, Field b) {
    for (char i = LIMBS - 1; i >= 0; i--) {
        if (a.limb[i] > b.limb[i]) return true;
        if (a.limb[i] < b.limb[i]) return false;
    }
    return true;
}
static Field minus(Field a, Field b) {
    bool borrow = 0;
    for (uchar i = 0; i < LIMBS; i++) {
        uint old = a.limb[i];
        a.limb[i] -= b.limb[i] + borrow;
        borrow = borrow ? old <= a.limb[i] : old < a.limb[i];
    }
    return a;
}
static Field times(Field a, Field b) {
    uint t[LIMBS + 2] = {0};
    for (uchar i = 0; i < LIMBS; i++) {
        uint carry = 0;
        for (uchar j = 0; j < LIMBS; j++) t[j] = mac(a.limb[j], b.limb[i], t[j], &carry);
        t[LIMBS] += carry;
        t[LIMBS + 1] = t[LIMBS] < carry;
        uint m = INVERSE * t[0];
        carry = 0;
        mac(m, P.limb[0], t[0], &carry);
        for (uchar j = 1; j < LIMBS; j++) t[j - 1] = mac(m, P.limb[j], t[j], &carry);
        t[LIMBS - 1] = t[LIMBS] + carry;
        t[LIMBS] = t[LIMBS + 1] + (t[LIMBS - 1] < carry);
    }
    Field r;
    for (uchar i = 0; i < LIMBS; i++) r.limb[i] = t[i];
    if (at_least(r, P)) r = minus(r, P);
    return r;
}
kernel void mont32(global const Field *in, global Field *out, uint n, uint rounds) {
    uint id = get_global_id(0);
    if (id >= n) return;
    Field x = in[id];
    x.limb[LIMBS - 1] >>= 3;
    Field y = x;
    for (uint r = 0; r < rounds; r++) y = times(y, x);
    out[id] = y;
}
