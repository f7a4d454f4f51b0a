// The Box-Muller transform. Devices differ in the last bits of log, sin, sqrt
// and even division, so it is made of what all round alike: +, * and fma. No
// plain product feeds a plain sum, which a compiler might fuse. The macros that
// end in _SERIES are Taylor polynomials.

#define BITS (8 * (int)sizeof(T))
#define FRACTION (PRECISION - 1)

// log_unit returns the logarithm of word/2^BITS, for a word above zero.
T log_unit(W word) {
	// The word is m * 2^e, with m between the roots of 1/2 and 2.
	W bits = AS(W, (T)word), e = (bits - AS(W, (T)ROOT_HALF)) >> FRACTION;
	T m = AS(T, bits - (e << FRACTION)), inverse = 0.5f;
	UNROLL for (int i = 0; i < NEWTON_STEPS + 1; i++) inverse = fma(fma(-(m + 1), inverse, (T)1), inverse, inverse);
	T s = (m - 1) * inverse, z = s * s;
	return fma((T)((int)e - BITS), LN_2, s * LOG_SERIES(z));
}

// root returns the square root of x, which is zero or normal.
T root(T x) {
	// Halving the exponent gives the inverse root to within 4%.
	T y = AS(T, ((W)ROOT_GUESS << (BITS - 32)) - (AS(W, fabs(x)) >> 1));
	UNROLL for (int i = 0; i < NEWTON_STEPS; i++) y = fma(fma(-(x * y), y, (T)1), y * 0.5f, y);
	return x * y;
}

PASTE(T, 2) normal_pair(W first, W second) {
	T radius = root(-2 * log_unit(first | 1));
	// The top two bits count quarter turns, and the next add up to an eighth either way.
	uint quarter = second >> (BITS - 2);
	T part = fma((T)(second << 2 >> (BITS - PRECISION)), EPSILON, (T)-0.5f);
	T angle = part * QUARTER_TURN, z = angle * angle;
	T c = radius * COS_SERIES(z), s = radius * (angle * SIN_SERIES(z));
	T x = quarter & 1 ? -s : c, y = quarter & 1 ? c : s;
	return (PASTE(T, 2))(quarter & 2 ? -x : x, quarter & 2 ? -y : y);
}
