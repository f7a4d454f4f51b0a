// global: 65536
// args: u8[8388608]=rand u32[256]=rand u32[65536]=0 i32=128
kernel void crc(global const uchar *data, constant uint *table, global uint *out, int length) {
    global const uchar *p = data + get_global_id(0) * length;
    uint sum = ~0u;
    for (int i = 0; i < length; i++) sum = table[(sum ^ p[i]) & 255] ^ sum >> 8;
    out[get_global_id(0)] = ~sum;
}
