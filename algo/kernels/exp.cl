// exp_below_zero is exp(x) for x <= 0, within two units in the last place. It uses only
// operations that all devices round alike, and gives 0 near and below the least normal number.

#if DOUBLE
#define BITS ulong
#define NUMBER(x) x
#define FRACTION 52
#define BIAS 1023
#define LEAST_EXPONENT -708
#define LOG2_HIGH 0x1.62e42fefa39efp-1
#define LOG2_LOW 0x1.abc9e3b39803fp-56
#else
#define BITS uint
#define NUMBER(x) x##f
#define FRACTION 23
#define BIAS 127
#define LEAST_EXPONENT -87
#define LOG2_HIGH 0x1.62e43p-1f
#define LOG2_LOW -0x1.05c61p-29f
#endif

T exp_below_zero(T x) {
	// Adding this rounds to an integer, which then lies in the low bits.
	const T rounder = (T)((BITS)3 << (FRACTION - 1));
	T shifted = fma(x, NUMBER(1.4426950408889634), rounder), n = shifted - rounder;
	T r = fma(n, -(LOG2_LOW), fma(n, -(LOG2_HIGH), x));

	// Now exp(x) is 2^n exp(r), and r is small enough for Taylor's series.
#if DOUBLE
	T p = 1.0 / 6227020800;
	p = fma(p, r, 1.0 / 479001600);
	p = fma(p, r, 1.0 / 39916800);
	p = fma(p, r, 1.0 / 3628800);
	p = fma(p, r, 1.0 / 362880);
	p = fma(p, r, 1.0 / 40320);
	p = fma(p, r, 1.0 / 5040);
#else
	T p = 1.984126984126984e-4f;
#endif
	p = fma(p, r, NUMBER(1.388888888888889e-3));
	p = fma(p, r, NUMBER(8.333333333333333e-3));
	p = fma(p, r, NUMBER(4.1666666666666664e-2));
	p = fma(p, r, NUMBER(0.16666666666666666));
	p = fma(p, r, NUMBER(0.5));
	p = fma(p, r, (T)1);
	p = fma(p, r, (T)1);
	T power = AS(T, (AS(BITS, shifted) + BIAS) << FRACTION);
	return x < LEAST_EXPONENT ? 0 : p * power;
}
