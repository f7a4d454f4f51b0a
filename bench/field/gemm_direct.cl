// A matrix product without local memory: each item computes four rows of a float8.
// global: 32,64
// args: f32[65536]=rand f32[65536]=rand f32[65536]=0 i32=256 i32=256
kernel void gemm_direct(global const float *a, global const float *b, global float *c, int n, int depth) {
    int col = get_global_id(0) * 8, row = get_global_id(1) * 4;
    float8 c0 = 0, c1 = 0, c2 = 0, c3 = 0;
    for (int k = 0; k < depth; k++) {
        float8 v = vload8(0, b + k * n + col);
        c0 += a[row * depth + k] * v;
        c1 += a[(row + 1) * depth + k] * v;
        c2 += a[(row + 2) * depth + k] * v;
        c3 += a[(row + 3) * depth + k] * v;
    }
    vstore8(c0, 0, c + row * n + col);
    vstore8(c1, 0, c + (row + 1) * n + col);
    vstore8(c2, 0, c + (row + 2) * n + col);
    vstore8(c3, 0, c + (row + 3) * n + col);
}
