#include "check.h"

typedef struct { char tag; float3 at; short counts[3]; } Point;
typedef struct __attribute__((packed)) { char c; int i; long l[2]; } Packed;
typedef union { float f; uint bits; uchar bytes[4]; } Word;

constant int table[] = {3, 1, 4, 1, 5};
constant Point origin = {7, (float3)(1, 2, -INFINITY), {4, 5, 6}};
constant float odd[] = {-0.0f, __builtin_nanf(""), 0x1p-149f};

static Point moved(Point p, float by) { p.at += by; p.counts[2]++; return p; }
static void swap(int *a, int *b) { int t = *a; *a = *b; *b = t; }

TEST(aggregates) {
	Point p = origin, q = moved(p, 1 + ZERO);
	CHECK(p.counts[2] == 6 && q.counts[2 + ZERO] == 7 && q.at.y == 3 && isinf(q.at.z) && q.tag == 7);
	CHECK(signbit(odd[ZERO]) && isnan(odd[1 + ZERO]) && as_int(odd[2 + ZERO]) == 1);
	Packed k = {1, -2 + ZERO, {3, 4}};
	k.l[1 + ZERO] += k.i;
	CHECK(sizeof k == 21 && k.l[1] == 2 && k.l[0] == 3);
	Word w = {1.0f + ZERO};
	CHECK(w.bits == 0x3f800000 && w.bytes[3 + ZERO] == 0x3f);
	int a[40] = {table[2 + ZERO]};
	swap(a, a + 39 + ZERO);
	CHECK(a[39] == 4 && a[ZERO] == 0);
}

// A module's memory has no types, so these must not be reordered.
TEST(aliasing) {
	global int *i = MEMORY + 2 * get_local_id(0);
	global uchar *bytes = (global uchar *)(i + ZERO);
	*i = 0;
	bytes[1] = 1;
	CHECK(*i == 256);
}

TEST(numbers) {
	int n = -7 + ZERO;
	uchar c = 200 + ZERO;
	ushort s = 65535 + ZERO;
	CHECK(n / 2 == -3 && n % 4 == -3 && n >> 1 == -4 && (uint)n >> 28 == 15 && (long)n * 3 == -21);
	CHECK((char)c == -56 && (uchar)(c + c) == 144 && (ushort)((uint)s * s) == 1);
	CHECK(abs(n) == 7 && max(n, 1) == 1 && max((uint)n, 1u) == (uint)n && clamp(n, -2, 5) == -2 && mul_hi(n, 2) == -1);
	CHECK(upsample((char)c, c) == (short)0xc8c8 && add_sat(c, c) == 255 && popcount(s) == 16 && rotate(c, (uchar)4) == 0x8c);
	CHECK(convert_uchar_sat(n) == 0 && convert_char_sat(c) == 127 && convert_int_rtn(n / 2.0f) == -4 && convert_uchar_sat_rte(300.5f + n) == 255);
	float x = 12.5f + ZERO, nothing = NAN + ZERO, whole;
	int exponent;
	CHECK(fract(x, &whole) == 0.5f && whole == 12 && frexp(x, &exponent) == 0.78125f && exponent == 4 && ldexp(x, n + 6) == 6.25f);
	CHECK(ilogb(nothing) == FP_ILOGBNAN && ilogb((float2)(x, ZERO)).y == FP_ILOGB0 && ilogb(x) == 3);
	CHECK(!(x < nothing) && !(x >= nothing) && x != nothing && isnan(nothing) && fmax(x, nothing) == x);
}

TEST(vectors) {
	int4 v = (int4)(1, -2, 3, -4) + ZERO;
	short4 h = convert_short4(v);
	short4 below = h < (short)0;
	int4 size = select(v, -v, v >> 31);
	CHECK(below.x == 0 && below.y == -1 && size.y == 2 && size.z == 3);
	v.wx = v.xw;
	CHECK(v.x == -4 && v.w == 1 && as_long2(v).y == 0x100000003);
	float3 f = convert_float3(v.xyz);
	CHECK(dot(f, f) == 29 && fmin(f, 0.0f).z == 0);
	global int *mine = MEMORY + 8 * get_local_id(0);
	vstore3(v.zyx, 1, mine);
	CHECK(mine[5] == -4 && vload2(2, mine).x == -2);
	vstore_half_rtp(1.0001f + ZERO, 1, (global half *)mine);
	CHECK(vload_half(1, (global half *)mine) == 1 + 0x1p-10f);
}

TEST(control) {
	int sum = 0;
	for (int i = 0; i < 20 + ZERO && sum < 900; i++) {
		switch (i + 999 + ZERO) {
		case 1000: continue;
		case 1001: sum += 100;
		case 1006: sum += 10; break;
		default: sum++;
		}
	}
	CHECK(sum == 137);
	int a = 1, b = 2;
	for (int i = ZERO; i < 5; i++) swap(&a, &b);
	CHECK(a == 2 && b == 1);
}

TEST(groups) {
	local int tile[4], total;
	int me = get_local_id(0);
	MEMORY[me] = me + 1;
	if (me == 0) total = 0;
	barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
	event_t copied = async_work_group_copy(tile, MEMORY, 4, 0);
	wait_group_events(1, &copied);
	atomic_add(&total, tile[3 - me]);
	atomic_min(MEMORY + 8, -me);
	atomic_cmpxchg(MEMORY + 9, 0, 5);
	barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
	CHECK(total == 10 && MEMORY[8] == -3 && MEMORY[9] == 5 && get_global_size(ZERO) == 4 && get_work_dim() == 1);
}
