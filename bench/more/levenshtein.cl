// global: 16384
// args: u8[786432]=rand u8[48]=rand i32[16384]=0 i32=48
kernel void levenshtein(global const uchar *words, global const uchar *query, global int *out, int n) {
    global const uchar *word = words + get_global_id(0) * n;
    int row[65];
    for (int j = 0; j <= n; j++) row[j] = j;
    for (int i = 1; i <= n; i++) {
        int corner = row[0];
        row[0] = i;
        for (int j = 1; j <= n; j++) {
            int changed = corner + ((word[i - 1] & 3) != (query[j - 1] & 3));
            corner = row[j];
            row[j] = min(changed, min(row[j], row[j - 1]) + 1);
        }
    }
    out[get_global_id(0)] = row[n];
}
