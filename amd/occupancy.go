package amd

import (
	"slices"
	"strings"
)

// A family has the limits of a SIMD unit, as LLVM's back end models them.
type family struct {
	prefixes []string
	waves    int // at most
	vgprs    int // for each lane of a wavefront of 64
	granule  int // in which they are handed out
	local    int // bytes of local memory, which four units share
	// sgprs holds the most scalar registers at 10 wavefronts, at 9, and so on.
	// From gfx10 on they set no limit.
	sgprs []int
}

var (
	sgprs6 = []int{48, 56, 64, 72, 80}
	sgprs8 = []int{80, 88, 100}

	// The first match counts. From gfx10 on, a work-group has two compute units.
	families = []family{
		{[]string{"gfx60"}, 10, 256, 4, 32 << 10, sgprs6},
		{[]string{"gfx70"}, 10, 256, 4, 64 << 10, sgprs6},
		{[]string{"gfx90a", "gfx94", "gfx9-4"}, 8, 512, 8, 64 << 10, sgprs8},
		{[]string{"gfx950"}, 8, 512, 8, 160 << 10, sgprs8},
		{[]string{"gfx8", "gfx90", "gfx9-generic"}, 10, 256, 4, 64 << 10, sgprs8},
		{[]string{"gfx101", "gfx10-1"}, 20, 512, 4, 128 << 10, nil},
		{[]string{"gfx1100", "gfx1101", "gfx1151", "gfx120"}, 16, 768, 12, 128 << 10, nil},
		{[]string{"gfx103", "gfx10-3", "gfx110", "gfx115", "gfx11-"}, 16, 512, 8, 128 << 10, nil},
	}
)

// occupancy returns the wavefronts that fit on a SIMD unit, and the unit's limit.
func occupancy(target string, k *Kernel) (waves, limit int) {
	i := slices.IndexFunc(families, func(f family) bool {
		return slices.ContainsFunc(f.prefixes, func(p string) bool { return strings.HasPrefix(target, p) })
	})
	if i < 0 || k.WavefrontSize != 32 && k.WavefrontSize != 64 {
		return 0, 0
	}
	f, scale := families[i], 64/k.WavefrontSize
	blocks := divideUp(max(k.VectorRegisters, 1), f.granule*scale)
	waves = min(f.waves, f.vgprs/f.granule/blocks)
	if f.sgprs != nil {
		steps, _ := slices.BinarySearch(f.sgprs, k.ScalarRegisters)
		waves = min(waves, 10-steps)
	}
	if k.LocalMemory > 0 {
		const units = 4
		perGroup := divideUp(max(k.MaxGroupSize, 1), k.WavefrontSize)
		waves = min(waves, divideUp(f.local/k.LocalMemory*perGroup, units))
	}
	return max(waves, 1), f.waves
}

func divideUp(a, b int) int { return (a-1)/b + 1 }
