// A group of TILE by LINES work-items turns a square of TILE by TILE elements of
// the type V. Groups lie along one dimension, as GPUs allow few along the others.

#define TILE (GROUP < SIDE ? GROUP : SIDE)
#define LINES (GROUP / TILE)

kernel __attribute__((reqd_work_group_size(TILE, LINES, 1)))
void transpose(global void *dst, global const void *src, ulong rows, ulong cols, uint across) {
	uint x = get_local_id(0), y = get_local_id(1), group = get_group_id(0);
	ulong top = (ulong)(group / across) * TILE, left = (ulong)(group % across) * TILE;
	uint height = min(rows - top, (ulong)TILE), width = min(cols - left, (ulong)TILE);
	global const V *from = (global const V *)src + top * cols + left;
	global V *to = (global V *)dst + left * rows + top;
#if STAGED
	local V tile[TILE][TILE + 1]; // the odd length spreads a column over the banks
	UNROLL for (uint j = 0; j < TILE; j += LINES)
		if (y + j < height && x < width) tile[y + j][x] = from[(y + j) * cols + x];
	barrier(CLK_LOCAL_MEM_FENCE);
	UNROLL for (uint j = 0; j < TILE; j += LINES)
		if (y + j < width && x < height) to[(y + j) * rows + x] = tile[x][y + j];
#else
	for (uint j = y; j < width; j += LINES)
		if (x < height) to[j * rows + x] = from[x * cols + j];
#endif
}
