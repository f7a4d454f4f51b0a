// A 3x3 mean of bytes, sixteen columns and two rows to an item, with the edges repeated.
// global: 120,540
// args: u8[2073600]=rand i32=1920 u8[2073600]=0 i32=1920 i32=1080 i32=1920 f32=0.11111111
inline ushort16 across(global const uchar *row, int x, int cols) {
    ushort16 mid = convert_ushort16(as_uchar16(vload4(0, (global const uint *)(row + x))));
    ushort left = x == 0 ? mid.s0 : row[x - 1];
    ushort right = x + 16 == cols ? mid.sf : row[x + 16];
    return (ushort16)(left, mid.s0123, mid.s456789ab, mid.scde) + mid + (ushort16)(mid.s123, mid.s4567, mid.s89abcdef, right);
}

kernel void box16(global const uchar *src, int srcStep, global uchar *dst, int dstStep, int rows, int cols, float alpha) {
    int x = get_global_id(0) * 16, y = get_global_id(1) * 2;
    if (x >= cols || y >= rows) return;
    ushort16 above = across(src + max(y - 1, 0) * srcStep, x, cols), below = across(src + min(y + 2, rows - 1) * srcStep, x, cols);
    ushort16 both = across(src + y * srcStep, x, cols) + across(src + (y + 1) * srcStep, x, cols);
    vstore16(convert_uchar16_sat_rte(convert_float16(above + both) * alpha), 0, dst + mad24(y, dstStep, x));
    vstore16(convert_uchar16_sat_rte(convert_float16(both + below) * alpha), 0, dst + mad24(y + 1, dstStep, x));
}
