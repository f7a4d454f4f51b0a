// Keccak's permutation, with stand-ins for its round constants.
// global: 16384
// args: u32[32768]=rand u32[32768]=0
constant int rot[24] = {1,3,6,10,15,21,28,36,45,55,2,14,27,41,56,8,25,43,62,18,39,61,20,44};
constant int pi[24] = {10,7,11,17,18,3,5,16,8,21,24,4,15,23,19,13,12,2,20,14,22,9,6,1};
kernel void keccak(global const uint2 *in, global uint2 *out) {
    ulong s[25] = {as_ulong(in[get_global_id(0)])}, c[5];
    for (int r = 0; r < 24; r++) {
        for (int i = 0; i < 5; i++) c[i] = s[i] ^ s[i + 5] ^ s[i + 10] ^ s[i + 15] ^ s[i + 20];
        for (int i = 0; i < 5; i++) {
            ulong t = c[(i + 4) % 5] ^ rotate(c[(i + 1) % 5], 1ul);
            for (int j = 0; j < 25; j += 5) s[j + i] ^= t;
        }
        ulong t = s[1];
        for (int i = 0; i < 24; i++) { ulong u = s[pi[i]]; s[pi[i]] = rotate(t, (ulong)rot[i]); t = u; }
        for (int j = 0; j < 25; j += 5) {
            for (int i = 0; i < 5; i++) c[i] = s[j + i];
            for (int i = 0; i < 5; i++) s[j + i] ^= ~c[(i + 1) % 5] & c[(i + 2) % 5];
        }
        s[0] ^= r * 0x8000000080008081;
    }
    out[get_global_id(0)] = as_uint2(s[0]);
}
