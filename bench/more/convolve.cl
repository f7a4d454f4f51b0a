// global: 1024,1024
// local: 8,8
// args: f32[4194304]=rand f32[49]=rand f32[4194304]=0 i32=1024 i32=1024 i32=3
kernel void convolve(global const float4 *in, constant float *weights, global float4 *out, int w, int h, int r) {
    int x = get_group_id(0) * get_local_size(0) + get_local_id(0), y = get_group_id(1) * get_local_size(1) + get_local_id(1);
    float4 sum = 0;
    for (int dy = -r; dy <= r; dy++)
        for (int dx = -r; dx <= r; dx++)
            if (x + dx >= 0 && x + dx < w && y + dy >= 0 && y + dy < h)
                sum += in[(y + dy) * w + x + dx] * weights[(dy + r) * (2 * r + 1) + dx + r];
    out[y * w + x] = sum;
}
