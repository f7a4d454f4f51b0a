// The codes are counted as they lie, and the counts of eight registers are packed into one.
#include <immintrin.h>

#ifdef __AVX512F__
typedef __m512i ints;
#define ON(name) _mm512_##name

static ints repeated(const void *query) { return _mm512_broadcast_i64x4(_mm256_loadu_si256(query)); }
static ints count(ints v) { return _mm512_popcnt_epi64(v); }
static ints join(ints a, ints b) {
    ints first = _mm512_setr_epi32(0, 8, 1, 9, 2, 10, 3, 11, 16, 24, 17, 25, 18, 26, 19, 27);
    return _mm512_add_epi32(_mm512_permutex2var_epi32(a, first, b), _mm512_permutex2var_epi32(a, first | _mm512_set1_epi32(4), b));
}
#else
typedef __m256i ints;
#define ON(name) _mm256_##name

static ints repeated(const void *query) { return _mm256_loadu_si256(query); }
static ints count(ints v) {
    ints table = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4)), mask = _mm256_set1_epi8(15);
    // With one count above 4 and the other below, their difference is their sum.
    ints above = _mm256_add_epi8(_mm256_set1_epi8(4), table), below = _mm256_sub_epi8(_mm256_set1_epi8(4), table);
    return _mm256_sad_epu8(_mm256_shuffle_epi8(above, v & mask), _mm256_shuffle_epi8(below, _mm256_srli_epi16(v, 4) & mask));
}
static ints join(ints a, ints b) { return _mm256_add_epi32(_mm256_blend_epi32(a, b, 0xf0), _mm256_permute2x128_si256(a, b, 0x21)); }
#endif

typedef ints unaligned __attribute__((aligned(1)));

// The sum of each 128 bits of four registers.
static ints halves(const unaligned *codes, ints query) {
    ints a = ON(packus_epi32)(count(codes[0] ^ query), count(codes[1] ^ query));
    ints b = ON(packus_epi32)(count(codes[2] ^ query), count(codes[3] ^ query));
    return ON(madd_epi16)(ON(packus_epi32)(a, b), ON(set1_epi16)(1));
}

void run(void **arg, const long *global, long first, long end) {
    int *distance = arg[0];
    ints query = repeated(arg[2]);
    for (long id = first; id < end; id += sizeof(ints) / 4) {
        const unaligned *codes = (const unaligned *)((char *)arg[1] + 32 * id);
#pragma GCC unroll 8
        for (int line = 0; line < 8 * sizeof(ints); line += 64) __builtin_prefetch((char *)codes + 2048 + line);
        *(unaligned *)(distance + id) = join(halves(codes, query), halves(codes + 4, query));
    }
}
