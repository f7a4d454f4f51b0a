// Each item decodes a stream of codes of different lengths, by a table.
// global: 4096
// args: u8[528384]=rand u32[1024]=rand u8[524288]=0 i32=128
kernel void huffman(global const uchar *in, global const uint *table, global uchar *out, int symbols) {
    int id = get_global_id(0), have = 0;
    global const uchar *p = in + id * symbols;
    global uchar *q = out + id * symbols;
    uint bits = 0;
    for (int i = 0; i < symbols; i++) {
        while (have < 10) {
            bits |= (uint)*p++ << have;
            have += 8;
        }
        uint entry = table[bits & 1023];
        int length = 1 + (entry >> 8 & 7);
        bits >>= length;
        have -= length;
        *q++ = entry;
    }
}
