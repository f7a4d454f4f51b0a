// global: 262144
// local: 128
// args: f32[524288]=rand f32[524288]=0
// The four lifting steps of a 9/7 wavelet on rows of 256, with mirrored ends.
kernel void wavelet(global const float *in, global float *out) {
    local float row[256];
    int me = get_local_id(0), first = get_group_id(0) * 256;
    int odd = 2 * me + 1, even = 2 * me, after = odd == 255 ? 254 : odd + 1, before = abs(even - 1);
    row[me] = in[first + me];
    row[me + 128] = in[first + me + 128];
    const float steps[4] = {-1.586134f, -0.05298012f, 0.8829111f, 0.4435069f};
    for (int s = 0; s < 4; s += 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        row[odd] += steps[s] * (row[even] + row[after]);
        barrier(CLK_LOCAL_MEM_FENCE);
        row[even] += steps[s + 1] * (row[before] + row[odd]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[first + me] = row[even] * 1.149604f;
    out[first + me + 128] = row[odd] / 1.149604f;
}
