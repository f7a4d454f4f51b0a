// The steps between rows of real numbers, complex transforms, and half spectra,
// which have length/2 + 1 elements. STEP names one of these functions, each of
// which writes element i of dst.

#define STEP_PARAMETERS global void *dst, global const void *src, global const T *roots, size_t i, size_t length

// A row of even length is transformed as half as many complex numbers. Their
// spectrum is E + iO, where E and O are those of the even and the odd elements.
INLINE void split(STEP_PARAMETERS) {
	size_t n = length / 2, row = i / (n + 1), k = i % (n + 1);
	global const C *z = (global const C *)src + row * n;
	C result;
	if (k == 0 || k == n) {
		result = (C)(k == 0 ? z[0].x + z[0].y : z[0].x - z[0].y, 0);
	} else {
		C a = z[k] * (T)REAL(0.5), b = conjugate(z[n - k]) * (T)REAL(0.5);
		result = minus_i(a + b, times(a - b, look_up(roots, n, k)));
	}
	((global C *)dst)[i] = result;
}

// join undoes split. It ignores the imaginary parts that a real row cannot have.
INLINE void join(STEP_PARAMETERS) {
	size_t n = length / 2, row = i / n, k = i % n;
	global const C *x = (global const C *)src + row * (n + 1);
	C a = x[k] * (T)REAL(0.5), b = conjugate(x[n - k]) * (T)REAL(0.5);
	if (k == 0) a.y = b.y = 0;
	((global C *)dst)[i] = plus_i(a + b, times(a - b, conjugate(look_up(roots, n, k))));
}

// A row of odd length is transformed as complex numbers, between widen and halve,
// or back between mirror and narrow.
INLINE void widen(STEP_PARAMETERS) { ((global C *)dst)[i] = (C)(((global const T *)src)[i], 0); }

INLINE void halve(STEP_PARAMETERS) {
	size_t kept = length / 2 + 1, k = i % kept;
	C a = ((global const C *)src)[i / kept * length + k];
	((global C *)dst)[i] = (C)(a.x, k == 0 ? 0 : a.y);
}

INLINE void mirror(STEP_PARAMETERS) {
	size_t kept = length / 2 + 1, k = i % length;
	C a = ((global const C *)src)[i / length * kept + (k < kept ? k : length - k)];
	((global C *)dst)[i] = (C)(a.x, k == 0 ? 0 : k < kept ? a.y : -a.y);
}

INLINE void narrow(STEP_PARAMETERS) { ((global T *)dst)[i] = ((global const C *)src)[i].x; }

kernel GROUPED void fft_real(global void *dst, global const void *src, global const T *roots, ulong n, ulong length) {
	if (get_global_id(0) < n) STEP(dst, src, roots, get_global_id(0), length);
}
