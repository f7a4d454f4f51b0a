// A lane for each of several blocks of a row. All that depends only on x is done once: its
// bytes are put in the order of the registers, and the 8 that each nibble has too much is
// multiplied out. The blocks are a multiple of 16.
#include <immintrin.h>
#include <stdint.h>
#include <string.h>

typedef struct { uint16_t scale; uint8_t q[16]; } nibbles;
typedef struct { uint16_t scale; int8_t q[32]; } bytes;

static __m128i quants(const nibbles *p) { return _mm_loadu_si128((const __m128i *)p->q); }

#ifdef __AVX512F__
typedef __m512i ints;
typedef __m512 floats;
#define ON(name) _mm512_##name

// The products of blocks 0, 4, 8 and 12, as four sums for each.
static ints products(const nibbles *p, ints low, ints high) {
    ints q = _mm512_inserti32x4(_mm512_castsi128_si512(quants(p)), quants(p + 4), 1), mask = _mm512_set1_epi8(15);
    q = _mm512_inserti32x4(_mm512_inserti32x4(q, quants(p + 8), 2), quants(p + 12), 3);
    return _mm512_dpbusd_epi32(_mm512_dpbusd_epi32(_mm512_setzero_si512(), q & mask, low), _mm512_srli_epi16(q, 4) & mask, high);
}
static ints fold(ints a, ints b) { return _mm512_madd_epi16(_mm512_packs_epi32(a, b), _mm512_set1_epi16(1)); }
static ints dots(const ints p[4]) { return fold(fold(p[0], p[1]), fold(p[2], p[3])); }
// A permute picks the scales of eight blocks out of the 128 bytes that start at the first.
static __m256i scale_bits(const nibbles *p) {
    ints at = _mm512_broadcast_i32x4(_mm_setr_epi16(0, 9, 18, 27, 36, 45, 54, 63));
    ints low = _mm512_permutex2var_epi16(_mm512_loadu_si512(p), at, _mm512_loadu_si512((char *)p + 64));
    ints high = _mm512_permutex2var_epi16(_mm512_loadu_si512(p + 8), at, _mm512_loadu_si512((char *)(p + 8) + 64));
    __m256i bits = _mm256_blend_epi32(_mm512_castsi512_si256(low), _mm512_castsi512_si256(high), 0xf0);
    return bits & _mm256_set1_epi16(0x3ff) | _mm256_set1_epi16(0x3c00);
}
#else
typedef __m256i ints;
typedef __m256 floats;
#define ON(name) _mm256_##name

// The products of blocks 0 and 4, as eight shorts for each.
static ints products(const nibbles *p, ints low, ints high) {
    ints q = _mm256_set_m128i(quants(p + 4), quants(p)), mask = _mm256_set1_epi8(15);
    return _mm256_add_epi16(_mm256_maddubs_epi16(q & mask, low), _mm256_maddubs_epi16(_mm256_srli_epi16(q, 4) & mask, high));
}
static ints dots(const ints p[4]) {
    return _mm256_madd_epi16(_mm256_hadd_epi16(_mm256_hadd_epi16(p[0], p[1]), _mm256_hadd_epi16(p[2], p[3])), _mm256_set1_epi16(1));
}
// Short i of the 16 bytes that start at 16 * i is the scale of block i, so blends collect them.
static __m128i scale_bits(const nibbles *p) {
#define AT(i) _mm256_loadu_si256((const ints *)p + (i))
    ints all = _mm256_blend_epi32(_mm256_blend_epi32(AT(0), AT(1), 0x22), _mm256_blend_epi32(AT(2), AT(3), 0x88), 0xcc);
    __m128i bits = _mm_blend_epi16(_mm256_castsi256_si128(all), _mm256_extracti128_si256(all, 1), 0xaa);
    return bits & _mm_set1_epi16(0x3ff) | _mm_set1_epi16(0x3c00);
}
#endif

enum { LANES = sizeof(ints) / 4 };

typedef struct { ints low[4], high[4], excess; floats scale; } prepared;

static void prepare(prepared *to, const bytes *x) {
    for (int b = 0; b < LANES; b++) {
        memcpy((char *)&to->low[b % 4] + b / 4 * 16, x[b].q, 16);
        memcpy((char *)&to->high[b % 4] + b / 4 * 16, x[b].q + 16, 16);
        int excess = 0;
        for (int j = 0; j < 32; j++) excess += 8 * x[b].q[j];
        memcpy((char *)&to->excess + 4 * b, &excess, 4);
        to->scale[b] = _cvtsh_ss(x[b].scale & 0x3ff | 0x3c00);
    }
}

void run(void **arg, const long *global, long first, long end) {
    float *y = arg[0];
    const nibbles *w = arg[1];
    long blocks = *(int *)arg[3];
    prepared x[blocks / LANES];
    for (long i = 0; i < blocks / LANES; i++) prepare(&x[i], (bytes *)arg[2] + i * LANES);
    for (long row = first; row < end; row++) {
        floats sum = {0};
        const nibbles *p = w + row * blocks;
        for (const prepared *v = x; v < x + blocks / LANES; v++, p += LANES) {
#pragma GCC unroll 5
            for (int line = 0; line < LANES * sizeof *p; line += 64) __builtin_prefetch((char *)p + 2048 + line);
            ints parts[4];
#pragma GCC unroll 4
            for (int j = 0; j < 4; j++) parts[j] = products(p + j, v->low[j], v->high[j]);
            floats dot = ON(cvtepi32_ps)(ON(sub_epi32)(dots(parts), v->excess));
            sum = ON(fmadd_ps)(dot, ON(cvtph_ps)(scale_bits(p)) * v->scale, sum);
        }
        float total = 0;
        for (int i = 0; i < LANES; i++) total += sum[i];
        y[row] = total;
    }
}
