// global: 524288
// args: u32[65536]=iota u32[524288]=rand u32[524288]=0 i32=65536
kernel void search(global const uint *sorted, global const uint *keys, global uint *out, int n) {
    uint key = keys[get_global_id(0)] % 70000;
    int low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key) low = middle + 1;
        else high = middle;
    }
    out[get_global_id(0)] = low;
}
