// A matrix product in which each item keeps 8 by 8 sums as float4s, and a group shares tiles in local memory.
// global: 32,32
// local: 8,8
// args: f32[65536]=rand f32[65536]=rand f32[65536]=0 i32=256 i32=256 i32=256 f32=1.5
kernel void gemm_tile8(global const float4 *restrict a, global const float4 *restrict b, global float4 *c, int m, int n, int depth, float alpha) {
    local float4 la[16 * 16], lb[16 * 16];
    const int x = get_local_id(0), y = get_local_id(1), t = y * 8 + x;
    float4 sum[8][2];
    for (int j = 0; j < 8; j++) sum[j][0] = sum[j][1] = 0;
    for (int base = 0; base < depth; base += 16) {
        for (int i = 0; i < 4; i++) {
            int k = t / 16 + 4 * i, at = t % 16;
            la[k * 16 + at] = a[(base + k) * (m / 4) + get_group_id(0) * 16 + at];
            lb[k * 16 + at] = b[(base + k) * (n / 4) + get_group_id(1) * 16 + at];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++) {
            #pragma unroll
            for (int j = 0; j < 2; j++) {
                float4 w = lb[k * 16 + y * 2 + j];
                #pragma unroll
                for (int i = 0; i < 2; i++) {
                    float4 v = la[k * 16 + x * 2 + i];
                    sum[4 * j][i] += v * w.x;
                    sum[4 * j + 1][i] += v * w.y;
                    sum[4 * j + 2][i] += v * w.z;
                    sum[4 * j + 3][i] += v * w.w;
                }
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int j = 0; j < 8; j++)
        for (int i = 0; i < 2; i++) c[(get_global_id(1) * 8 + j) * (m / 4) + get_global_id(0) * 2 + i] = alpha * sum[j][i];
}
