// global: 128,128,128
// args: f64[2097152]=rand f64[2097152]=0 i32=128
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define AT(x, y, z) in[(((z) + n) % n * n + ((y) + n) % n) * n + ((x) + n) % n]
kernel void heat3d(global const double *in, global double *out, int n) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    double around = AT(x - 1, y, z) + AT(x + 1, y, z) + AT(x, y - 1, z) + AT(x, y + 1, z) + AT(x, y, z - 1) + AT(x, y, z + 1);
    out[(z * n + y) * n + x] = 0.4 * AT(x, y, z) + 0.1 * around;
}
