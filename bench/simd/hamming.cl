// The Hamming distance from a query to each code of 256 bits.
// global: 131072
// args: i32[131072]=0 u32[1048576]=rand u32[8]=rand
kernel void hamming(global int *distance, global const ulong *codes, global const ulong *query) {
    int id = get_global_id(0), d = 0;
    for (int k = 0; k < 4; k++) d += popcount(codes[4 * id + k] ^ query[k]);
    distance[id] = d;
}
