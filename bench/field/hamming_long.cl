// The Hamming distance from a query to each code of 4,096 bits, in longs.
// global: 8192
// args: u32[8192]=0 u32[1048576]=rand u32[128]=rand u32=64
kernel void hamming_long(global int *distance, global const ulong *codes, global const ulong *query, uint words) {
    size_t id = get_global_id(0);
    int d = 0;
    for (uint i = 0; i < words; i++) d += popcount(codes[id * words + i] ^ query[i]);
    distance[id] = d;
}
