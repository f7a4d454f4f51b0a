// A product of bytes for each row, with a small group for each.
// global: 32,1024
// local: 32,1
// args: i32[1024]=0 u8[2097152]=rand u8[2048]=rand u32=2048
kernel void i8_group(global int *y, global const char *w, global const char *x, uint n) {
    local int part[32];
    uint l = get_local_id(0), row = get_global_id(1);
    int s = 0;
    for (uint k = l; k < n / 4; k += 32) {
        int4 p = convert_int4(vload4(k, w + row * n)) * convert_int4(vload4(k, x));
        s += p.x + p.y + p.z + p.w;
    }
    part[l] = s;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint step = 16; step > 0; step >>= 1) {
        if (l < step) part[l] += part[l + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (l == 0) y[row] = part[0];
}
