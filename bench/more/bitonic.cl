// global: 524288
// local: 256
// args: u32[524288]=rand u32[524288]=0
kernel void bitonic(global const uint *in, global uint *out) {
    local uint keys[256];
    uint me = get_local_id(0);
    keys[me] = in[get_global_id(0)];
    for (uint size = 2; size <= 256; size *= 2)
        for (uint gap = size / 2; gap > 0; gap /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint other = me ^ gap;
            if (other > me) {
                uint a = keys[me], b = keys[other];
                if ((a > b) == ((me & size) == 0)) {
                    keys[me] = b;
                    keys[other] = a;
                }
            }
        }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = keys[me];
}
