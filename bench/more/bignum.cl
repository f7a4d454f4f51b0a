// Schoolbook multiplication of long integers, in place in the output.
// global: 65536
// args: u32[1048576]=rand u32[1048576]=rand u32[2097152]=0 i32=16
kernel void bignum(global const uint *a, global const uint *b, global uint *out, int n) {
    int id = get_global_id(0);
    a += id * n, b += id * n, out += id * 2 * n;
    for (int i = 0; i < n; i++) out[i] = 0;
    for (int i = 0; i < n; i++) {
        ulong carry = 0;
        for (int j = 0; j < n; j++) {
            carry += (ulong)a[i] * b[j] + out[i + j];
            out[i + j] = carry, carry >>= 32;
        }
        out[i + n] = carry;
    }
}
