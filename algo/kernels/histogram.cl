// An element's distance from lo is multiplied by a scale. For integers that is a
// fixed-point number of three words of the type W, long enough to be exact.

typedef struct { T lo, hi; W whole, high, low; uint last; } Rule;

uint bin_of(T x, Rule rule) {
#if FLOATING
	W at = (x - rule.lo) * rule.whole;
	return min((uint)(int)at, rule.last);
#else
	W d = (W)x - (W)rule.lo, middle = d * rule.high;
	return d * rule.whole + mul_hi(d, rule.high) + (middle + mul_hi(d, rule.low) < middle);
#endif
}

// add needs no 64-bit atomics: whoever wraps the lower word carries.
void add(global long *count, uint n) {
#ifdef __ENDIAN_LITTLE__
	global uint *lower = (global uint *)count, *upper = lower + 1;
#else
	global uint *upper = (global uint *)count, *lower = upper + 1;
#endif
	if (atomic_add(lower, n) > ~n) atomic_inc(upper);
}

void count_in_group(T x, Rule rule, local uint *bins) {
	if (x >= rule.lo && x <= rule.hi) INCREMENT(bins + bin_of(x, rule));
}

void count_directly(T x, Rule rule, global long *counts) {
	if (x >= rule.lo && x <= rule.hi) add(counts + bin_of(x, rule), 1);
}

kernel GROUPED void histogram(global long *counts, global const T *x, ulong n, uint chunk, local uint *bins,
                              uint last, T lo, T hi, W whole, W high, W low) {
	Rule rule = {lo, hi, whole, high, low, last};
	uint length = chunk_length(n, chunk);
	x += chunk_start(chunk);
#if LOCAL_BINS
#define COUNT count_in_group
	for (uint b = get_local_id(0); b <= last; b += GROUP) bins[b] = 0;
	SYNC();
	TALLY(x, length, rule, bins)
	SYNC();
	for (uint b = get_local_id(0); b <= last; b += GROUP)
		if (bins[b] != 0) add(counts + b, bins[b]);
#else
#define COUNT count_directly
	TALLY(x, length, rule, counts)
#endif
}
