#define NEAR(x, y) all(isless(fabs((x) - (y)), 1e-6f) != (int4)0)
float4 v = (float4)(3, -4, 12, 0) + zero, w = (float4)(1, 2, 3, 4);
CHECK(dot(v, w) == 31 && dot(v.x, w.y) == 6 && all(cross(v, w) == (float4)(-36, 3, 10, 0)));
CHECK(length(v) == 13 && length(v.y) == 4 && distance(v.xy + w.xy, w.xy) == 5 && fast_length(v.xy) == 5);
CHECK(length(v * 0x1p120f) == 13 * 0x1p120f && length(v * 0x1p-145f) == 13 * 0x1p-145f && length(v * 0) == 0);
CHECK(length(convert_double4(v) * 0x1p1000) == 13 * 0x1p1000 && length(convert_half4(v * 1000)) == 13000);
CHECK(NEAR(normalize(v), v / 13) && NEAR(fast_normalize(v), v / 13));
CHECK(NEAR(normalize(v * 0x1p120f), v / 13) && NEAR(normalize(v * 0x1p-149f), v / 13));
CHECK(all(normalize(v * 0) == 0) && all(fast_normalize(v * 0) == 0));
CHECK(NEAR(normalize((float4)(INFINITY, -INFINITY, v.z, MAXFLOAT)), (float4)(M_SQRT1_2_F, -M_SQRT1_2_F, 0, 0)));
CHECK(all(isnan(normalize((float3)(NAN, INFINITY, v.x)))));

CHECK(all(clamp(v, 0, 5) == (float4)(3, 0, 5, 0)) && all(mix(v, w, 0.5f) == (float4)(2, -1, 7.5f, 2)));
CHECK(all(step(3.0f, v) == (float4)(1, 0, 1, 0)) && all(smoothstep(1.0f, 3.0f, w) == (float4)(0, 0.5f, 1, 1)));
CHECK(all(sign(v) == (float4)(1, -1, 1, 0)) && signbit(sign(-v.w)) && sign(NAN + v.x) == 0);
CHECK(all(max(v, w) == (float4)(3, 2, 12, 4)) && all(min(v, 1.0f) == (float4)(1, -4, 1, 0)));
CHECK(NEAR(radians(degrees(w / 4)), w / 4) && degrees(M_PI + zero) == 180);
CHECK(mad24(zero - 3, 5, 1) == -14 && mul24(zero + 4096u, 4096u) == 1u << 24);

// A float would round this sum to a tie.
CHECK(fma((half)(1 + 0x1p-10 + zero), (half)1.5, (half)-0x1p-24) == (half)(1.5 + 0x1p-10));
CHECK(fma(1 + 0x1p-12f + zero, 1 - 0x1p-12f, -1.0f) == -0x1p-24f);

double4 odd = (double4)(NAN, -INFINITY, 0x1p-1030, 1) + zero;
CHECK(all(isnan(odd) == (long4)(-1, 0, 0, 0)) && all(isinf(odd) == (long4)(0, -1, 0, 0)) && isinf(odd.y) == 1);
CHECK(all(isfinite(odd) == (long4)(0, 0, -1, -1)) && all(isnormal(odd) == (long4)(0, 0, 0, -1)));
CHECK(all(isnormal((half2)(0x1p-15, 0x1p-14)) == (short2)(0, -1)) && all(signbit(odd.yz) == (long2)(-1, 0)));
CHECK(all(islessgreater(odd, 1) == (long4)(0, -1, -1, 0)) && all(isnotequal(odd, 1) == (long4)(-1, -1, -1, 0)));
CHECK(all(isgreaterequal(odd, 1) == (long4)(0, 0, 0, -1)) && all(isunordered(odd, odd.wzyx) == (long4)(-1, 0, 0, -1)));
CHECK(any((char2)(1, zero - 1)) && !any((char2)(1, zero)) && !all((long3)(-1, -1, zero)));
CHECK(bitselect(v.x, v.y, -0.0f) == -3);

CHECK(all(shuffle(v, (uint2)(6, 1) + zero) == (float2)(12, -4)) && shuffle(v.xy, (uint8)id).s7 == (id % 2 ? -4 : 3));
CHECK(all(shuffle2(v, w, (uint4)(7, 0, 12, 2) + zero) == (float4)(4, 3, 1, 12)) && shuffle2(v, w, (uint2)(5, 0)).x == 2);
