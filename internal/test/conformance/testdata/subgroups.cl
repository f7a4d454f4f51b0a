// Kernels that use sub-groups as code for GPUs does. Each reads n small whole numbers,
// so that its sums are exact in any order, and writes at most n floats.
#define KERNEL(size) __attribute__((intel_reqd_sub_group_size(size))) kernel void
#define ARGS global const float *in, global float *out
#define LANE get_sub_group_local_id()
#define TEAM (get_group_id(0) * get_num_sub_groups() + get_sub_group_id())

// A matrix of 4-bit weights, in rows of 4096, times a vector. A sub-group has a row.
KERNEL(16) quantised(ARGS) {
	global const uint *row = (global const uint *)in + TEAM * 512;
	float sum = 0;
	for (int i = LANE; i < 512; i += 16) {
		uint w = row[i] * 0x9e3779b1u;
		for (int j = 0; j < 8; j++) sum += ((int)(w >> 4 * j & 15) - 8) * in[j * 512 + i];
	}
	sum = sub_group_reduce_add(sum);
	if (LANE == 0) out[TEAM] = sum;
}

// A sub-group has a row of 256.
KERNEL(32) softmax(ARGS) {
	in += TEAM * 256 + LANE, out += TEAM * 256 + LANE;
	float x[8], most = -INFINITY, sum = 0;
	for (int i = 0; i < 8; i++) most = fmax(most, x[i] = in[32 * i]);
	most = sub_group_reduce_max(most);
	for (int i = 0; i < 8; i++) sum += x[i] = exp(x[i] - most);
	sum = sub_group_reduce_add(sum);
	for (int i = 0; i < 8; i++) out[32 * i] = x[i] / sum;
}

// The running sums within a group of 256, in two levels.
KERNEL(16) scan(ARGS) {
	local float totals[16];
	float x = sub_group_scan_inclusive_add(in[get_global_id(0)]);
	if (LANE == 15) totals[get_sub_group_id()] = x;
	barrier(CLK_LOCAL_MEM_FENCE);
	float before = sub_group_scan_exclusive_add(totals[LANE]);
	out[get_global_id(0)] = x + sub_group_broadcast(before, get_sub_group_id());
}

// A sub-group keeps the positive ones of its 512 numbers, in their order.
KERNEL(32) compact(ARGS) {
	in += TEAM * 512, out += TEAM * 512;
	for (int i = LANE, kept = 0; i < 512; i += 32) {
		uint4 wanted = sub_group_ballot(in[i] > 0);
		if (in[i] > 0) out[kept + sub_group_ballot_exclusive_scan(wanted)] = in[i];
		kept += sub_group_ballot_bit_count(wanted);
	}
}

// A bitonic sort of each sub-group's numbers.
KERNEL(32) sort(ARGS) {
	float x = in[get_global_id(0)];
	for (uint run = 2; run <= 32; run *= 2)
		for (uint d = run / 2; d > 0; d /= 2) {
			float other = sub_group_shuffle_xor(x, d);
			x = ((LANE & run) == 0) == ((LANE & d) == 0) ? min(x, other) : max(x, other);
		}
	out[get_global_id(0)] = x;
}

// A product of matrices whose rows have 256. A sub-group makes a tile of 8 x 16, from
// blocks that its lanes load together and hand round.
KERNEL(16) product(ARGS) {
	global const uint *a = (global const uint *)in + TEAM / 16 * 8 * 256, *b = (global const uint *)in + TEAM % 16 * 16;
	float sums[8] = {0}, rows[8];
	for (int k = 0; k < 256; k += 16) {
		for (int r = 0; r < 8; r++) rows[r] = as_float(intel_sub_group_block_read(a + r * 256 + k));
		for (int j = 0; j < 16; j++) {
			float column = as_float(intel_sub_group_block_read(b + (k + j) * 256));
			for (int r = 0; r < 8; r++) sums[r] += intel_sub_group_shuffle(rows[r], j) * column;
		}
	}
	for (int r = 0; r < 8; r++) out[(TEAM / 16 * 8 + r) * 256 + TEAM % 16 * 16 + LANE] = sums[r];
}
