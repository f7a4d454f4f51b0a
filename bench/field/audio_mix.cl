// Mixes two tracks of 16-bit samples with gains in Q15, eight samples to an item.
// global: 131072
// args: u8[2097152]=rand u8[2097152]=rand u8[2097152]=0 i32=23170 i32=30000
kernel void audio_mix(global const short8 *a, global const short8 *b, global short8 *out, int gainA, int gainB) {
    size_t i = get_global_id(0);
    short8 first = convert_short8_sat(convert_int8(a[i]) * (short)gainA >> 15);
    out[i] = add_sat(first, mul_hi(b[i], (short8)gainB));
}
