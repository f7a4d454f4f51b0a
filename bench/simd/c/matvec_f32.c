// Eight rows at once, which share each load of x. The rows and n are multiples of 16.
#include <immintrin.h>

#ifdef __AVX512F__
typedef __m512 floats;
#define ON(name) _mm512_##name
static float total(floats v) { return _mm512_reduce_add_ps(v); }
#else
typedef __m256 floats;
#define ON(name) _mm256_##name
static float total(floats v) {
    __m128 h = _mm256_castps256_ps128(v) + _mm256_extractf128_ps(v, 1);
    h += _mm_movehl_ps(h, h);
    return h[0] + h[1];
}
#endif

enum { ROWS = 8, LANES = sizeof(floats) / 4 };

void run(void **arg, const long *global, long first, long end) {
    float *y = arg[0];
    const float *w = arg[1], *x = arg[2];
    long n = *(int *)arg[3];
    for (long row = first; row < end; row += ROWS) {
        floats sum[ROWS] = {0};
        for (long k = 0; k < n; k += LANES) {
            floats v = ON(loadu_ps)(x + k);
#pragma GCC unroll 8
            for (int r = 0; r < ROWS; r++) sum[r] = ON(fmadd_ps)(ON(loadu_ps)(w + (row + r) * n + k), v, sum[r]);
        }
#pragma GCC unroll 8
        for (int r = 0; r < ROWS; r++) y[row + r] = total(sum[r]);
    }
}
