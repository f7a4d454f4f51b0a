// global: 1024
// args: u8[49152]=rand u8[48]=rand i32[1024]=0 i32=48
// The longest common subsequence of each word and one query, by branches, with a row copied at each step.
kernel void common_run(global const uchar *words, global const uchar *query, global int *out, int n) {
    int id = get_global_id(0), previous[65] = {0}, current[65] = {0};
    for (int i = 1; i <= n; i++) {
        for (int j = 1; j <= n; j++) {
            if ((words[id * n + i - 1] & 3) == (query[j - 1] & 3))
                current[j] = previous[j - 1] + 1;
            else if (previous[j] > current[j - 1])
                current[j] = previous[j];
            else
                current[j] = current[j - 1];
        }
        for (int j = 0; j <= n; j++) previous[j] = current[j];
    }
    out[id] = previous[n];
}
