package algo

import "github.com/cleat-go/cleat"

// A shape is how the kernels are fitted to a kind of device.
type shape struct {
	// An input is cut into at most chunks chunks, of at least minChunk elements.
	// Both are fixed for a device, and so is the order of a reduction.
	chunks, minChunk int

	each     layout // for kernels with no cooperation in a group
	anyOrder layout // for reading a chunk in any order
	inOrder  layout // for reading it from start to end
	tally    layout // for counting into local memory
	maxBins  int    // the most bins to keep there

	sortChunks int
	sortTiled  bool // sort_tiled.cl moves the keys, not sort_serial.cl

	tile, tileLines int // in transpose.cl

	// If tiled32 is zero, or its kernel does not fit, matrices are packed.
	tiled32, tiled64 tiling
	packed           packing

	fft fftShape
}

// A layout is the work-items in a group, and the bytes that each moves at once.
type layout struct{ group, bytes int }

// run returns the elements of that size that a work-item moves at once.
func (l layout) run(size int) int { return min(max(l.bytes/size, 1), 16) }

// A tiling has the parameters of matmul_tiled.cl.
type tiling struct{ group, down, across, depth int }

// A packing has the parameters of matmul_packed.cl.
type packing struct {
	rowBytes     int  // of the sums in one row
	lanes        bool // a row lies across work-items, not in one's vector
	rows, depth  int
	down, across int
	slab         int // the most rows, columns and depth to pack at once
}

// serialShape suits a CPU driver, which vectorises within a work-item better
// than across a loop. It asks the least of a device, too.
var serialShape = shape{
	chunks: 256, minChunk: 16 << 10,
	each: layout{group: 1}, anyOrder: layout{1, 64}, inOrder: layout{group: 1}, tally: layout{group: 1},
	maxBins:    128 << 10,
	sortChunks: 64,
	tile:       1, tileLines: 1,
	packed: packing{rowBytes: 64, rows: 6, depth: 512, down: 16, across: 16, slab: 2048},
	fft:    serialFFT,
}

// gpuShape needs groups of 256 and 32 KiB of local memory. Its numbers were the
// fastest on NVIDIA's Hopper.
func gpuShape(units int, localMemory int64) shape {
	depth := 8
	if localMemory >= 48<<10 {
		depth = 16
	}
	return shape{
		chunks: 6 * units, minChunk: 4096,
		each: layout{256, 16}, anyOrder: layout{256, 16}, inOrder: layout{256, 16}, tally: layout{256, 16},
		maxBins:    8000,
		sortChunks: 64 * units, sortTiled: true,
		tile: 32, tileLines: 4,
		tiled32: tiling{256, 2, 2, depth}, tiled64: tiling{128, 4, 4, 8},
		packed: serialShape.packed,
		fft:    gpuFFT(localMemory),
	}
}

func shapeFor(info cleat.DeviceInfo) shape {
	s := serialShape
	if info.MaxGroupSize >= 256 && info.MaxLocalSize[0] >= 256 && info.MaxLocalSize[1] >= 8 && info.LocalMemory >= 32<<10 {
		if info.Kind != cleat.CPU && info.Kind != cleat.Builtin {
			return gpuShape(max(info.ComputeUnits, 1), info.LocalMemory)
		}
		s.each.group, s.tile, s.tileLines = 256, 32, 8
	}
	s.fft = cpuFFT(info)
	s.maxBins = min(s.maxBins, int(info.LocalMemory/8))
	if info.Kind == cleat.Builtin {
		// Here work-items are the lanes of vectors.
		s.anyOrder, s.tally, s.packed.lanes = layout{group: 32}, layout{group: 32}, true
		if info.Engine == "avx512" {
			s.packed.rowBytes, s.packed.depth, s.packed.across = 256, 256, 4
		}
	}
	return s
}

// A split cuts n elements into count chunks, of which the last may be short.
type split struct{ n, chunk, count int }

// split makes at most limit chunks, unless they would overflow 32 bits.
func (s *shape) split(n, limit int) split { return splitBy(n, limit, s.minChunk) }

// splitBy makes chunks that are multiples of grain.
func splitBy(n, limit, grain int) split {
	chunk := roundUp(min(max(ceilDiv(n, limit), 1), 1<<30), grain)
	return split{n, chunk, ceilDiv(n, chunk)}
}
