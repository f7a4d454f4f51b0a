// global: 128,128
// local: 16,16
// args: f32[262144]=rand f32[262144]=rand f32[262144]=0 i32=512
kernel void gemm(global const float *a, global const float *b, global float *c, int n) {
    local float ta[16][64], tb[16][64];
    int x = get_local_id(0), y = get_local_id(1), left = 64 * get_group_id(0), top = 64 * get_group_id(1);
    float sum[4][4] = {{0}};
    for (int base = 0; base < n; base += 16) {
        for (int i = 0; i < 4; i++) {
            ta[x][y + 16 * i] = a[(top + y + 16 * i) * n + base + x];
            tb[y][x + 16 * i] = b[(base + y) * n + left + x + 16 * i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) sum[i][j] += ta[k][y + 16 * i] * tb[k][x + 16 * j];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) c[(top + y + 16 * i) * n + left + x + 16 * j] = sum[i][j];
}
