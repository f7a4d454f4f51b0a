// Cosine similarity of a query with each row, in float8 steps through cast pointers, with a scalar tail.
// global: 4096
// args: f32[1605632]=rand f32[392]=rand f32[4096]=0 i32=4090 i32=388 i32=392
float total(float8 v) { float4 h = v.lo + v.hi; return (h.x + h.z) + (h.y + h.w); }
kernel void cosine8(global const float *rows, global const float *query, global float *score, int count, int dim, int pitch) {
    int id = get_global_id(0);
    if (id >= count) return;
    global const float8 *row = (global const float8 *)(rows + (size_t)id * pitch), *q = (global const float8 *)query;
    float8 ab = 0, aa = 0;
    int k = 0;
    for (; k < dim / 8; k++) {
        float8 a = row[k];
        ab = mad(a, q[k], ab);
        aa = mad(a, a, aa);
    }
    float dots = total(ab), norm = total(aa);
    for (k *= 8; k < dim; k++) {
        float a = rows[(size_t)id * pitch + k];
        dots += a * query[k];
        norm += a * a;
    }
    score[id] = dots * rsqrt(norm);
}
