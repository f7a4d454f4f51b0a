// A row is combined in an order that no device changes. Its element j goes to strand
// j % STRANDS, and the strands then meet in a tree: each of the lower half takes the
// one that is half of them further on, and so on down to one.
//
// A team of TEAM work-items shares the strands. With SHUFFLES the team is a sub-group.

// Oclgrind would print a warning for a loop that it fails to unroll.
#pragma clang diagnostic ignored "-Wpass-failed"

#define OWN (STRANDS / TEAM)
#define TEAMS (GROUP / TEAM)

// STRAND is the j'th of the strands that a team's item owns. Neighbouring items own
// neighbouring runs.
#define STRAND(lane, j) (((j) / RUN * TEAM + (lane)) * RUN + (j) % RUN)

// HALVE leaves the tree of up to 32 values in the first.
#define HALVE_AT(values, count, op, reach) \
	UNROLL for (uint h = 0; h < ((count) > reach ? reach : 0); h++) values[h] = op(values[h], values[h + reach]);
#define HALVE(values, count, op) { \
	HALVE_AT(values, count, op, 16) HALVE_AT(values, count, op, 8) \
	HALVE_AT(values, count, op, 4) HALVE_AT(values, count, op, 2) HALVE_AT(values, count, op, 1) \
}

// FOLD leaves the tree of all strands in the first value of the team's first item. It is
// for CPUs, where RUN is 1 and a team is a sub-group or one item.
#if SHUFFLES
#define TEAMED GROUPED __attribute__((intel_reqd_sub_group_size(TEAM)))
#define FROM_FIRST(value) sub_group_broadcast(value, 0)
#define FOLD(values, op) { \
	HALVE(values, OWN, op) \
	UNROLL for (uint reach = TEAM / 2; reach > 0; reach /= 2) values[0] = op(values[0], sub_group_shuffle_xor(values[0], reach)); \
}
#else
#define TEAMED GROUPED
#define FROM_FIRST(value) (value)
#define FOLD(values, op) HALVE(values, OWN, op)
#endif
