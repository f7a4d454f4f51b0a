// global: 61440
// local: 120
// args: f32[368640]=rand f32[368640]=0 f32[720]=rand
// 360-point transforms of radices 5, 4, 3, 3 and 2, in which some passes leave part of the group idle.
float2 times(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
float2 across(float2 a) { return (float2)(a.y, -a.x); }
void radix2(float2 *v) { float2 t = v[0]; v[0] = t + v[1]; v[1] = t - v[1]; }
void radix3(float2 *v) {
    float2 s = v[1] + v[2], d = 0.8660254f * across(v[1] - v[2]), m = v[0] - 0.5f * s;
    v[0] += s; v[1] = m + d; v[2] = m - d;
}
void radix4(float2 *v) {
    float2 p = v[0] + v[2], q = v[0] - v[2], r = v[1] + v[3], s = across(v[1] - v[3]);
    v[0] = p + r; v[1] = q + s; v[2] = p - r; v[3] = q - s;
}
void radix5(float2 *v) {
    float2 a = v[1] + v[4], b = v[2] + v[3], c = v[1] - v[4], d = v[2] - v[3];
    float2 p = v[0] + 0.309017f * a - 0.809017f * b, q = v[0] - 0.809017f * a + 0.309017f * b;
    float2 r = across(0.9510565f * c + 0.5877853f * d), s = across(0.5877853f * c - 0.9510565f * d);
    v[0] += a + b; v[1] = p + r; v[2] = q + s; v[3] = q - s; v[4] = p - r;
}
#define READ(R, L, id, v) if (id < 360 / R) { \
    uint stage = (id) % L; \
    for (int r = 0; r < R; r++) (v)[r] = data[id + r * (360 / R)]; \
    if (L > 1) for (int r = 1; r < R; r++) (v)[r] = times((v)[r], table[stage + L * r - 1]); \
    radix##R(v); }
#define WRITE(R, L, id, v) if (id < 360 / R) { \
    uint stage = (id) % L, to = stage + (id - stage) * R; \
    for (int r = 0; r < R; r++) data[to + r * L] = (v)[r]; }
#define WAIT barrier(CLK_LOCAL_MEM_FENCE);
#define PASS(R, L) READ(R, L, me, v) WAIT WRITE(R, L, me, v) WAIT
kernel void fft_360(global const float2 *in, global float2 *out, global const float2 *table) {
    local float2 data[360];
    uint me = get_local_id(0), first = get_group_id(0) * 360;
    float2 v[5] = {0};
    for (uint k = 0; k < 3; k++) data[me + 120 * k] = in[first + me + 120 * k];
    WAIT PASS(5, 1) PASS(4, 5) PASS(3, 20) PASS(3, 60)
    READ(2, 180, me, v) READ(2, 180, me + 120, v + 2) WAIT WRITE(2, 180, me, v) WRITE(2, 180, me + 120, v + 2) WAIT
    for (uint k = 0; k < 3; k++) out[first + me + 120 * k] = data[me + 120 * k];
}
