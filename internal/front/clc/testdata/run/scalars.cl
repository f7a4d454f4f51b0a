#include "check.h"
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

TEST(literals) {
	CHECK(sizeof(2147483647) == 4 && sizeof(2147483648) == 8 && sizeof(0x80000000) == 4);
	CHECK(-1 > 0x80000000 && -1 < 2147483648 && -1 > 1u && -1L < 1u);
	CHECK(010 == 8 && 0b101 == 5 && 0XfUL == 15 && 0 == 00);
	CHECK('a' == 97 && '\n' == 10 && '\377' == -1 && '\x41' == 'A' && '\'' == 39 && sizeof('a') == 4);
	CHECK(0x1.8p1f == 3 && .5e1 == 5 && 1.f == 1 && sizeof(1.0) == 8 && 0.1f != 0.1);
	CHECK(sizeof("a" "b\0c") == 5 && "xyz"[1] == 'y' && 2["xyz"] == 'z' && __func__[0] == 'l');
	CHECK(INT_MIN < 0 && sizeof(INT_MIN) == 4 && LONG_MIN < INT_MIN && ULONG_MAX == -1 && NAN != NAN);
	CHECK(as_uint(INFINITY) == 0x7f800000 && as_uint(FLT_MAX) == 0x7f7fffff && as_uint(M_PI_F) == 0x40490fdb);
	CHECK(as_ulong(M_PI) == 0x400921fb54442d18 && as_float(1) == 0x1p-149f && as_uint(-0.0f) == 1u << 31);
}

TEST(narrow_integers) {
	char c = 127 + ZERO;
	uchar u = 200 + ZERO;
	CHECK(c + 1 == 128 && u + u == 400 && ~u == -201 && -u == -200 && u << 8 == 51200);
	CHECK(++c == -128 && c-- == -128 && c == 127);
	u += 100;
	CHECK(u == 44);
	u *= 1.5f;
	CHECK(u == 66);
	short s = -3 + ZERO;
	s /= 2u;
	CHECK(s == -2 && (ulong)s == -2UL && (ushort)s == 65534);
	CHECK((1 << (33 + ZERO)) == 2 && (1L << (33 + ZERO)) == 0x200000000 && (-8 >> (1L + ZERO)) == -4);
}

TEST(bools) {
	bool b = 256 + ZERO, f = 0.25f + ZERO, p = out, nan = NAN + ZERO, minus_zero = -(float)ZERO;
	CHECK(b == 1 && f == 1 && p == 1 && nan && !minus_zero && b + b == 2 && sizeof(b) == 1);
	b++;
	CHECK(b == 1);
	b ^= 1;
	CHECK(!b && !!(2 + ZERO) == 1 && (b ? 1 : 2.5f) == 2.5f && !(NAN + ZERO) == 0);
	CHECK(!(NAN + ZERO < 1) && !(NAN + ZERO >= 1) && (char)(ZERO + 256) == 0 && !(char)(ZERO + 256));
}

int bump(int *p) { return ++*p; }

TEST(evaluation_order) {
	int n = 0, a[3] = {0};
	CHECK((ZERO && bump(&n)) == 0 && (!ZERO || bump(&n)) == 1 && n == 0);
	CHECK((ZERO ? bump(&n) : 7) == 7 && n == 0);
	a[bump(&n)] += 5;
	CHECK(n == 1 && a[1] == 5);
	n += bump(&n);
	CHECK(n == 4);
	CHECK((n++, n++, n) == 6 && sizeof(n++) == 4 && n == 6);
	CHECK((bump(&n) ?: 99) == 7 && (ZERO ?: 99) == 99);
	int i = 0, j = 10;
	a[i++] += j++ + (n -= 2);
	CHECK(a[0] == 15 && i == 1 && j == 11 && a[i++]++ == 5 && a[1] == 6);
}

float unfused(float a, float b, float c) {
#pragma OPENCL FP_CONTRACT OFF
	return a * b + c;
}

TEST(contraction) {
	float a = 1 + 0x1p-12f + ZERO, c = 1 + 0x1p-11f, tail = 0x1p-24f;
	CHECK(unfused(a, a, -c) == 0);
	CHECK(a * a - c == tail && c - a * a == -tail && -c + a * a == tail);
	c -= a * a;
	CHECK(c == -tail);
}

enum colour { RED, GREEN = 5, BLUE, DARK = -1 };
typedef enum { SMALL, LARGE = 0x80000000 } size;
enum __attribute__((packed)) tiny { T = 200 };

TEST(enums_and_scopes) {
	enum colour c = BLUE + ZERO;
	CHECK(c == 6 && DARK < c && sizeof(size) == 4 && (size)-1 > 0 && sizeof(enum tiny) == 1);
	typedef short word;
	{
		int word = 3, size = word * 2, min = 1;
		enum { RED = 9 };
		CHECK(size == 6 && RED == 9 && min);
	}
	word w = RED;
	const int n = 2 + 1;
	int table[n * 2];
	CHECK(sizeof w == 2 && sizeof table == 24 && min(1, 2) == 1);
}

#define SWAP(a, b) ({ __typeof__(a) t = a; a = b; b = t; })
int __attribute__((overloadable)) which(int x) { return 1; }
int __attribute__((overloadable)) which(float x) { return 2; }
int __attribute__((overloadable)) which(float4 x) { return 3; }
int __attribute__((overloadable)) which(global int *x) { return 4; }
int __attribute__((overloadable)) which(constant char *x) { return 5; }

TEST(extensions) {
	long a = 1, b = 2;
	CHECK(SWAP(a, b) == 1 && a == 2);
	CHECK(which('a') == 1 && which((char)1) == 1 && which(1.f) == 2 && which((float4)0) == 3);
	CHECK(which(out) == 4 && which("s") == 5 && (which)(1) == 1);
	CHECK(_Generic(a, int: 1, long: 2, default: 3) == 2 && _Generic(1.f, default: 3, int: 1) == 3);
	CHECK(__builtin_expect(a == 2, 1) && __builtin_clz(1 + ZERO) == 31 && __builtin_popcountl(-1L + ZERO) == 64);
	CHECK(__builtin_types_compatible_p(uint, unsigned) && __builtin_sqrtf(4 + ZERO) == 2);
	CHECK(__builtin_bswap32(0x01020304 + ZERO) == 0x04030201 && __builtin_bswap16(0x0102) == 0x0201);
	CHECK(__builtin_bswap64(1 + ZERO) == 1L << 56 && __builtin_abs(ZERO - 3) == 3 && __builtin_rotateleft32(3, 31) == 0x80000001);
	uchar bytes[7];
	__builtin_memset(bytes, 0xfe, 7);
	__builtin_memcpy(bytes + 1, &a, 4);
	CHECK(bytes[0] == 0xfe && bytes[1] == 2 && bytes[4] == 0 && bytes[6] == 0xfe);
	_Static_assert(sizeof(long) == 8, "long");
}

uint __attribute__((overloadable)) mul_hi(uint, uint);
long __attribute__((overloadable)) popcount(global int *p) { return 99; }

TEST(built_in_names) {
	CHECK(mul_hi(1u << 31, 4u + ZERO) == 2 && popcount(out) == 99 && popcount(7 + ZERO) == 3);
}

TEST(inner_prototype) {
	int later(int);
	CHECK(later(1) == 2);
}

int later(int x) { return x + 1; }
