// A reduction to the least key, and with POSITION to its first place in the
// chunk. The bits of flip turn that into a search for the greatest element.

W key_of(T bits, W flip) { return not_a_number(bits) ? 0 : ordered(bits) ^ flip; }

#if POSITION
typedef PASTE(W, 2) A;
#define TERM(x, y, i) (A)(key_of(x, flip), (W)(i))
A combine(A a, A b) {
	bool later = (b.x < a.x) | ((b.x == a.x) & (b.y < a.y));
	return (A)(min(a.x, b.x), later ? b.y : a.y);
}
#else
typedef W A;
#define TERM(x, y, i) key_of(x, flip)
A combine(A a, A b) { return min(a, b); }
#endif
