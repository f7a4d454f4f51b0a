// The dot product of a query with rows that a list picks, unrolled by hand.
// global: 4096
// args: f32[4096]=0 f32[524288]=rand u32[4096]=rand f32[128]=rand i32=128
kernel void picked_rows(global float *out, global const float *table, global const uint *picks, constant float *query, int dim) {
    int id = get_global_id(0);
    global const float *row = table + (picks[id] & 4095) * dim;
    float a = 0, b = 0, c = 0, d = 0;
    for (int i = 0; i < dim; i += 4) {
        a += row[i] * query[i];
        b += row[i + 1] * query[i + 1];
        c += row[i + 2] * query[i + 2];
        d += row[i + 3] * query[i + 3];
    }
    out[id] = (a + b) + (c + d);
}
