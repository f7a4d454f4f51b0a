// Sums the weighted rows of a table that each item's list names, in unrolled scalars.
// global: 16384
// args: f32[65536]=rand u32[393216]=rand f32[393216]=rand u8[16384]=rand f32[262144]=0
kernel void embedding_bag(global const float *table, global const uint *ids, global const float *weights, global const uchar *lengths, global float *out) {
    int bag = get_global_id(0), n = 9 + lengths[bag] % 16;
    float sum[16] = {0};
    for (int j = 0; j < n; j++) {
        global const float *row = table + (ids[bag * 24 + j] & 4095) * 16;
        float w = weights[bag * 24 + j];
        for (int d = 0; d < 16; d++) sum[d] += w * row[d];
    }
    for (int d = 0; d < 16; d++) out[bag * 16 + d] = sum[d] / n;
}
