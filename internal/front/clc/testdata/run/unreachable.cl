#include "check.h"
#include "unreachable.h"

TEST(constantConditions) {
	int x = 1;
	if (sizeof(int) == 8) x = missing(1);
	if (0) { Triple t = {0}; x = missingTriple(t, out).a[1] + rows[ZERO] + *indirect + (&opaque != 0); }
	if (1) x++; else x = lane();
	x += 0 ? gcd(x, x) : 1;
	x += 0 && missing(1);
	x += 1 || elsewhere;
	if (ZERO && 0) x = missing(2);
	switch (2) { case 1: x = missing(3); break; case 2: x++; break; default: x = even(x); }
	while (0) x = missing(4);
	for (int i = 0; i < 0; i++) x = elsewhere;
	do { break; missing(5); } while (missing(6));
	goto past;
	missing(7);
past:
	CHECK(x == 5);
	return;
	missing(8);
}

constant int modes[] = {1, 2};

TEST(constantAfterInlining) {
	int mode = 1, sum = 0;
	if (ZERO) out[2] = 0;
	CHECK(pick(mode, 7) == 7 && pick(modes[0], ZERO) == 0);
	CHECK(gcd(ZERO + 6, 0) == 6 && even(0) && !even(1));
	for (int i = 0; i < 3; i++) sum += i;
	if (sum > 10) missing(sum);
}
