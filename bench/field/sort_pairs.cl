// global: 32768
// local: 256
// args: u32[65536]=rand u32[65536]=iota u32[65536]=0 u32[65536]=0
// A bitonic sort of 512 keys with their values in local memory, a pair to an item.
void order(local uint *keyA, local uint *valueA, local uint *keyB, local uint *valueB, uint up) {
    if ((*keyA > *keyB) == up) {
        uint t = *keyA; *keyA = *keyB; *keyB = t;
        t = *valueA; *valueA = *valueB; *valueB = t;
    }
}
kernel void sort_pairs(global const uint *keysIn, global const uint *valuesIn, global uint *keysOut, global uint *valuesOut) {
    local uint keys[512], values[512];
    uint me = get_local_id(0), at = get_group_id(0) * 512 + me;
    keys[me] = keysIn[at]; keys[me + 256] = keysIn[at + 256];
    values[me] = valuesIn[at]; values[me + 256] = valuesIn[at + 256];
    for (uint size = 2; size <= 512; size <<= 1) {
        uint up = (me & (size / 2)) == 0;
        for (uint stride = size / 2; stride > 0; stride >>= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint i = 2 * me - (me & (stride - 1));
            order(&keys[i], &values[i], &keys[i + stride], &values[i + stride], up);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    keysOut[at] = keys[me]; keysOut[at + 256] = keys[me + 256];
    valuesOut[at] = values[me]; valuesOut[at + 256] = values[me + 256];
}
