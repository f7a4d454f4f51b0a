// A matrix times a vector, with a float4 of partial sums for each row.
// global: 1024
// args: f32[786432]=rand f32[768]=rand f32[1024]=0 u32=768 f32=0.5
kernel void gemv4(global const float4 *m, global const float4 *x, global float *y, uint cols, float alpha) {
    uint row = get_global_id(0), n = cols >> 2;
    m += row * n;
    float4 sum = (float4)(0.0f);
    for (uint i = 0; i < n; ++i) sum += m[i] * x[i];
    y[row] = alpha * (sum.x + sum.y + sum.z + sum.w);
}
