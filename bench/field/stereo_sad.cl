// Each pixel takes the disparity at which a window of 5x5 differs least.
// global: 384,64
// args: u8[30464]=rand u8[30464]=rand u8[24576]=0 i32=448 i32=48
#define RADIUS 2
kernel void stereo_sad(global const uchar *left, global const uchar *right, global uchar *disparity, int pitch, int levels) {
    int x = get_global_id(0) + levels + RADIUS, y = get_global_id(1) + RADIUS;
    uint least = UINT_MAX;
    uchar best = 0;
    for (int d = 0; d < levels; d++) {
        uint cost = 0;
        for (int j = -RADIUS; j <= RADIUS; j++)
            for (int i = -RADIUS; i <= RADIUS; i++) cost += abs_diff(left[(y + j) * pitch + x + i], right[(y + j) * pitch + x + i - d]);
        if (cost < least) {
            least = cost;
            best = d;
        }
    }
    disparity[get_global_id(1) * get_global_size(0) + get_global_id(0)] = best;
}
