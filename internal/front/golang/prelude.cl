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
#define GO_BEGIN(awaited)
#define GO_ALIGNED(p)
#define GO_END(name)
#define GO_FAULTED 0
#define GO_CHECK(k, ok, site, a, b) (__builtin_cleat_check(ok, site, a, b), 1)
#define GO_INDEX(k, i, n, site) (__builtin_cleat_index(i, n, site), 1)
#define GO_SETTLE(passed, blames)
#define GO_LEN(p, given) __builtin_cleat_len(p)
#define GO_BEGIN_GROUP
#define GO_LOOP_BARRIER GO_WAIT
#define GO_ZERO_LOCAL(word, p, bytes) __builtin_cleat_zero(p);
#define GO_ZEROED
#else
// A work-item that has panicked leaves at once, unless another may be waiting for it. Then it
// goes on, without the accesses that failed. It leaves loops that have no barrier by itself,
// and the others together with its group.
#ifdef __NV_CL_C_VERSION
// Its barriers do not wait for items that have ended, and its wide loads need a known alignment.
#define GO_BARRIERS_WAIT 0
#define GO_ALIGNED(p) __builtin_assume((ulong)(p) % 16 == 0);
#else
#define GO_BARRIERS_WAIT 1
#define GO_ALIGNED(p)
#endif
typedef struct { int claimed, unused; long a, b, item[3]; char text[976]; } go_fault;
#define GO_FAULT_PARAM global go_fault *fault
#define GO_SLOT(k) constant char *go_site##k; long go_a##k, go_b##k; int go_ok##k;
#define GO_BEGIN(awaited) enum { go_stays = awaited }; constant char *go_site = ""; long go_a, go_b; int go_faulted = 0; GO_SLOT(0) GO_SLOT(1) GO_SLOT(2) GO_SLOT(3) GO_SLOT(4) GO_SLOT(5) GO_SLOT(6) GO_SLOT(7)
#define GO_END(name) if (go_faulted) { if (!go_stays) GO_CLAIM if (*go_site) go_report(fault, name, go_site); }
#define GO_FAULTED (go_stays && go_faulted)
// A check waits in slot k until it is settled.
#define GO_CHECK(k, ok, site, a, b) (go_site##k = site, go_a##k = (a), go_b##k = (b), go_ok##k = (ok) ? 1 : 0)
#define GO_INDEX(k, i, n, site) GO_CHECK(k, (ulong)(i) < (ulong)(n), site, i, n)
#define GO_BLAME(k) if (!go_ok##k) go_site = go_site##k, go_a = go_a##k, go_b = go_b##k;
// Others may panic for want of what this item skipped, so it claims the record before they
// can pass a barrier. Only the item that gets the record keeps its go_site.
#define GO_SETTLE(passed, blames) if (!(passed) && !GO_FAULTED) { go_faulted = 1; blames if (go_stays) GO_CLAIM else goto go_end; }
#define GO_CLAIM { if (atomic_cmpxchg(&fault->claimed, 0, 1)) go_site = ""; else fault->a = go_a, fault->b = go_b; }
#define GO_LEN(p, given) (given)
// The group looks for a panic at every 64th barrier. Its flag is set only just before those.
#define GO_BEGIN_GROUP local int go_stop; uint go_turn = 0; if (go_stays && GO_LOCAL_INDEX == 0) go_stop = 0;
#define GO_LOOP_BARRIER go_turn++; if (GO_FAULTED && go_turn % 64 == 0) go_stop = 1; GO_WAIT if (go_turn % 64 == 0 && (go_stays ? go_stop : *(volatile global int *)&fault->claimed)) goto go_end;

static void go_report(global go_fault *f, constant char *name, constant char *site) {
    int n = 0;
    while (*name && n < 256) f->text[n++] = *name++;
    f->text[n++] = '\n';
    while (*site && n < 975) f->text[n++] = *site++;
    f->item[0] = get_global_id(0);
    f->item[1] = get_global_id(1);
    f->item[2] = get_global_id(2);
}
// A barrier follows the last of these.
#define GO_ZERO_LOCAL(word, p, bytes) for (uint i = GO_LOCAL_INDEX; i < (uint)(bytes) / (uint)sizeof(word); i += GO_GROUP_ITEMS) ((local word *)(p))[i] = 0;
#define GO_ZEROED GO_WAIT
#endif

#define GO_WAIT barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#define GO_LOCAL_INDEX (uint)((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))
#define GO_GROUP_ITEMS (uint)(get_local_size(0) * get_local_size(1) * get_local_size(2))
