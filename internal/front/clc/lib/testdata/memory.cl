short shorts[20];
for (int i = 0; i < 20; i++) shorts[i] = -i;
CHECK(all(vload3(zero + 2, shorts) == (short3)(-6, -7, -8)) && vload16(0, shorts + 1).sf == -16);
vstore3((short3)(1, 2, 3), zero + 1, shorts);
CHECK(shorts[2] == -2 && shorts[3] == 1 && shorts[5] == 3 && shorts[6] == -6);

private half *halves = (private half *)shorts;
vstorea_half3((float3)(1, 2, 3), 1, halves);
CHECK(shorts[4] == 0x3c00 && shorts[7] == -7 && vloada_half3(1, halves).z == 3 && vload_half(5, halves) == 2);
vstore_half2_rtp((double2)(1 + 0x1p-40, -1e9) + zero, 0, halves);
CHECK(all(vload_half2(0, halves) == (float2)(1 + 0x1p-10f, -65504)));
vstore_half(1 + 0x1p-11 + 0x1p-40 + zero, 0, halves);
CHECK(shorts[0] == 0x3c01);

local int shared;
int own;
int *p = id % 3 == 0 ? (int *)memory : id % 3 == 1 ? (int *)&shared : (int *)&own;
CHECK(to_global(p) == (id % 3 == 0 ? memory : NULL));
CHECK((to_local(p) != NULL) == (id % 3 == 1) && (to_private(p) != NULL) == (id % 3 == 2));
CHECK(get_fence(p) == (id % 3 == 1 ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE));

int3 exponents;
half2 wholes;
CHECK(all(frexp((float3)(1, 6, 0.25f) + zero, &exponents) == (float3)(0.5f, 0.75f, 0.5f)) && all(exponents == (int3)(1, 3, -1)));
CHECK(all(modf((half2)(1.5, -2.25), &wholes) == (half2)(0.5, -0.25)) && all(wholes == (half2)(1, -2)));
