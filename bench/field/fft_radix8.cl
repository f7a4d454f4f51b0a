// global: 32768
// local: 64
// args: f32[524288]=rand f32[524288]=0
// 512-point transforms in three passes of radix 8, with twiddles from sin and cos, and padded rows of local memory.
float2 times(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
#define TWO(a, b) { float2 t = a; a = t + b; b = t - b; }
#define FOUR(a, b, c, d) { TWO(a, c) TWO(b, d) d = (float2)(d.y, -d.x); TWO(a, b) TWO(c, d) }
void eight(float2 *v) {
    for (int i = 0; i < 4; i++) TWO(v[i], v[i + 4])
    v[5] = times(v[5], (float2)(1, -1)) * M_SQRT1_2_F;
    v[6] = (float2)(v[6].y, -v[6].x);
    v[7] = times(v[7], (float2)(-1, -1)) * M_SQRT1_2_F;
    FOUR(v[0], v[1], v[2], v[3]) FOUR(v[4], v[5], v[6], v[7])
}
constant int reversed[8] = {0, 4, 2, 6, 1, 5, 3, 7};
void twiddle(float2 *v, int i, int n) {
    for (int j = 1; j < 8; j++) {
        float angle = -2 * M_PI_F * reversed[j] / n * i;
        v[j] = times(v[j], (float2)(cos(angle), sin(angle)));
    }
}
void exchange(float2 *v, local float *to, int toStep, local float *from, int fromStep) {
    for (int i = 0; i < 8; i++) to[i * toStep] = v[reversed[i]].x;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 8; i++) v[i].x = from[i * fromStep];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 8; i++) to[i * toStep] = v[reversed[i]].y;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 8; i++) v[i].y = from[i * fromStep];
    barrier(CLK_LOCAL_MEM_FENCE);
}
kernel void fft_radix8(global const float2 *in, global float2 *out) {
    int id = get_local_id(0), at = get_group_id(0) * 512 + id, high = id >> 3, low = id & 7;
    local float shared[8 * 8 * 9];
    float2 v[8];
    for (int i = 0; i < 8; i++) v[i] = in[at + 64 * i];
    eight(v);
    twiddle(v, id, 512);
    exchange(v, &shared[high * 8 + low], 66, &shared[low * 66 + high], 8);
    eight(v);
    twiddle(v, high, 64);
    exchange(v, &shared[high * 8 + low], 72, &shared[high * 72 + low], 8);
    eight(v);
    for (int i = 0; i < 8; i++) out[at + 64 * i] = v[reversed[i]];
}
