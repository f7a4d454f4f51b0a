// global: 32768
// local: 64
// args: f64[262144]=rand f64[262144]=0
// 256-point transforms of double2, as a loop over passes of radix 4 with twiddles from sincos.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
double2 times(double2 a, double2 b) { return (double2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
kernel void fft_double(global const double2 *in, global double2 *out) {
    local double2 data[256];
    const int me = get_local_id(0), n = get_local_size(0);
    const size_t first = get_group_id(0) * 256;
    for (int k = 0; k < 4; k++) data[me + k * n] = in[first + me + k * n];
    for (int span = 1; span < 256; span *= 4) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int k = me & (span - 1), j = ((me - k) << 2) + k;
        double2 w;
        double c;
        w.y = sincos(-M_PI * k / (2 * span), &c);
        w.x = c;
        double2 w2 = times(w, w), a = data[me], b = times(data[me + n], w), e = times(data[me + 2 * n], w2), d = times(data[me + 3 * n], times(w, w2));
        double2 p = a + e, q = a - e, r = b + d, s = (double2)(b.y - d.y, d.x - b.x);
        barrier(CLK_LOCAL_MEM_FENCE);
        data[j] = p + r;
        data[j + span] = q + s;
        data[j + 2 * span] = p - r;
        data[j + 3 * span] = q - s;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 4; k++) out[first + me + k * n] = data[me + k * n];
}
