package opencl

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cleat-go/cleat/internal/front"
)

// holdsSubGroupSizes reports whether the driver gives a kernel the size that it requires.
// Others pass over the attribute.
func (d *Device) holdsSubGroupSizes() bool {
	return slices.Contains(d.Info().Extensions, "cl_intel_required_subgroup_size")
}

// checkSubGroupSizes refuses a translation that the driver would misread.
func (d *Device) checkSubGroupSizes(t *front.Translation) error {
	if t.SizesSubGroups && !d.holdsSubGroupSizes() {
		return fmt.Errorf("%w: the module requires a size of its sub-groups (SubgroupSize), and the device lacks cl_intel_required_subgroup_size", errors.ErrUnsupported)
	}
	return nil
}
