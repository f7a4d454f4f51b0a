// global: 16384
// args: f64[32768]=rand f64[49152]=0
// Maths functions on doubles: Kepler's equation by Newton's method, and a brightness.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void orbit(global const double2 *elements, global double *out) {
    int i = get_global_id(0);
    double mean = 6 * elements[i].x, e = 0.8 * elements[i].y, x = mean;
    for (int k = 0; k < 5; k++) x -= (x - e * sin(x) - mean) / (1 - e * cos(x));
    double angle = 2 * atan(sqrt((1 + e) / (1 - e)) * tan(x / 2)), r = 1 - e * cos(x);
    out[3 * i] = angle;
    out[3 * i + 1] = 5 * log10(r) + exp(-3.33 * pow(fabs(tan(angle / 4)), 0.63));
    out[3 * i + 2] = acos(0.9 * cos(angle)) + sinh(r) * log(1 + e);
}
