// Even and odd pixels have shorts of their own, so nothing is shuffled, and one product of
// pairs weighs two neighbours. The width is a multiple of 64.
#include <immintrin.h>

#ifdef __AVX512F__
typedef __m512i ints;
#define ON(name) _mm512_##name
#else
typedef __m256i ints;
#define ON(name) _mm256_##name
#endif

typedef ints unaligned __attribute__((aligned(1)));
typedef unsigned char pixel;
typedef pixel pixels __attribute__((vector_size(sizeof(ints))));

// The pixels one to the side of those at p. At an edge, they are made from those by a shuffle.
static inline ints beside(const pixel *p, int side, int edge) {
    if (!edge) return *(const unaligned *)(p + side);
    pixels order;
    for (int i = 0; i < (int)sizeof(ints); i++) order[i] = i + side < 0 || i + side == sizeof(ints) ? i : i + side;
    return (ints)__builtin_shuffle((pixels) * (const unaligned *)p, order);
}

static inline void blur(const pixel *rows[3], pixel *out, int x, int first, int last) {
    ints even = ON(set1_epi16)(8), odd = even;
#pragma GCC unroll 3
    for (int j = 0; j < 3; j++) {
        ints weights = ON(set1_epi8)(j == 1 ? 2 : 1), middle = ON(maddubs_epi16)(*(const unaligned *)(rows[j] + x), weights);
        even = ON(add_epi16)(even, ON(add_epi16)(middle, ON(maddubs_epi16)(beside(rows[j] + x, -1, first), weights)));
        odd = ON(add_epi16)(odd, ON(add_epi16)(middle, ON(maddubs_epi16)(beside(rows[j] + x, 1, last), weights)));
    }
    *(unaligned *)(out + x) = ON(srli_epi16)(even, 4) | (ON(slli_epi16)(odd, 4) & ON(set1_epi16)(-256));
}

void run(void **arg, const long *global, long first, long end) {
    const pixel *in = arg[0];
    int w = *(int *)arg[2], h = *(int *)arg[3], step = sizeof(ints);
    for (long y = first; y < end; y++) {
        const pixel *rows[3] = {in + (y - (y > 0)) * w, in + y * w, in + (y + (y < h - 1)) * w};
        pixel *out = (pixel *)arg[1] + y * w;
        blur(rows, out, 0, 1, 0);
        for (int x = step; x < w - step; x += step) blur(rows, out, x, 0, 0);
        blur(rows, out, w - step, 0, 1);
    }
}
