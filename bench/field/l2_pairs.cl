// The distance between the rows of two tables, four floats at a time.
// global: 4096
// args: f32[4096]=0 f32[524288]=rand f32[524288]=rand u32=128
kernel void l2_pairs(global float *out, global const float4 *a, global const float4 *b, uint dim) {
    uint row = get_global_id(0), quads = dim / 4;
    float4 sum = 0;
    for (uint i = 0; i < quads; i++) {
        float4 d = a[row * quads + i] - b[row * quads + i];
        sum = mad(d, d, sum);
    }
    out[row] = sqrt(sum.x + sum.y + sum.z + sum.w);
}
