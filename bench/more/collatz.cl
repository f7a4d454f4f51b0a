// global: 131072
// args: u32[131072]=0
kernel void collatz(global uint *out) {
    ulong n = get_global_id(0) + 1;
    uint steps = 0;
    for (; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
    out[get_global_id(0)] = steps;
}
