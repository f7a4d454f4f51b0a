// Needs COUNT(x, rule, bins), which counts one element.

#if GROUP > 1
#define INCREMENT(p) atomic_inc(p)
#else
#define INCREMENT(p) ++*(p)
#endif

// TALLY counts the length elements at x, in any order.
#define TALLY(x, length, rule, bins) { \
	uint me = get_local_id(0), steps = (length) / (GROUP * RUN); \
	OVERLAP for (uint step = 0; step < steps; step++) { \
		Run run; \
		run.whole = LOAD_RUN(T, x, step * GROUP + me); \
		UNROLL for (uint j = 0; j < RUN; j++) COUNT(run.at[j], rule, bins); \
	} \
	for (uint i = steps * (GROUP * RUN) + me; i < (length); i += GROUP) COUNT((x)[i], rule, bins); \
}
