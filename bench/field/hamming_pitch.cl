// Codes of 1,280 bits that are within a radius of the query.
// global: 16384
// args: u32[16384]=0 u32[655360]=rand u32[40]=rand i32=40 i32=640
kernel void hamming_pitch(global int *found, global const uint *codes, constant uint *query, int words, int radius) {
    global const uint *code = codes + get_global_id(0) * words;
    int d = 0, i = 0;
    while (i < words) {
        d += popcount(*code++ ^ query[i]);
        i++;
    }
    found[get_global_id(0)] = d <= radius ? d : 0;
}
