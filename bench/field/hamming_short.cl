// The Hamming distance from a query to each 256-bit descriptor.
// global: 131072
// args: u32[131072]=0 u32[1048576]=rand u32[8]=rand i32=8
kernel void hamming_short(global uint *distance, global const uint *codes, global const uint *query, int words) {
    int id = get_global_id(0);
    uint d = 0;
    for (int i = 0; i < words; i++) d += popcount(codes[id * words + i] ^ query[i]);
    distance[id] = d;
}
