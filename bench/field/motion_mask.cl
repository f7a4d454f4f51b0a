// Marks and brightens the pixels that differ between two frames, four to an item and four rows at a time.
// global: 480,270
// args: u8[2073600]=rand u8[2073600]=rand u8[2073600]=0 i32=1920 i32=0 i32=1080 i32=480 i32=40
kernel void motion_mask(global const uchar *a, global const uchar *b, global uchar *dst, int step, int offset, int rows, int cols, int threshold) {
    int x = get_global_id(0), y0 = get_global_id(1) * 4;
    if (x < cols) {
        int at = mad24(y0, step, mad24(x, (int)sizeof(uchar4), offset));
        for (int y = y0, end = min(rows, y0 + 4); y < end; y++, at += step) {
            uchar4 p = *(global const uchar4 *)(a + at), q = *(global const uchar4 *)(b + at);
            *(global uchar4 *)(dst + at) = select(hadd(p, q), add_sat(q, (uchar4)64), abs_diff(p, q) > (uchar4)threshold);
        }
    }
}
