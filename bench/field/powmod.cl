// Fermat's test of 32-bit numbers, each with a modulus of its own and 64-bit remainders.
// global: 8192
// args: u32[8192]=rand u32[8192]=0
kernel void powmod(global const uint *numbers, global uint *out) {
    int id = get_global_id(0);
    ulong n = numbers[id] | 0x80000001u, result = 1, base = 2;
    for (ulong e = n - 1; e > 0; e >>= 1) {
        if (e & 1) result = result * base % n;
        base = base * base % n;
    }
    out[id] = result;
}
