// global: 32768
// local: 128
// args: f32[524288]=rand f32[524288]=0 f32[2048]=rand u32=256
// 1024-point transforms in five passes of radix 4, two butterflies to an item, with real and imaginary parts exchanged in turn.
void radix4(float2 *a, float2 *b, float2 *c, float2 *d) {
    float2 p = *a + *c, q = *a - *c, r = *b + *d, s = (float2)((*b).y - (*d).y, (*d).x - (*b).x);
    *a = p + r; *b = q + s; *c = p - r; *d = q - s;
}
void turn(float2 *v, float2 w) { *v = (float2)(w.x * (*v).x - w.y * (*v).y, w.y * (*v).x + w.x * (*v).y); }
#define TWIDDLE(L, j, R) \
    turn(&R[1], twiddles[L - 1 + 3 * ((2 * me + j) % L) + 0]); \
    turn(&R[2], twiddles[L - 1 + 3 * ((2 * me + j) % L) + 1]); \
    turn(&R[3], twiddles[L - 1 + 3 * ((2 * me + j) % L) + 2]);
#define PUT(L, j, R, part) \
    lds[((2 * me + j) / L) * (4 * L) + (2 * me + j) % L + 0] = R[0].part; \
    lds[((2 * me + j) / L) * (4 * L) + (2 * me + j) % L + L] = R[1].part; \
    lds[((2 * me + j) / L) * (4 * L) + (2 * me + j) % L + 2 * L] = R[2].part; \
    lds[((2 * me + j) / L) * (4 * L) + (2 * me + j) % L + 3 * L] = R[3].part;
#define EXCHANGE(L, part) \
    if (rw) { PUT(L, 0, A, part) PUT(L, 1, B, part) } \
    barrier(CLK_LOCAL_MEM_FENCE); \
    if (rw) { \
        A[0].part = lds[me * 2]; B[0].part = lds[me * 2 + 1]; A[1].part = lds[me * 2 + 256]; B[1].part = lds[me * 2 + 257]; \
        A[2].part = lds[me * 2 + 512]; B[2].part = lds[me * 2 + 513]; A[3].part = lds[me * 2 + 768]; B[3].part = lds[me * 2 + 769]; \
    } \
    barrier(CLK_LOCAL_MEM_FENCE);
#define BUTTERFLIES radix4(A, A + 1, A + 2, A + 3); radix4(B, B + 1, B + 2, B + 3);
#define PASS(L) TWIDDLE(L, 0, A) TWIDDLE(L, 1, B) BUTTERFLIES EXCHANGE(L, x) EXCHANGE(L, y)
kernel __attribute__((reqd_work_group_size(128, 1, 1)))
void fft_stockham(global const float2 *restrict in, global float2 *restrict out, constant float2 *twiddles, uint batches) {
    uint me = get_local_id(0), batch = get_group_id(0);
    local float lds[1024];
    uint rw = me < (batches - batch) * 128 ? 1 : 0;
    float2 A[4] = {0}, B[4] = {0};
    in += batch * 1024; out += batch * 1024;
    if (rw) for (int r = 0; r < 4; r++) { A[r] = in[me * 2 + 256 * r]; B[r] = in[me * 2 + 1 + 256 * r]; }
    BUTTERFLIES EXCHANGE(1, x) EXCHANGE(1, y)
    PASS(4) PASS(16) PASS(64)
    TWIDDLE(256, 0, A) TWIDDLE(256, 1, B) BUTTERFLIES
    if (rw) for (int r = 0; r < 4; r++) ((global float4 *)out)[me + 128 * r] = (float4)(A[r], B[r]);
}
