// global: 2048
// args: u8[65536]=rand u8[65536]=rand u8[4096]=rand u32[2048]=0
// Edit distances with transpositions, between pairs of words of uneven lengths, in three rows that take turns.
#define LONGEST 32
uint least(uint a, uint b) { return a < b ? a : b; }
kernel void edit_distance(global const uchar *left, global const uchar *right, global const uchar *lengths, global uint *out) {
    uint id = get_global_id(0), m = 20 + lengths[2 * id] % 13, n = 20 + lengths[2 * id + 1] % 13;
    char a[LONGEST], b[LONGEST];
    for (uint i = 0; i < m; i++) a[i] = left[id * LONGEST + i] & 7;
    for (uint j = 0; j < n; j++) b[j] = right[id * LONGEST + j] & 7;
    uint rows[3][LONGEST + 1];
    uint *older = rows[0], *old = rows[1], *now = rows[2];
    for (uint j = 0; j <= n; j++) old[j] = j;
    for (uint i = 0; i < m; i++) {
        now[0] = i + 1;
        for (uint j = 0; j < n; j++) {
            now[j + 1] = least(least(now[j] + 1, old[j + 1] + 1), old[j] + (a[i] == b[j] ? 0 : 1));
            if (i > 0 && j > 0 && a[i - 1] == b[j] && a[i] == b[j - 1]) now[j + 1] = least(now[j + 1], older[j - 1] + 1);
        }
        uint *t = older; older = old; old = now; now = t;
    }
    out[id] = old[n];
}
