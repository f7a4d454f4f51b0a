#include "check.h"

int classify(long x) {
	int r = 0;
	switch (x) {
		int skipped;
	case -5: r++;
	case 0: r += 10; break;
	default: r = 99;
	case 1 ... 3: return r + 100;
	case 7: { case 8: skipped = 3; r = skipped; } break;
	case 1L << 40: r = 40; break;
	case 20: switch (x & 1) { case 0: r = 20; break; default: r = -1; } r++;
	}
	return r;
}

TEST(switches) {
	CHECK(classify(ZERO - 5) == 11 && classify(ZERO) == 10 && classify(ZERO + 3) == 100 && classify(ZERO + 4) == 199);
	CHECK(classify(ZERO + 8) == 3 && classify(ZERO + (1L << 40)) == 40 && classify(ZERO + 20) == 21 && classify(-5) == 11);
	int sum = 0, n = 7 + ZERO, rounds = (n + 3) / 4;
	switch (n % 4) {
	case 0: do { sum++;
	case 3: sum++;
	case 2: sum++;
	case 1: sum++;
		} while (--rounds);
	}
	CHECK(sum == 7);
	switch (-1u + ZERO) { case 0: case 1: case 2: case 3: case 4: sum = 0; break; case -1: sum = 1; }
	CHECK(sum == 1);
}

int find(int x) {
	for (int i = 0;; i++)
		if (i * i >= x) return i;
}

TEST(loops) {
	int sum = 0, i = 0;
	for (int i = 0, j = 10; i < j; i++, j--) {
		switch (i) { case 1: continue; case 2: break; }
		if (i == 4) break;
		sum += j;
	}
	CHECK(sum == 25);
	while (i++ < find(10 + ZERO)) sum++;
	CHECK(i == 5 && sum == 29);
	do { if (--i) continue; sum = 0; } while (i);
	while (ZERO) sum = 1;
	CHECK(sum == 0);
	while (({ int k = i++; again: if (k & 1) { k--; goto again; } k < 4; })) sum++;
	CHECK(sum == 4);
	for (i = 0; ({ int r = 0; switch (i) { case 0: case 1: r = 1; } r; }); i++) sum++;
	CHECK(sum == 6);
}

int countdown(int n) {
	int steps = 0;
	if (n & 1) goto odd;
even:
	if (!n) goto done;
	n--, steps += 10;
odd:
	n--, steps++;
	goto even;
done:
	return steps;
}

TEST(gotos) {
	CHECK(countdown(3 + ZERO) == 12 && countdown(4 + ZERO) == 22);
	int n = 0, i = 5;
	goto inside;
	for (i = 0; i < 0 || i == 6; i++) {
		n += 100;
	inside:
		n++;
	}
	CHECK(n == 102 && i == 7);
	if (0) { back: n = 1; } else if (n > 1) goto back;
	CHECK(n == 1);
}
