// A matrix of floats times a vector.
// global: 1024
// args: f32[1024]=0 f32[1048576]=rand f32[1024]=rand i32=1024
kernel void matvec_f32(global float *y, global const float *w, global const float *x, int n) {
    int row = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < n; k++) sum += w[row * n + k] * x[k];
    y[row] = sum;
}
