package algo

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/cleat-go/cleat"
)

// An fftShape fits the passes of an FFT to a kind of device.
type fftShape struct {
	lanes int // the work-items of a group that is one vector, or 0 on a GPU
	radix int // the greatest power of two that a butterfly should have

	// In bytes: the tile to aim for, the largest, and its shortest run of neighbours
	// in a buffer. Local memory must have room for the largest and its padding.
	tile, maxTile, run int

	eager int // the passes that get a kernel of their own at once
}

var serialFFT = fftShape{lanes: 1, radix: 8, tile: 16 << 10, maxTile: 16 << 10, run: 64, eager: eagerTailored}

// gpuFFT has runs of one sector of NVIDIA's caches, so that 2²⁰ takes two passes.
func gpuFFT(localMemory int64) fftShape {
	s := fftShape{radix: 16, tile: 16 << 10, maxTile: 16 << 10, run: 32, eager: eagerTailored}
	if localMemory >= 48<<10 {
		s.maxTile = 32 << 10
	}
	return s
}

// cpuFFT suits a device whose local memory is its cache.
func cpuFFT(info cleat.DeviceInfo) fftShape {
	s := serialFFT
	if info.LocalMemory >= 512<<10 {
		s.maxTile, s.run = 256<<10, 128
	}
	for s.maxTile > 1<<10 && int64(s.maxTile+s.maxTile/2) > info.LocalMemory {
		s.tile, s.maxTile = s.tile/2, s.maxTile/2
	}
	if info.Kind == cleat.Builtin {
		s.lanes = 8
		if info.Engine == "avx512" {
			s.lanes, s.radix, s.maxTile, s.run = 16, 16, 512<<10, 256
		}
	}
	return s
}

// primeFactors returns those of n, greatest first, or nil if one has no butterfly.
func primeFactors(n int) []int {
	factors := make([]int, 0, bits.Len(uint(n)))
	for _, p := range [...]int{13, 11, 7, 5, 3, 2} {
		for ; n%p == 0; n /= p {
			factors = append(factors, p)
		}
	}
	if n > 1 {
		return nil
	}
	return factors
}

func twos(n int) int { return bits.TrailingZeros(uint(n)) }

func floorPowerOfTwo(n int) int { return 1 << (bits.Len(uint(max(n, 1))) - 1) }

// passLengths cuts an axis into as few passes as it can, of about equal length.
// An element has that many bytes.
func (s fftShape) passLengths(a axis, size int) []int {
	if a.length*min(a.columns*size, s.run) <= s.maxTile {
		return []int{a.length}
	}
	for count := 2; ; count++ {
		lengths := slices.Repeat([]int{1}, count)
		for _, p := range primeFactors(a.length) {
			lengths[slices.Index(lengths, slices.Min(lengths))] *= p
		}
		if slices.Max(lengths)*s.run <= s.maxTile {
			// A pass's length multiplies the columns of those after it, which
			// then fill their vectors if it has enough twos.
			slices.SortStableFunc(lengths, func(x, y int) int { return cmp.Compare(twos(y), twos(x)) })
			return lengths
		}
	}
}

// radices returns those of the stages of a pass. The greatest comes first, since
// that many columns are all that a turned tile has for its work-items. The
// next comes last, where it makes the most runs of results.
func (s fftShape) radices(length int) []int {
	left := twos(length)
	radices := primeFactors(length >> left)
	for stages := ceilDiv(left, twos(s.radix)); stages > 0; stages-- {
		take := ceilDiv(left, stages)
		if left == twos(length) {
			take = min(left, twos(s.radix))
		}
		radices = append(radices, 1<<take)
		left -= take
	}
	if len(radices) == 0 {
		return []int{1}
	}
	slices.Sort(radices)
	slices.Reverse(radices)
	slices.Reverse(radices[1:])
	return radices
}
