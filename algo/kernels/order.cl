// Here T is the unsigned type that holds an element's bits, so no device can
// flush or quieten a float. SIGNED and FLOATING say what the bits mean, and W is
// uint, or ulong for elements of 64 bits.

#define SIGN ((W)1 << (8 * sizeof(T) - 1))
#define INFINITE (sizeof(T) == 4 ? (W)0x7f800000 : (W)0x7ff0000000000000)

bool not_a_number(W bits) { return FLOATING && (bits & ~SIGN) > INFINITE; }

// ordered maps bits to a number that rises with their value; -0 is below +0.
W ordered(W bits) {
#if FLOATING
	return bits ^ (-(bits >> (8 * sizeof(T) - 1)) | SIGN);
#else
	return SIGNED ? bits ^ SIGN : bits;
#endif
}

// sort_key orders floats as Go's cmp.Compare does: NaNs first, and zeros equal.
W sort_key(T bits) { return not_a_number(bits) ? 0 : ordered(FLOATING && bits == SIGN ? 0 : bits); }
