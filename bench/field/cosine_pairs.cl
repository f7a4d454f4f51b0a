// The cosines of pairs of rows of halves, eight at a time.
// global: 2048
// args: f32[2048]=0 u32[262144]=rand u32[262144]=rand i32=256
kernel void cosine_pairs(global float *out, global const ushort *a, global const ushort *b, int dim) {
    int at = get_global_id(0) * dim / 8;
    float8 ab = 0, aa = 0, bb = 0;
    for (int i = 0; i < dim / 8; i++) {
        float8 x = fmin(fabs(vload_half8(at + i, (global const half *)a)), 2.0f), y = fmin(fabs(vload_half8(at + i, (global const half *)b)), 3.0f);
        ab += x * y, aa += x * x, bb += y * y;
    }
    out[get_global_id(0)] = dot(ab.lo + ab.hi, 1.0f) * rsqrt(dot(aa.lo + aa.hi, 1.0f) * dot(bb.lo + bb.hi, 1.0f) + 1.0f);
}
