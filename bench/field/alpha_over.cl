// Lays one RGBA picture over another, with an exact division by 255.
// global: 1024,512
// args: u8[2097152]=rand u8[2097152]=rand u8[2097152]=0 i32=1024
kernel void alpha_over(global const uchar4 *top, global const uchar4 *under, global uchar4 *out, int width) {
    size_t i = get_global_id(1) * width + get_global_id(0);
    ushort4 t = convert_ushort4(top[i]), u = convert_ushort4(under[i]);
    ushort4 mixed = t * t.w + u * (ushort)(255 - t.w) + (ushort)128;
    out[i] = convert_uchar4((mixed + (mixed >> (ushort)8)) >> (ushort)8);
}
