#include "check.h"

typedef struct { int *p; int more[3]; } Box;

__attribute__((noinline)) static int sum(const int *a, const int *b) { return a[1] + *b; }
__attribute__((noinline)) static void fill(Box *to, const Box *from) { *to = *from; to->p[0]++; }

TEST(spaces) {
	local int shared[8];
	int me = get_local_id(0), own[2] = {1, 2};
	shared[me] = 10, MEMORY[me] = 100;
	barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
	CHECK(sum(own, shared) == 12 && sum(shared, MEMORY) == 110 && sum(MEMORY, own) == 101);
	barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);

	int *any[] = {own, shared + me, MEMORY + me};
	for (int i = ZERO; i < 3; i++) {
		Box a = {any[i], {i}}, b;
		fill(&b, &a);
		CHECK(b.more[0] == i && (to_private(b.p) != 0) == (i == 0) && (to_global(b.p) != 0) == (i == 2));
	}
	CHECK(own[0] == 2 && shared[me] == 11 && *(global int *)any[2 + ZERO] == 101);
}

TEST(atomics) {
	local atomic_int shared;
	atomic_int *counters[] = {&shared, (global atomic_int *)MEMORY};
	if (get_local_id(0) == 0) atomic_store(&shared, 0);
	barrier(CLK_LOCAL_MEM_FENCE);
	for (int i = ZERO; i < 2; i++) atomic_fetch_add(counters[i], i + 1);
	barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
	int expected = 0;
	CHECK(atomic_load(&shared) == 4 && !atomic_compare_exchange_strong(counters[1], &expected, 1) && expected == 8);
}

TEST(nulls_and_distances) {
	local int shared[4];
	int own[4];
	int *p = own + 3 + ZERO, *q = shared + 1 + ZERO;
	CHECK(p - own == 3 && own - p == -3 && q - shared == 1 && shared + 3 - q == 2);
	private int *none = ZERO ? own : (private int *)0;
	p = none;
	CHECK(!p && q);
}
