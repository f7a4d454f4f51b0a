// Blends two pictures of floats, sixteen to an item, whose rows are not a whole number of vectors.
// global: 120,128
// args: f32[245760]=rand f32[245760]=rand f32[245760]=0 i32=1920 i32=1910 f32=0.3
kernel void mix_tail(global const float *a, global const float *b, global float *out, int pitch, int width, float share) {
    int x = get_global_id(0) * 16, at = mad24((int)get_global_id(1), pitch, x);
    if (x + 16 <= width) {
        vstore16(mix(vload16(0, a + at), vload16(0, b + at), share), 0, out + at);
    } else {
        for (int i = 0; x + i < width; i++) out[at + i] = mix(a[at + i], b[at + i], share);
    }
}
