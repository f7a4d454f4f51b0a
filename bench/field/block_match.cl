// Each item finds the best of 64 places for a block of 16x16, by sums of absolute differences.
// global: 40,22
// args: u8[239616]=rand u8[239616]=rand i32[880]=0 i32=656
kernel void block_match(global const uchar *now, global const uchar *before, global int *best, int pitch) {
    int x = get_global_id(0) * 16, y = get_global_id(1) * 16, least = INT_MAX, place = 0;
    for (int dy = 0; dy < 8; dy++)
        for (int dx = 0; dx < 8; dx++) {
            int sum = 0;
            for (int j = 0; j < 16; j++)
                for (int i = 0; i < 16; i++) sum += abs(now[(y + j) * pitch + x + i] - before[(y + dy + j) * pitch + x + dx + i]);
            if (sum < least) least = sum, place = dy * 8 + dx;
        }
    best[get_global_id(1) * get_global_size(0) + get_global_id(0)] = least * 64 + place;
}
