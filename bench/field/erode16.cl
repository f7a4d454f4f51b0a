// The least of each 3x3 square of a padded picture, sixteen bytes to an item.
// global: 120,1080
// args: u8[2112064]=rand u8[2073600]=0 i32=1952 i32=1920
kernel void erode16(global const uchar *src, global uchar16 *dst, int srcPitch, int dstPitch) {
    int x = get_global_id(0), y = get_global_id(1);
    uchar16 least = 255;
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++) least = min(least, vload16(x, src + mad24(y + j, srcPitch, i)));
    dst[y * (dstPitch / 16) + x] = least;
}
