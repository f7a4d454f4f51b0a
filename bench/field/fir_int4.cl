// A filter in fixed point, with four outputs to an item as an int4.
// global: 65536
// args: i32[262208]=rand i32[48]=rand i32[262144]=0 i32=48
kernel void fir_int4(global const int *signal, constant int *taps, global int4 *out, int n) {
    int i = get_global_id(0);
    int4 sum = 0;
    for (int k = 0; k < n; k++) sum += (vload4(0, signal + 4 * i + k) >> 20) * (taps[k] >> 20);
    out[i] = clamp(sum >> 8, -32768, 32767);
}
