package algo

import (
	"github.com/cleat-go/cleat"
)

// A shape's groups suit the device, but a kernel that needs many registers has a lower
// limit of its own, as on Mali and Adreno. That is known only once it is built, so the
// group belongs to the kernel.

// A kernel is built for groups of one size. After an error it has only that.
type kernel struct {
	*cleat.Kernel
	group int
}

// kernel builds the recipe with some kernel files, and returns the kernel that has
// the last one's name. It halves the group until the kernel fits, or that would go
// below the recipe's least.
func (c *call) kernel(r *recipe, files ...string) kernel {
	for group := r.group; ; group /= 2 {
		k := kernel{c.kernels(r, group, files...)[files[len(files)-1]], group}
		if c.fits(k) || group/2 < r.leastGroup {
			return k
		}
	}
}

// fits reports whether the device can launch a kernel's groups.
func (c *call) fits(k kernel) bool {
	return k.Kernel == nil || k.group <= min(k.Info().MaxGroupSize, c.info.MaxGroupSize)
}

// perChunk gives each chunk a group.
func (k kernel) perChunk(s split) cleat.Range { return cleat.Grid(s.count * k.group).Local(k.group) }

// cover gives each of n things a work-item.
func (k kernel) cover(n int) cleat.Range { return cleat.Grid(n).Local(k.group).RoundUp() }
