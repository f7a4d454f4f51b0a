// A radix sort takes a byte of the keys at a time. Its table has a row for each
// digit and a column for each chunk: first of counts, then of where they go.

#define DIGITS 256
#define CELL(digit) ((size_t)(digit) * get_num_groups(0) + get_group_id(0))

uint digit_of(T bits, uint shift) { return (uint)(sort_key(bits) >> shift) & (DIGITS - 1); }
