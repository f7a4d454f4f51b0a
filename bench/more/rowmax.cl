// Each work-item finds the greatest integer of a row.
// global: 1024
// args: i32[4194304]=rand i32[1024]=0 i32=4096
kernel void rowmax(global const int *in, global int *out, int n) {
    int top = INT_MIN;
    for (int i = 0; i < n; i++) top = max(top, in[get_global_id(0) * n + i]);
    out[get_global_id(0)] = top;
}
