// A matrix times a vector: a group to a row, float4 steps, and a sum through local memory.
// global: 8192
// local: 32
// args: f32[262144]=rand f32[1024]=rand f32[256]=0 i32=1024
kernel void gemv_group4(global const float4 *m, global const float4 *x, global float *y, int cols) {
    local float4 part[32];
    int lid = get_local_id(0), row = get_group_id(0);
    float4 sum = 0;
    for (int i = lid; i < cols / 4; i += get_local_size(0)) sum = fma(m[row * (cols / 4) + i], x[i], sum);
    part[lid] = sum;
    for (int step = 16; step > 0; step >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < step) part[lid] += part[lid + step];
    }
    if (lid == 0) y[row] = dot(part[0], (float4)1);
}
