// A 3x3 Gaussian of a padded picture in integers, from unaligned loads of sixteen bytes.
// global: 120,1080
// args: u8[2112064]=rand u8[2073600]=0 i32=1952 i32=1920
kernel void gauss16(global const uchar *src, global uchar *dst, int srcPitch, int dstPitch) {
    int x = get_global_id(0) * 16, y = get_global_id(1);
    ushort16 sum = 8;
    for (int j = 0; j < 3; j++) {
        global const uchar *p = src + (y + j) * srcPitch + x;
        ushort16 line = convert_ushort16(vload16(0, p)) + convert_ushort16(vload16(0, p + 1)) * (ushort)2 + convert_ushort16(vload16(0, p + 2));
        sum += j == 1 ? line << (ushort)1 : line;
    }
    vstore16(convert_uchar16(sum >> (ushort)4), 0, dst + y * dstPitch + x);
}
