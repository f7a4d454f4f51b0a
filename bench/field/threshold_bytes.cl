// A threshold against the mean of two neighbours, one byte to an item, over a part of a picture.
// global: 1920,1080
// args: u8[2211840]=rand i32=2048 i32=8 u8[2211840]=0 i32=2048 i32=0 i32=1080 i32=1910 i32=20 i32=255
kernel void threshold_bytes(global const uchar *src, int srcStep, int srcOffset, global uchar *dst, int dstStep, int dstOffset,
                            int rows, int cols, int margin, int most) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < cols && y < rows) {
        global const uchar *p = src + mad24(y, srcStep, x + srcOffset);
        dst[mad24(y, dstStep, x + dstOffset)] = p[0] > (p[-1] + p[1] + 1) / 2 - margin ? most : 0;
    }
}
