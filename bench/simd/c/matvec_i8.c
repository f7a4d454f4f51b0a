// Exact for all bytes, with several rows at once. The rows are a multiple of 16, and n of 64.
#include <immintrin.h>
#include <stdint.h>

#ifdef __AVX512F__
enum { ROWS = 8 };

// VNNI wants one side unsigned. So w has 128 added, and 128 times the sum of x is taken off.
void run(void **arg, const long *global, long first, long end) {
    int *y = arg[0];
    const int8_t *w = arg[1], *x = arg[2];
    long n = *(int *)arg[3];
    __m512i signs = _mm512_set1_epi8(-128), excess = _mm512_setzero_si512();
    for (long k = 0; k < n; k += 64) excess = _mm512_dpbusd_epi32(excess, signs, _mm512_loadu_si512(x + k));
    for (long row = first; row < end; row += ROWS) {
        __m512i sum[ROWS] = {0};
        for (long k = 0; k < n; k += 64) {
            __m512i v = _mm512_loadu_si512(x + k);
#pragma GCC unroll 8
            for (int r = 0; r < ROWS; r++) {
                // GCC copies the sums about if this is an intrinsic.
                __asm__("vpdpbusd %2, %1, %0" : "+v"(sum[r]) : "v"(_mm512_loadu_si512(w + (row + r) * n + k) ^ signs), "v"(v));
            }
        }
#pragma GCC unroll 8
        for (int r = 0; r < ROWS; r++) y[row + r] = _mm512_reduce_add_epi32(_mm512_sub_epi32(sum[r], excess));
    }
}
#else
enum { ROWS = 4 };

static __m256i widened(const int8_t *p) { return _mm256_cvtepi8_epi16(_mm_loadu_si128((const __m128i *)p)); }

// The products are of shorts, since vpmaddubsw saturates, and vpsignb is wrong for -128.
void run(void **arg, const long *global, long first, long end) {
    int *y = arg[0];
    const int8_t *w = arg[1], *x = arg[2];
    long n = *(int *)arg[3];
    __m256i wide[n / 16];
    for (long k = 0; k < n; k += 16) wide[k / 16] = widened(x + k);
    for (long row = first; row < end; row += ROWS) {
        __m256i sum[ROWS] = {0};
        for (long k = 0; k < n; k += 32) {
#pragma GCC unroll 4
            for (int r = 0; r < ROWS; r++) {
                const int8_t *p = w + (row + r) * n + k;
                __m256i low = _mm256_madd_epi16(widened(p), wide[k / 16]), high = _mm256_madd_epi16(widened(p + 16), wide[k / 16 + 1]);
                sum[r] = _mm256_add_epi32(sum[r], _mm256_add_epi32(low, high));
            }
        }
        __m256i all = _mm256_hadd_epi32(_mm256_hadd_epi32(sum[0], sum[1]), _mm256_hadd_epi32(sum[2], sum[3]));
        _mm_storeu_si128((__m128i *)(y + row), _mm_add_epi32(_mm256_castsi256_si128(all), _mm256_extracti128_si256(all, 1)));
    }
}
#endif
