// A matrix of signed bytes times a vector of them.
// global: 2048
// args: i32[2048]=0 u8[4194304]=rand u8[2048]=rand i32=2048
kernel void matvec_i8(global int *y, global const char *w, global const char *x, int n) {
    int row = get_global_id(0), sum = 0;
    for (int k = 0; k < n; k++) sum += w[row * n + k] * x[k];
    y[row] = sum;
}
