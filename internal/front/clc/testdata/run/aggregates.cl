#include "check.h"

typedef struct { char tag; float3 at; short n[3]; } item;
struct __attribute__((packed)) tight { char c; int i; };
struct spaced { char c; int i __attribute__((aligned(32))); };
#pragma pack(push, 2)
struct capped { char c; long l; };
#pragma pack(pop)
struct variant { int kind; union { struct { short lo, hi; }; uint whole; float real; }; };
struct node { constant struct node *next; int value; };
struct big { int a[100]; char c; };

extern constant struct node last;
constant struct node first = {&last, 1}, last = {0, 2};
constant char *constant names[] = {"zero", "one" + 1};
constant int grid[2][3] = {1, 2, 3, {4}};
constant int *constant cell = &grid[1][0];
constant item items[] = {[1] = {'b', {1, 2, 3}, {[2] = 9}}, {.n = {7}}};

TEST(layout) {
	CHECK(sizeof(item) == 48 && __builtin_offsetof(item, n[1]) == 34 && _Alignof(item) == 16);
	CHECK(sizeof(struct tight) == 5 && sizeof(struct spaced) == 64 && sizeof(struct capped) == 10);
	CHECK(sizeof(struct variant) == 8 && (size_t)&((struct variant *)0)->hi == 6);
}

TEST(constant_data) {
	CHECK(first.next[ZERO].value == 2 && !first.next->next && names[1 + ZERO][0] == 'n');
	CHECK(grid[ZERO][2] == 3 && grid[1][1 + ZERO] == 0 && *cell == 4 && cell[-1] == 3);
	CHECK(sizeof items == 3 * 48 && items[ZERO].tag == 0 && items[1].at.z == 3 && items[1].n[2] == 9 && items[2].n[0] == 7);
}

TEST(initializers) {
	for (int round = 0; round < 2; round++) {
		int a[] = {[4] = 1 + ZERO, 2, [1] = 3}, ranged[6] = {[1 ... 3] = 7, 8};
		CHECK(sizeof a == 24 && a[0] == 0 && a[1] == 3 && a[5] == 2);
		CHECK(ranged[0] == 0 && ranged[3] == 7 && ranged[4] == 8 && ranged[5] == 0);
		struct big b = {{round}, 'x'};
		struct variant v = {.hi = 2, .kind = 1}, w[] = {1, 2, 3, v, {4}};
		CHECK(b.a[99] == 0 && b.a[0] == round && b.c == 'x');
		CHECK(v.whole == 0x20000 && sizeof w == 24 && w[0].hi == 3 && w[1].hi == 2 && w[2].whole == 0);
		char s[] = "abc", t[6] = {"ab"}, u[2][3] = {"abc", "d"}, x[] = {"xy"};
		CHECK(sizeof s == 4 && t[1] == 'b' && t[5] == 0 && u[0][2] == 'c' && u[1][1] == 0 && sizeof x == 3);
		const int table[] = {5, 6, 7};
		int many[80] = {[0 ... 69] = 3};
		CHECK(table[round] == 5 + round && many[69 + ZERO] == 3 && many[70] == 0);
		a[0] = b.a[99] = t[5] = many[69] = many[70] = v.lo = w[2].whole = 9;
	}
}

item shifted(item it, float by) { it.at += by; it.n[0]++; return it; }
float gap(item a, item b) { return a.at.x - b.at.x; }
struct big filled(int x) { struct big b = {0}; b.a[50] = x; return b; }
int peek(item it, item *alias) { alias->tag = 0; return it.tag; }

TEST(values) {
	item a = {'a', (float3)(1), {1}}, b = shifted(shifted(a, 1), 2);
	CHECK(a.at.x == 1 && a.n[0] == 1 && b.at.y == 4 && b.n[0] == 3);
	CHECK(gap(shifted(a, 10), shifted(a, 3)) == 7 && shifted(items[1], 0).n[2] == 9);
	CHECK((ZERO ? a : b).at.x == 4 && filled(3).a[50] + filled(4).a[50] == 7);
	a = b = (item){.tag = 'z'};
	CHECK(a.tag == 'z' && a.at.x == 0 && peek(a, &a) == 'z' && a.tag == 0);
	struct variant v = {0, {{1, 2}}};
	v = (struct variant){v.hi, {{v.kind, v.lo}}};
	CHECK(v.kind == 2 && v.lo == 0 && v.hi == 1);
	v.real = 1;
	struct tight t = {1, v.whole};
	CHECK(t.i == 0x3f800000);
}

TEST(pointers) {
	int a[2][3] = {{1, 2, 3}, {4, 5, 6}}, x = 7, (*row)[3] = a, *p = a[1], *all[] = {&x, p}, **pp = all;
	CHECK(row[1][2] == 6 && p - a[0] == 3 && *--p == 3 && p < a[1] && &a[0][2] == p && sizeof *row == 12);
	**pp += *pp[1];
	CHECK(x == 11 && *(ZERO ? p : &x) == 11 && *(int *)((size_t)p + 4) == 4 && ((uchar *)&x)[0] == 11);
	uint back = 1 + ZERO;
	CHECK(*(p - back) == 2 && ((int[]){8, 9})[back] == 9);
	p = 0;
	CHECK(!p && p == NULL && p != &x && out && 0 != out);
	local int shared[2];
	shared[ZERO] = 5;
	local int *q = shared;
	CHECK(*q++ == 5 && q == &shared[1]);
}
