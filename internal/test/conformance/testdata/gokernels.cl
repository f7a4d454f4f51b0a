// Written by cleat gen from filters.go. Sources: 0123456789abcdef
#pragma OPENCL FP_CONTRACT OFF

// A check is an expression that tells whether the work-item may go ahead.
#ifdef __CLEAT_CHECKS__
// The device stops the launch at a check that fails.
#define GO_FAULT_PARAM int no_fault
#define GO_BEGIN
#define GO_END(name)
#define GO_FAULTED 0
#define GO_CHECK(ok, site, a, b) (__builtin_cleat_check(ok, site, a, b), 1)
#define GO_INDEX(i, n, site) (__builtin_cleat_index(i, n, site), 1)
#define GO_LEN(p, given) __builtin_cleat_len(p)
#define GO_BEGIN_GROUP
#define GO_LOOP_BARRIER GO_BARRIER
#else
// A work-item cannot leave while its group waits at a barrier. So it notes its first
// panic and goes on, without the accesses that failed. It leaves loops that have no
// barrier by itself, and the others together with its group.
typedef struct { int claimed, unused; long a, b, item[3]; char text[976]; } go_fault;
#define GO_FAULT_PARAM global go_fault *fault
#define GO_BEGIN constant char *go_site = ""; long go_a = 0, go_b = 0; int go_faulted = 0;
#define GO_END(name) if (go_faulted) go_report(fault, name, go_site, go_a, go_b);
#define GO_FAULTED go_faulted
#define GO_CHECK(ok, site, a, b) ((ok) ? 1 : go_faulted ? 0 : (go_faulted = 1, go_site = site, go_a = (a), go_b = (b), 0))
#define GO_INDEX(i, n, site) GO_CHECK((ulong)(i) < (ulong)(n), site, i, n)
#define GO_LEN(p, given) (given)
// Two flags take turns, so that none is set while a slower item has yet to read it.
#define GO_BEGIN_GROUP local int go_stop[2]; int go_turn = 0; if (GO_LOCAL_INDEX == 0) go_stop[0] = go_stop[1] = 0;
#define GO_LOOP_BARRIER go_turn ^= 1; if (go_faulted) go_stop[go_turn] = 1; GO_BARRIER if (go_stop[go_turn]) goto go_end;

static void go_report(global go_fault *f, constant char *name, constant char *site, long a, long b) {
    if (atomic_cmpxchg(&f->claimed, 0, 1) != 0) return;
    int n = 0;
    while (*name && n < 256) f->text[n++] = *name++;
    f->text[n++] = '\n';
    while (*site && n < 975) f->text[n++] = *site++;
    f->a = a;
    f->b = b;
    f->item[0] = get_global_id(0);
    f->item[1] = get_global_id(1);
    f->item[2] = get_global_id(2);
}
#endif

#define GO_BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#define GO_LOCAL_INDEX ((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))
#define GO_GROUP_ITEMS (get_local_size(0) * get_local_size(1) * get_local_size(2))
// A barrier follows the last of these.
#define GO_ZERO_LOCAL(word, p, bytes) for (size_t i = GO_LOCAL_INDEX; i < (bytes) / sizeof(word); i += GO_GROUP_ITEMS) ((local word *)(p))[i] = 0;
#define GO_ZEROED GO_BARRIER

typedef struct { float e[3]; } go_array1;          /* [3]float32 */
typedef struct { float re, im; } go_complex64;
typedef struct { go_array1 f_At; uchar f_Alive; long f_N; } go_Body2;

#line 8 "filters.go"
kernel void cleat_go1_Saxpy(float g_a, global const float *g_x, long len_x, global float *g_y, long len_y, GO_FAULT_PARAM) {
    long x_len_1, y_len_2, i_3; int ok_4, ok_5; float t_6, t_7;
    GO_BEGIN
    x_len_1 = GO_LEN(g_x, len_x); y_len_2 = GO_LEN(g_y, len_y);
#line 9
    i_3 = (long)get_global_id(0);
#line 10
    ok_4 = GO_INDEX(i_3, y_len_2, "filters.go:10\nindex"); ok_5 = GO_INDEX(i_3, x_len_1, "filters.go:10\nindex"); t_6 = ok_4 ? g_y[i_3] : 0; t_7 = ok_5 ? g_x[i_3] : 0; if (ok_4) g_y[i_3] = fma(g_a, t_7, t_6);
    go_end:; GO_END("Saxpy")
}

#line 14 "filters.go"
kernel void cleat_go1_Sum(local float *g_tile, long len_tile, global const float *g_x, long len_x, global float *g_sums, long len_sums, GO_FAULT_PARAM) {
    long tile_len_1, x_len_2, sums_len_3, l_4, half_5, t_6; int ok_7, ok_8; float t_9, t_10;
    GO_BEGIN GO_BEGIN_GROUP
    tile_len_1 = GO_LEN(g_tile, len_tile); x_len_2 = GO_LEN(g_x, len_x); sums_len_3 = GO_LEN(g_sums, len_sums);
    GO_ZERO_LOCAL(uint, g_tile, tile_len_1 * 4) GO_ZEROED
#line 15
    l_4 = (long)get_local_id(0);
#line 16
    t_6 = (long)get_global_id(0); ok_7 = GO_INDEX(t_6, x_len_2, "filters.go:16\nindex"); t_9 = ok_7 ? g_x[t_6] : 0; ok_8 = GO_INDEX(l_4, tile_len_1, "filters.go:16\nindex"); if (ok_8) g_tile[l_4] = t_9;
#line 17
    half_5 = (long)get_local_size(0) / 2L;
    for (;;) { if (!(half_5 > 0L)) break;
#line 18
        GO_LOOP_BARRIER
#line 19
        if (l_4 < half_5) {
#line 20
            ok_7 = GO_INDEX(l_4, tile_len_1, "filters.go:20\nindex"); t_6 = (long)((ulong)l_4 + half_5); ok_8 = GO_INDEX(t_6, tile_len_1, "filters.go:20\nindex"); t_9 = ok_7 ? g_tile[l_4] : 0; t_10 = ok_8 ? g_tile[t_6] : 0; if (ok_7) g_tile[l_4] = t_9 + t_10;
        }
#line 17
        half_5 = half_5 / 2L;
    }
#line 23
    if (l_4 == 0L) {
#line 24
        ok_7 = GO_INDEX(0L, tile_len_1, "filters.go:24\nindex"); t_9 = ok_7 ? g_tile[0L] : 0; t_6 = (long)get_group_id(0); ok_8 = GO_INDEX(t_6, sums_len_3, "filters.go:24\nindex"); if (ok_8) g_sums[t_6] = t_9;
    }
    go_end:; GO_END("Sum")
}

#line 30 "filters.go"
kernel void cleat_go1_Move(global go_Body2 *g_all, long len_all, go_complex64 g_z, uchar g_flag, GO_FAULT_PARAM) {
    long all_len_1, i_2; int ok_3;
    GO_BEGIN
    all_len_1 = GO_LEN(g_all, len_all); i_2 = (long)get_global_id(0);
#line 31
    ok_3 = GO_INDEX(i_2, all_len_1, "filters.go:31\nindex"); if (ok_3) g_all[i_2].f_At.e[1] = g_z.im;
    if (g_flag) GO_CHECK(0, "filters.go:32\npanic\n\nflag is set", 0, 0);
    go_end:; GO_END("Move")
}

#line 40 "filters.go"
kernel void cleat_go1_L_U0000E4ngen(local uchar *g_tile, long len_tile, global const short *g_x, long len_x, global long *g_out, long len_out, long g_n, GO_FAULT_PARAM) {
    GO_BEGIN
    g_out[0] = GO_LEN(g_tile, len_tile); g_out[1] = GO_LEN(g_x, len_x); g_out[2] = GO_LEN(g_out, len_out); g_out[3] = g_n;
    go_end:; GO_END("L\303\244ngen")
}

#line 50 "filters.go"
kernel void cleat_go1_Slow(global uint *g_out, long len_out, uint g_rounds, long g_at, GO_FAULT_PARAM) {
    uint x_1, i_2;
    GO_BEGIN
    x_1 = 1; for (i_2 = 0; i_2 < g_rounds; i_2++) x_1 = (x_1 ^ (x_1 >> 7)) * 1664525u + i_2;
    g_out[0] = x_1;
#line 51
    if (GO_INDEX(g_at, GO_LEN(g_out, len_out), "filters.go:51\nindex")) g_out[g_at] = x_1;
    go_end:; GO_END("Slow")
}

#line 60 "filters.go"
kernel void cleat_go1_Race(global int *g_out, long len_out, uchar g_shared, GO_FAULT_PARAM) {
    local int total2_1[1];
    GO_BEGIN
    if (g_shared) { total2_1[0] = get_global_id(0); GO_BARRIER g_out[get_global_id(0)] = total2_1[0]; }
#line 61
    else g_out[0] = get_global_id(0);
    go_end:; GO_END("Race")
}

#line 70 "filters.go"
kernel void cleat_go1_Chase(global const long *g_next, long len_next, global long *g_out, long len_out, GO_FAULT_PARAM) {
    long at_1, round_2;
    GO_BEGIN GO_BEGIN_GROUP GO_ZEROED
    at_1 = (long)get_global_id(0); round_2 = 0;
    for (;;) { if (round_2 >= 3) break;
        GO_LOOP_BARRIER
#line 71
        if (GO_INDEX(at_1, GO_LEN(g_next, len_next), "filters.go:71\nindex")) at_1 = g_next[at_1];
        GO_LOOP_BARRIER
        round_2++;
    }
    g_out[get_global_id(0)] = at_1;
    go_end:; GO_END("Chase")
}
