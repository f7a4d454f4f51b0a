// An RMS norm with a group for each row, four floats at a time.
// global: 16384
// local: 64
// args: f32[524288]=0 f32[524288]=rand f32[2048]=rand i32=2048
kernel void rms_group(global float4 *out, global const float4 *in, global const float4 *gain, int n) {
    local float part[64];
    in += get_group_id(0) * (n / 4), out += get_group_id(0) * (n / 4);
    float4 squares = 0;
    for (int i = get_local_id(0); i < n / 4; i += get_local_size(0)) squares += in[i] * in[i];
    part[get_local_id(0)] = squares.x + squares.y + squares.z + squares.w;
    for (uint step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) < step) part[get_local_id(0)] += part[get_local_id(0) + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float scale = rsqrt(part[0] / n + 1e-6f);
    for (int i = get_local_id(0); i < n / 4; i += get_local_size(0)) out[i] = in[i] * scale * gain[i];
}
