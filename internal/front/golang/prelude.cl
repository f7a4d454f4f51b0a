#pragma OPENCL FP_CONTRACT OFF
// Warnings would be about text that nobody wrote, and some drivers count them aloud.
#pragma clang diagnostic ignored "-Weverything"
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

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
#define GO_BARRIER GO_WAIT
#define GO_LOOP_BARRIER GO_WAIT
#define GO_ZERO_LOCAL(word, p, bytes) __builtin_cleat_zero(p);
#define GO_ZEROED
#else
// A work-item cannot leave while its group waits at a barrier. So it notes its first
// panic and goes on, without the accesses that failed. It leaves loops that have no
// barrier by itself, and the others together with its group.
typedef struct { int claimed, unused; long a, b, item[3]; char text[976]; } go_fault;
#define GO_FAULT_PARAM global go_fault *fault
#define GO_BEGIN constant char *go_site = ""; long go_a = 0, go_b = 0; int go_faulted = 0;
// After a barrier, others may panic for want of what this item skipped. So it claims the
// record before that, and go_faulted becomes 2 if it came too late, or else 3.
#define GO_CLAIM if (go_faulted == 1) go_faulted = atomic_cmpxchg(&fault->claimed, 0, 1) ? 2 : 3;
#define GO_BARRIER GO_CLAIM GO_WAIT
#define GO_END(name) GO_CLAIM if (go_faulted == 3) go_report(fault, name, go_site, go_a, go_b);
#define GO_FAULTED go_faulted
#define GO_CHECK(ok, site, a, b) ((ok) ? 1 : go_faulted ? 0 : (go_faulted = 1, go_site = site, go_a = (a), go_b = (b), 0))
#define GO_INDEX(i, n, site) GO_CHECK((ulong)(i) < (ulong)(n), site, i, n)
#define GO_LEN(p, given) (given)
// Two flags take turns, so that none is set while a slower item has yet to read it.
#define GO_BEGIN_GROUP local int go_stop[2]; int go_turn = 0; if (GO_LOCAL_INDEX == 0) go_stop[0] = go_stop[1] = 0;
#define GO_LOOP_BARRIER go_turn ^= 1; if (go_faulted) go_stop[go_turn] = 1; GO_BARRIER if (go_stop[go_turn]) goto go_end;

static void go_report(global go_fault *f, constant char *name, constant char *site, long a, long b) {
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
// A barrier follows the last of these.
#define GO_ZERO_LOCAL(word, p, bytes) for (size_t i = GO_LOCAL_INDEX; i < (bytes) / sizeof(word); i += GO_GROUP_ITEMS) ((local word *)(p))[i] = 0;
#define GO_ZEROED GO_WAIT
#endif

#define GO_WAIT barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#define GO_LOCAL_INDEX ((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))
#define GO_GROUP_ITEMS (get_local_size(0) * get_local_size(1) * get_local_size(2))
