#include "check.h"

constant float4 weights = (float4)(1, (float2)(2, 3), 4) * 2.0f;
typedef int quad __attribute__((ext_vector_type(4)));

TEST(literals) {
	int4 v = (int4)(1, 2, 3, 4) + ZERO, braces = {1, 2, 3, 4}, ones = (int4)true, splat = 7;
	quad q = v;
	SAME(braces, q);
	SAME(ones, -1);
	SAME((int4)(true) + true, 2);
	SAME(splat, (int4)(7.9f));
	SAME((int8)(v.wz, 0, v, 9), (int8)(4, 3, 0, 1, 2, 3, 4, 9));
	SAME(weights.wzyx, (float4)(8, 6, 4, 2));
	CHECK((int4)(1, 2, 3, 4).z == 3 && ((int2){5, 6}).y == 6 && weights.hi.x == 6);
	CHECK(vec_step(int3) == 4 && vec_step(v.xy) == 2 && vec_step(float) == 1 && sizeof(char3) == 4);
}

TEST(swizzles) {
	int8 v = (int8)(0, 1, 2, 3, 4, 5, 6, 7) + ZERO;
	SAME(v.odd, (int4)(1, 3, 5, 7));
	SAME(v.hi.even, v.s46);
	SAME(v.S7700.xz, (int2)(7, 0));
	v.lo.yx = v.lo.xy;
	v.odd.hi += 10;
	v.s2++;
	SAME(v, (int8)(1, 0, 3, 3, 4, 15, 6, 17));
	int3 t = v.s012;
	t.hi = (int2)(8, 9);
	SAME(t, (int3)(1, 0, 8));
	v[1 + ZERO] = 42;
	v.hi[2 + ZERO] += 1;
	CHECK(v[1] == 42 && v[6 + ZERO] == 7 && (v + 1)[ZERO] == 2);
	int4 memory[2] = {(int4)(0), (int4)(1)};
	memory[ZERO].wy = (int2)(5, 6);
	memory[1][3 + ZERO] = 9;
	SAME((int8)(memory[0], memory[1]), (int8)(0, 6, 0, 5, 1, 1, 1, 9));
}

TEST(operators) {
	uchar2 u = (uchar2)(200, 3) + (uchar)ZERO;
	char2 c = (char2)(-128, 5) + (char)ZERO;
	SAME(u + u, (uchar2)(144, 6));
	SAME(u << (uchar2)(9, 7), (uchar2)(144, 128));
	SAME(c >> 9, (char2)(-64, 2));
	SAME(-c, (char2)(-128, -5));
	SAME(~u, (uchar2)(55, 252));
	SAME(u > (uchar)100, (char2)(-1, 0));
	float2 f = (float2)(0, 2) + ZERO;
	SAME(!f, (int2)(-1, 0));
	SAME(f && 1.0f, (int2)(0, -1));
	SAME(f || f.yx, -1);
	SAME(f < 1 ? f + 5 : 0.5f, (float2)(5, 0.5f));
	SAME((uint2)(1, 0x80000000) + ZERO ? 1.0f : 2.0f, (float2)(2, 1));
	SAME(ZERO ? f : 3, (float2)(3));
	long2 l = (long2)(1, 2) + ZERO;
	CHECK(sizeof(l == l) == 16 && (l++ == 1).x == -1 && l.y == 3);
}

TEST(reinterpreting) {
	uint x = 0x80ff7f01 + ZERO;
	SAME(as_char4(x), (char4)(1, 127, -1, -128));
	SAME(as_ushort2(x), (ushort2)(0x7f01, 0x80ff));
	CHECK(as_uint(as_char4(x)) == x && as_long((uint2)(x, 1)) == 0x180ff7f01);
	SAME(as_short2(as_char4(x).wzyx), (short2)(-128, 0x017f));
	SAME(as_int2(-2L + ZERO), (int2)(-2, -1));
	SAME(as_float3((int4)(0x3f800000 + ZERO)), 1.0f);
	SAME(__builtin_shufflevector((int2)(1, 2), (int2)(3, x), 2, 0, 1, 2), (int4)(3, 1, 2, 3));
	SAME(__builtin_convertvector((float2)(1.5f, -2.5f) + ZERO, int2), (int2)(1, -2));
}
