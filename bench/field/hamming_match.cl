// Each descriptor's nearest among some others, by Hamming distance over four longs.
// global: 1024
// args: u32[1024]=0 u32[8192]=rand u32[8192]=rand i32=1024
#define WORDS 4
kernel void hamming_match(global int *nearest, global const ulong *queries, global const ulong *train, int count) {
    int id = get_global_id(0), best = INT_MAX, where = -1;
    for (int j = 0; j < count; j++) {
        int d = 0;
        for (int i = 0; i < WORDS; i++) d += popcount(queries[id * WORDS + i] ^ train[j * WORDS + i]);
        if (d < best) best = d, where = j;
    }
    nearest[id] = where;
}
