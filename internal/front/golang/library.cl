// What translated kernels may use besides the prelude. Blank lines part the definitions,
// and each is printed only if its name is used: that of its macro, function or type, which
// starts with go_. One with $F stands for float and for double, one with
// $I for int and for long, and one with $A for each atomic function. $U is the unsigned
// type of the same size, and $C the complex one. Arguments of macros have no side effects.

typedef struct { $F re, im; } $C;

// A positive finite float is its 24 bits of mantissa, with the first set, times a power of two.
#define go_leading(bits) max((int)clz(bits) - 8, 0)

#define go_mantissa(bits) (((bits) << go_leading(bits) & 0x7fffff) | 0x800000)

#define go_exponent(bits) ((int)((bits) << go_leading(bits) >> 23) - go_leading(bits) - 127)

// Where the device's quotient may be a few units off, it is only an estimate. That is put a
// little too low, and the remainder, which is small and so exact in 32 bits, makes it good.
#ifdef __CLEAT_LOOSE_DIVISION__
static inline float go_div32(float a, float b) {
    uint x = as_uint(a) & 0x7fffffff, y = as_uint(b) & 0x7fffffff;
    if (x - 1 >= 0x7f7fffff || y - 1 >= 0x7f7fffff) return a / b;
    uint m = go_mantissa(x), n = go_mantissa(y), less = m < n;
    int e = go_exponent(x) - go_exponent(y) + 127 - (int)less;
    m <<= less;
    // The quotient has two bits too many, and the last also tells of any remainder.
    uint q = (uint)((float)m / (float)n * 0x1p25f) - 64, r = (m << 25) - q * n;
    q = (q + r / n) | (r % n != 0);
    // A denormal loses more bits. A tie goes to the even number, and a carry to the exponent.
    int drop = clamp(3 - e, 2, 28);
    q = (q + (1u << (drop - 1)) - 1 + (q >> drop & 1)) >> drop;
    uint bits = e > 254 ? 0x7f800000 : ((uint)max(e - 1, 0) << 23) + q;
    return as_float(bits | ((as_uint(a) ^ as_uint(b)) & 0x80000000));
}
#else
#define go_div32(a, b) ((a) / (b))
#endif

// The same for a square root, which has one bit too many, and is never a tie.
#ifdef __CLEAT_LOOSE_DIVISION__
static inline float go_sqrt32(float a) {
    uint x = as_uint(a);
    if (x - 1 >= 0x7f7fffff) return sqrt(a);
    int e = go_exponent(x);
    uint m = go_mantissa(x) << (e & 1);
    uint q = (uint)sqrt((float)m * 0x1p25f) - 24, r = (m << 25) - q * q, more = r / (2 * q);
    q += more - (r % (2 * q) < more * more);
    return as_float(((uint)((e >> 1) + 126) << 23) + ((q + 1) >> 1));
}
#else
#define go_sqrt32(x) sqrt(x)
#endif

#define go_sqrt_float(x) go_sqrt32(x)

#define go_sqrt_double(x) sqrt(x)

#define go_quo_$I(a, b) go_only_$I(a, /, b, ($I)(0 - ($U)(a)))

#define go_rem_$I(a, b) go_only_$I(a, %, b, 0)

#ifdef __CLEAT_CHECKS__
#define go_only_$I(a, op, b, byMinusOne) ((a) op (b))
#else
#define go_only_$I(a, op, b, byMinusOne) ((b) == -1 ? (byMinusOne) : (a) op (($U)(b) + 1 > 1 ? (b) : 1))
#endif

#ifdef __CLEAT_CHECKS__
#define go_divisor(b) (b)
#else
#define go_divisor(b) ((b) ? (b) : 1)
#endif

#define go_to_$I(x) convert_$I_sat(x)

#define go_to_u$I(x) convert_u$I_sat(x)

// Each choice gives its second operand for a NaN or a tie, so between them they have the
// bits of any NaN, and the sign of any negative zero.
#define go_min_$F(a, b) as_$F(as_$U((a) < (b) ? (a) : (b)) | as_$U((b) < (a) ? (b) : (a)))

#define go_max_$F(a, b) (-go_min_$F(-(a), -(b)))

#define go_math_min_$F(a, b) ((a) == -INFINITY || (b) == -INFINITY ? -($F)INFINITY : go_min_$F(a, b))

#define go_math_max_$F(a, b) (-go_math_min_$F(-(a), -(b)))

static inline ushort go_to_half(float x) { ushort h; vstore_half(x, 0, (half *)&h); return h; }

static inline float go_from_half(ushort h) { return vload_half(0, (half *)&h); }

// The parts of a complex64 are computed as doubles where there are any.
#if defined(cl_khr_fp64) && !defined(__FAST_RELAXED_MATH__)
typedef double go_wide_float;
#else
typedef float go_wide_float;
#endif

typedef double go_wide_double;

#define go_dot_$F(a, b, c, d) (($F)((go_wide_$F)(a) * (b) + (go_wide_$F)(c) * (d)))

// Smith's quotient, with the infinities and zeros of C99's annex G.
static inline $C go_quo_$F($C x, $C y) {
    go_wide_$F a = x.re, b = x.im, c = y.re, d = y.im, zero = 0, one = 1, inf = INFINITY, re, im;
    if (fabs(c) >= fabs(d)) {
        go_wide_$F r = d / c, n = c + r * d;
        re = (a + b * r) / n;
        im = (b - a * r) / n;
    } else {
        go_wide_$F r = c / d, n = d + r * c;
        re = (a * r + b) / n;
        im = (b * r - a) / n;
    }
    if (re != re && im != im) {
        if (c == 0 && d == 0 && (a == a || b == b)) {
            re = copysign(inf, c) * a;
            im = copysign(inf, c) * b;
        } else if ((isinf(a) || isinf(b)) && isfinite(c) && isfinite(d)) {
            a = copysign(isinf(a) ? one : zero, a);
            b = copysign(isinf(b) ? one : zero, b);
            re = inf * (a * c + b * d);
            im = inf * (b * c - a * d);
        } else if ((isinf(c) || isinf(d)) && isfinite(a) && isfinite(b)) {
            c = copysign(isinf(c) ? one : zero, c);
            d = copysign(isinf(d) ? one : zero, d);
            re = zero * (a * c + b * d);
            im = zero * (b * c - a * d);
        }
    }
    $C z = { ($F)re, ($F)im };
    return z;
}

// The first rune of four bytes, which are 0 past the string's end, with its size from bit 24 on.
static inline int go_decode(int a, int b, int c, int d) {
    int size = a < 0xe0 ? 2 : a < 0xf0 ? 3 : 4, bad = 1 << 24 | 0xfffd;
    if (a < 0x80) return 1 << 24 | a;
    if (a < 0xc2 || a > 0xf4 || b >> 6 != 2 || (size > 2 && c >> 6 != 2) || (size > 3 && d >> 6 != 2)) return bad;
    int r = ((a & 0x7f >> size) << 18 | (b & 0x3f) << 12 | (c & 0x3f) << 6 | (d & 0x3f)) >> 6 * (4 - size);
    int tooLong = (size == 3 && r < 0x800) || (size == 4 && r < 0x10000);
    return tooLong || r > 0x10ffff || (r >= 0xd800 && r < 0xe000) ? bad : size << 24 | r;
}

// Where barriers may diverge, a driver has only those of GO_MEET and GO_PART. They end a
// loop with one way back, as PoCL's compiler needs. An item's place is the number of its
// barrier, or 0 at its start and its end.
#define GO_START local int go_first, go_halt; int go_place = 0; if (GO_LOCAL_INDEX == 0) go_halt = 0; go_again:;

#define GO_RESUME(n, label) if (go_place == n) goto label;

#ifdef __CLEAT_CHECKS__
#define GO_BACK(n)
#else
#define GO_BACK(n) go_place = n; goto go_again;
#endif

#ifdef POCL_DEVICE_ADDRESS_BITS
#define GO_ON_POCL(there, elsewhere) there
#else
#define GO_ON_POCL(there, elsewhere) elsewhere
#endif

#define GO_MEET go_place = 0; go_meet: if (GO_LOCAL_INDEX == 0) go_first = go_place; GO_WAIT

#define GO_AGREE(n, site) (void)GO_CHECK(0, go_place == go_first || max(go_place, go_first) != n, site, 0, 0); GO_SETTLE(go_ok0, GO_BLAME(0))

#define GO_PART int go_more = go_first; if (go_faulted) go_halt = 1; GO_WAIT if (go_more != 0 & go_halt == 0) goto go_again;

#ifdef __CLEAT_CHECKS__
#define GO_BARRIER_AT(n) GO_WAIT
#else
#define GO_BARRIER_AT(n) go_place = n; goto go_meet; go_resume##n:;
#endif

#ifdef __CLEAT_CHECKS__
#define go_and &&
#else
#define go_and &
#endif

#define go_observed(x) (x)

#ifdef __CLEAT_CHECKS__
#define go_fence()
#else
#define go_fence() mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

#define go_atomic_$A32 atomic_$A

#pragma OPENCL EXTENSION cl_khr_int64_$E_atomics : enable
#define go_atomic_$A64 atom_$A

#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#define go_written_image3d write_only image3d_t

// Kernels do a sampler's work themselves, as package kern does. Hardware has few bits for
// its weights, and a choice among constant samplers crashes PoCL's compiler. This one
// supplies the border's colour, which depends on the image's format.
constant sampler_t go_bordered = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

// In these, an address is 1 for the border, 2 to repeat and 3 to mirror.
static inline float go_in_pixels(float x, int size, int normalized, int address) {
    if (!normalized) return x;
    if (address == 2) x -= floor(x);
    if (address == 3) x = fabs(x - 2 * rint(x * 0.5f));
    return x * (float)size;
}

static inline int go_tap(float x, int step, int size, int normalized, int address) {
    int i = (x > -2 ? (int)fmin(floor(x), (float)size) : -2) + step;
    if (normalized && address == 2) i += i < 0 ? size : i >= size ? -size : 0;
    return address == 1 ? i : clamp(i, 0, size - 1);
}
