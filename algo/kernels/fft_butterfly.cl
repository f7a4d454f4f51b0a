// Complex numbers, and the forward transforms of 2 to 16 of them in registers.

typedef PASTE(T, 2) C;

#define INLINE __attribute__((always_inline))
#define MAX_RADIX 16
#define MAX_PAIRS 6 // in an odd radix

// BELOW counts i up to n, which is a constant only once its function is inlined.
// LLVM would unroll such a loop in part before that, and leave its arrays in memory.
#define BELOW(i, n, most) UNROLL for (uint i = 0; i < most; i++) if (i < (n))

// DOUBLE says whether T is double. Without that type, a literal needs its suffix.
#if DOUBLE
#define REAL(x) x
#else
#define REAL(x) x##f
#endif

INLINE C times(C a, C b) { return (C)(fma(a.x, b.x, -(a.y * b.y)), fma(a.x, b.y, a.y * b.x)); }

INLINE C conjugate(C a) { return (C)(a.x, -a.y); }

// plus_i returns a + ib, and minus_i a - ib.
INLINE C plus_i(C a, C b) { return (C)(a.x - b.y, a.y + b.x); }
INLINE C minus_i(C a, C b) { return (C)(a.x + b.y, a.y - b.x); }

// An inverse transform is the forward one between two conjugations, for which
// sign is -1. Adding zero keeps the second from turning each 0 into -0.
INLINE C entering(C a, T sign) { return (C)(a.x, a.y * sign); }
INLINE C leaving(C a, T sign, T scale) { return (C)(a.x * scale, fma(a.y, sign * scale, (T)0)); }

// A table of n complex numbers holds all the real parts, and then the others.
INLINE C look_up(global const T *table, size_t n, size_t i) { return (C)(table[i], table[n + i]); }

#define COS_45 REAL(0.70710678118654752440)
#define COS_22 REAL(0.92387953251128675613) // of 22.5 degrees
#define SIN_22 REAL(0.38268343236508977173)

// dft4 transforms v[0], v[step], v[2*step] and v[3*step].
INLINE void dft4(C *v, uint step) {
	C even_sum = v[0] + v[2 * step], even_gap = v[0] - v[2 * step];
	C odd_sum = v[step] + v[3 * step], odd_gap = v[step] - v[3 * step];
	v[0] = even_sum + odd_sum;
	v[step] = minus_i(even_gap, odd_gap);
	v[2 * step] = even_sum - odd_sum;
	v[3 * step] = plus_i(even_gap, odd_gap);
}

INLINE void dft8(C *v) {
	dft4(v, 2);
	dft4(v + 1, 2);
	C e0 = v[0], e1 = v[2], e2 = v[4], e3 = v[6];
	C o0 = v[1], o1 = minus_i(v[3], v[3]), o2 = v[5], o3 = plus_i(v[7], v[7]);
	v[0] = e0 + o0;
	v[4] = e0 - o0;
	v[1] = fma(o1, (C)COS_45, e1);
	v[5] = fma(o1, (C)-COS_45, e1);
	v[2] = minus_i(e2, o2);
	v[6] = plus_i(e2, o2);
	v[3] = fma(o3, (C)-COS_45, e3);
	v[7] = fma(o3, (C)COS_45, e3);
}

// dft16 sees v as four rows of four. It transforms the columns and then the
// rows, which leaves the result transposed.
INLINE void dft16(C *v) {
	UNROLL for (uint i = 0; i < 4; i++) dft4(v + i, 4);
	v[5] = times(v[5], (C)(COS_22, -SIN_22));
	v[6] = minus_i(v[6], v[6]) * COS_45;
	v[7] = times(v[7], (C)(SIN_22, -COS_22));
	v[9] = minus_i(v[9], v[9]) * COS_45;
	v[10] = (C)(v[10].y, -v[10].x);
	v[11] = plus_i(v[11], v[11]) * -COS_45;
	v[13] = times(v[13], (C)(SIN_22, -COS_22));
	v[14] = plus_i(v[14], v[14]) * -COS_45;
	v[15] = times(v[15], (C)(-COS_22, SIN_22));
	C rows[16];
	UNROLL for (uint i = 0; i < 4; i++) dft4(v + 4 * i, 1);
	UNROLL for (uint i = 0; i < 16; i++) rows[i] = v[i];
	UNROLL for (uint i = 0; i < 16; i++) v[i] = rows[i % 4 * 4 + i / 4];
}

// Row p/2 has the cosines or sines of 2 pi k/p, for k from 1 to p/2.
constant T COSINES[][MAX_PAIRS] = {
	{0},
	{REAL(-0.50000000000000000000)},
	{REAL(0.30901699437494742410), REAL(-0.80901699437494742410)},
	{REAL(0.62348980185873353053), REAL(-0.22252093395631440429), REAL(-0.90096886790241912624)},
	{0},
	{REAL(0.84125353283118116886), REAL(0.41541501300188642553), REAL(-0.14231483827328514044),
	 REAL(-0.65486073394528506406), REAL(-0.95949297361449738989)},
	{REAL(0.88545602565320989590), REAL(0.56806474673115580251), REAL(0.12053668025532305335),
	 REAL(-0.35460488704253562597), REAL(-0.74851074817110109863), REAL(-0.97094181742605202716)},
};
constant T SINES[][MAX_PAIRS] = {
	{0},
	{REAL(0.86602540378443864676)},
	{REAL(0.95105651629515357212), REAL(0.58778525229247312917)},
	{REAL(0.78183148246802980871), REAL(0.97492791218182360702), REAL(0.43388373911755812048)},
	{0},
	{REAL(0.54064081745559758211), REAL(0.90963199535451837141), REAL(0.98982144188093273238),
	 REAL(0.75574957435425828377), REAL(0.28173255684142969771)},
	{REAL(0.46472317204376854566), REAL(0.82298386589365639458), REAL(0.99270887409805399280),
	 REAL(0.93501624268541482344), REAL(0.66312265824079520238), REAL(0.23931566428755776715)},
};

// dft_odd pairs each input with its mirror image, which halves the products.
INLINE void dft_odd(C *v, uint p) {
	C sums[MAX_PAIRS], gaps[MAX_PAIRS], first = v[0];
	BELOW(j, p / 2, MAX_PAIRS) {
		sums[j] = v[j + 1] + v[p - 1 - j];
		gaps[j] = v[j + 1] - v[p - 1 - j];
		v[0] += sums[j];
	}
	BELOW(k, p / 2, MAX_PAIRS) {
		C even = first, odd = 0;
		BELOW(j, p / 2, MAX_PAIRS) {
			uint angle = (j + 1) * (k + 1) % p, mirrored = angle > p / 2, i = (mirrored ? p - angle : angle) - 1;
			T sine = mirrored ? -SINES[p / 2][i] : SINES[p / 2][i];
			even = fma(sums[j], (C)COSINES[p / 2][i], even);
			odd = j == 0 ? gaps[j] * sine : fma(gaps[j], (C)sine, odd);
		}
		v[k + 1] = minus_i(even, odd);
		v[p - 1 - k] = plus_i(even, odd);
	}
}

// butterfly transforms the first radix elements of v. The radix must be a constant.
INLINE void butterfly(C *v, uint radix) {
	if (radix == 2) {
		C gap = v[0] - v[1];
		v[0] += v[1];
		v[1] = gap;
	} else if (radix == 4) {
		dft4(v, 1);
	} else if (radix == 8) {
		dft8(v);
	} else if (radix == 16) {
		dft16(v);
	} else {
		dft_odd(v, radix);
	}
}
