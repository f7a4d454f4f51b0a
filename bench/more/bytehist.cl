// A histogram with one global atomic for each byte.
// global: 4194304
// args: u8[4194304]=rand u32[256]=0
kernel void bytehist(global const uchar *in, global uint *bins) {
    atomic_inc(&bins[in[get_global_id(0)]]);
}
