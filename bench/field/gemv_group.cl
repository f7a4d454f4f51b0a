// A dot product for each row as a GPU does it: a group strides along the row, then adds up a tree.
// global: 131072
// local: 128
// args: f32[1024]=0 f32[1048576]=rand f32[1024]=rand i32=1024 local=512
kernel void gemv_group(global float *y, global const float *w, global const float *x, int n, local float *part) {
    int row = get_group_id(0), l = get_local_id(0), size = get_local_size(0);
    float s = 0;
    for (int k = l; k < n; k += size) s += w[row * n + k] * x[k];
    part[l] = s;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = size / 2; step > 0; step >>= 1) {
        if (l < step) part[l] += part[l + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (l == 0) y[row] = part[0];
}
