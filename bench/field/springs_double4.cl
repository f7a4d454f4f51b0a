// A step of particles held as double4s, each tied to one other, with cross and dot.
// global: 32768
// args: f64[131072]=rand f64[131072]=rand u32[32768]=rand f64[131072]=0 f32=0.01
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void springs_double4(global const double4 *at, global const double4 *speed, global const uint *other, global double4 *next, float dt) {
    int i = get_global_id(0);
    double4 p = at[i], v = speed[i], d = at[(i + (other[i] & 255)) & 32767] - p;
    v += (double)dt * (d * (dot(d, d) - 0.25) + cross(v, (double4)(0.1, 0.2, 0.9, 0)));
    next[i] = p + (double)dt * v;
}
