#include "check.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

global int counter = 5, zeroed[3], *global cursor = zeroed + 1;
const int limits[] = {1, 2};
atomic_int ticket = ATOMIC_VAR_INIT(3);

int sum(const int *a, const int *b) { return *a + *b; }
int next(void) { static int n = 10; return n++; }
int other(void) { static int n = 20; return n++; }

TEST(generic_pointers) {
	local int shared;
	int own = shared = 2;
	int *any = ZERO ? (int *)&own : &counter;
	CHECK(sum(&own, &shared) == 4 && sum(any, limits + 1) == 7 && *(global int *)any == 5);
	CHECK(to_global(any) == &counter && !to_local(any));
}

TEST(program_scope) {
	*cursor++ = 4;
	CHECK(zeroed[1] == 4 && *cursor == 0 && next() == 10 && other() == 20 && next() == 11);
	CHECK(atomic_fetch_add_explicit(&ticket, 1, memory_order_relaxed) == 3 && atomic_load(&ticket) == 4);
}

TEST(halves) {
	half h = 2048 + ZERO, tenth = 0.1h;
	CHECK(h + 1 == 2048 && h + 3 == 2052 && h + 1.0f == 2049 && -h < 0 && sizeof(h * 2) == 2);
	CHECK(as_ushort(tenth) == 0x2e66 && as_ushort(HALF_MAX) == 0x7bff && as_half((ushort)1) == 0x1p-24f);
}
