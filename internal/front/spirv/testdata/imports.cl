// Built-in functions whose overloads differ only in what a mangled name tells,
// and the instructions that LLVM's tools spell as calls.
#include "check.h"
#define F __attribute__((overloadable))

TEST(signs) {
	const int m = ZERO - 1;
	CHECK(max(m, 1) == 1 && max((uint)m, 1u) == ~0u && min((char)m, (char)1) == -1 && abs((long)m) == 1);
	CHECK(all(clamp((short8)m, (short)-5, (short)5) == (short8)-1) && mul_hi((uint2)m, (uint2)2).y == 1 && mul_hi((int2)m, (int2)2).y == -1);
	CHECK(upsample((char)m, (uchar)2) == -254 && convert_float(m) == -1 && convert_float((uint)m) == 0x1p32f);
	CHECK(convert_uchar4_sat((int4)m).w == 0 && convert_int_sat_rtn(ZERO - 0.5f) == -1 && !any((char2)(1, ZERO)));
	CHECK(select((float2)1, (float2)2, (uint2)(1, m)).x == 1 && ldexp((float4)8, m).z == 4 && isnan((float2)(NAN, ZERO)).x == -1);
}

TEST(pointers) {
	float4 whole; int4 exponent; short shorts[8] = {0, -1, -2, -3, -4, -5, -6, -7};
	CHECK(fract((float4)(ZERO + 2.25f), &whole).y == 0.25f && whole.w == 2);
	CHECK(remquo((float4)(ZERO - 7), (float4)2, &exponent).x == 1 && exponent.z == -4);
	CHECK(vload3(ZERO + 1, shorts).z == -5);
	vstorea_half3_rtz((float3)(1, 2, 3), 1, (half *)shorts);
	CHECK(shorts[4] == 0x3c00 && vloada_half3(1, (half *)shorts).z == 3);
}

TEST(copies) {
	local int2 pairs[2];
	MEMORY[get_local_id(0)] = MEMORY[get_local_id(0) + 4] = get_local_id(0);
	barrier(CLK_GLOBAL_MEM_FENCE);
	event_t e = async_work_group_strided_copy(pairs, (global int2 *)MEMORY, 2, 3, 0);
	wait_group_events(1, &e);
	CHECK(pairs[0].y == 1 && pairs[1].x == 2);
}

TEST(work_items) {
	CHECK(get_global_size(ZERO) == 4 && get_local_size(ZERO + 1) == 1 && get_work_dim() == 1);
	CHECK(get_local_linear_id() == get_local_id(0) && get_global_linear_id() == get_global_id(0) && get_enqueued_local_size(ZERO) == 4);
}

TEST(atomics) {
	local int least; local uint most; local atomic_int word; local atomic_float number;
	const int id = get_local_id(0);
	if (id == 0) least = most = 0, atomic_init(&word, 0), atomic_store(&number, 1.5f);
	work_group_barrier(CLK_LOCAL_MEM_FENCE);
	atomic_min(&least, -id), atomic_max(&most, -id), atomic_fetch_min_explicit(&word, -id, memory_order_relaxed, memory_scope_work_group);
	barrier(CLK_LOCAL_MEM_FENCE);
	CHECK(least == -3 && most == ~0u && atomic_load(&word) == -3);
	barrier(CLK_LOCAL_MEM_FENCE);
	if (id != 0) return;
	float expected = 2;
	CHECK(!atomic_compare_exchange_strong(&number, &expected, 3.0f) && expected == 1.5f);
	CHECK(atomic_compare_exchange_strong(&number, &expected, 3.0f) && atomic_exchange(&number, 0.0f) == 3);
	CHECK(atomic_cmpxchg(&least, -3, 7) == -3 && atomic_dec(&least) == 7 && least == 6);
}

size_t F __spirv_BuiltInGlobalSize(int);
size_t F __spirv_WorkgroupSize_x(void);
uint F __spirv_BuiltInWorkDim(void);
int F __spirv_ocl_s_max(int, int);
uint F __spirv_ocl_u_max(uint, uint);
float F __spirv_ocl_fmax_common(float, float);
int2 F __spirv_ocl_vloadn_Rint2(size_t, const private int *, int);
void F __spirv_ocl_vstore_half_r(float, size_t, private half *, int);
char F __spirv_ConvertFToS_Rchar_sat_rtp(float);
bool F __spirv_IsNan(float);
int F __spirv_AtomicIAdd(local int *, int, int, int);
void F __spirv_ControlBarrier(int, int, int);
local void *F __spirv_GenericCastToPtrExplicit_ToLocal(void *, int);

TEST(instructions) {
	CHECK(__spirv_BuiltInGlobalSize(ZERO) == 4 && __spirv_WorkgroupSize_x() == 4 && __spirv_BuiltInWorkDim() == 1);
	CHECK(__spirv_ocl_s_max(ZERO - 1, 1) == 1 && __spirv_ocl_u_max(ZERO - 1u, 1u) == ~0u && __spirv_ocl_fmax_common(ZERO, 2) == 2);
	CHECK(__spirv_ConvertFToS_Rchar_sat_rtp(ZERO + 1.25f) == 2 && __spirv_ConvertFToS_Rchar_sat_rtp(ZERO - 300.0f) == -128);
	int words[4] = {1, 2, 3, 4}; ushort bits;
	__spirv_ocl_vstore_half_r(ZERO + 1.0001f, 0, (private half *)&bits, 2);
	CHECK(__spirv_ocl_vloadn_Rint2(1, words, 2).y == 4 && bits == 0x3c01 && __spirv_IsNan(NAN) && !__spirv_IsNan(ZERO));

	local int sum;
	if (get_local_id(0) == 0) sum = 0;
	__spirv_ControlBarrier(2, 2, 0x110);
	__spirv_AtomicIAdd(&sum, 2, 0, 5);
	__spirv_ControlBarrier(2, 2, 0x110);
	CHECK(sum == 20 && __spirv_GenericCastToPtrExplicit_ToLocal(&sum, 4) && !__spirv_GenericCastToPtrExplicit_ToLocal(words, 4));
}
