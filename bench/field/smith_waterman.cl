// global: 512
// args: u8[32768]=rand u8[64]=rand i32[400]=iota i32[512]=0 i32=64 i32=64
// Local alignment with affine gaps and a table of scores, a subject to an item.
kernel void smith_waterman(global const uchar *subjects, constant uchar *query, constant int *scores, global int *best, int m, int n) {
    int id = get_global_id(0), most = 0;
    short h[129], f[129];
    for (int j = 0; j <= n; j++) h[j] = f[j] = 0;
    for (int i = 0; i < m; i++) {
        int letter = subjects[id * m + i] % 20, corner = 0, e = 0;
        for (int j = 1; j <= n; j++) {
            e = max(e - 1, h[j - 1] - 11);
            f[j] = max(f[j] - 1, h[j] - 11);
            int here = max(max(0, corner + scores[query[j - 1] % 20 * 20 + letter] % 9 - 4), max(e, (int)f[j]));
            corner = h[j];
            h[j] = here;
            most = max(most, here);
        }
    }
    best[id] = most;
}
