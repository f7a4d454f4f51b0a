// global: 512,512
// local: 8,8
// args: f32[262144]=rand f32[262144]=0 f32[64]=rand u32=512
// An 8 by 8 cosine transform as two products of matrices, an item to a pixel.
kernel void dct8(global const float *in, global float *out, global const float *basis, uint width) {
    local float half_done[64];
    uint i = get_local_id(0), j = get_local_id(1), x0 = get_group_id(0) * 8, y0 = get_group_id(1) * 8;
    float sum = 0;
    for (uint k = 0; k < 8; k++) sum += basis[i * 8 + k] * in[(y0 + k) * width + x0 + j];
    half_done[j * 8 + i] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0;
    for (uint k = 0; k < 8; k++) sum += half_done[k * 8 + j] * basis[k * 8 + i];
    out[get_global_id(1) * width + get_global_id(0)] = sum;
}
