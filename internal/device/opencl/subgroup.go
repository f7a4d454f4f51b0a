package opencl

import (
	"errors"
	"unsafe"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/once"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// suppliesWarps reports whether the driver gets its sub-group functions from cleat.
func (d *Device) suppliesWarps() bool {
	return d.PTX && !lists.Contains(d.Info().Extensions, "cl_khr_subgroups")
}

// withSubGroups takes the outcome of building units. It explains a failure that comes of
// their sub-group functions, or else leaves that to the program's kernels.
func (d *Device) withSubGroups(units front.Units, p *program, err error) (*program, error) {
	if !units.Mention("sub_group") {
		return p, err
	}
	read := once.Value(func() *front.Reading { return units.Read(d.version, d.Info().Extensions) })
	if failure, ok := errors.AsType[*lang.BuildError](err); ok {
		return nil, d.blameSubGroups(read(), err, func(name string) bool { return strs.Contains(failure.Log, "'"+name+"'") })
	}
	if err == nil {
		p.withSubGroups = read
	}
	return p, err
}

// blameSubGroups returns err, unless the source calls a suspect function that the device lacks.
func (d *Device) blameSubGroups(r *front.Reading, err error, suspect func(name string) bool) error {
	for _, c := range r.SubGroupCalls() {
		if suspect(c.Name) && !lists.Contains(d.Info().Extensions, c.Extension()) {
			return errs.Errorf("%w: the source uses sub-groups, and the device lacks %s for %s; the built-in device has it (%s)",
				errors.ErrUnsupported, c.Extension(), c.Name, err.Error())
		}
	}
	return err
}

// explainKernel is for a kernel that cannot be created. Some drivers miss a function only then.
func (p *program) explainKernel(symbol string, err error) error {
	if p.withSubGroups == nil || !lists.Contains(p.names, symbol) && p.translated == nil {
		return err
	}
	return p.d.blameSubGroups(p.withSubGroups(), err, func(string) bool { return true })
}

// checkSubGroups refuses a kernel whose sub-groups do not have the size that it requires.
// A driver without Intel's extension passes over the attribute.
func (p *program) checkSubGroups(k *kernel, symbol string) error {
	if p.withSubGroups == nil || lists.Contains(p.d.Info().Extensions, "cl_intel_required_subgroup_size") {
		return nil
	}
	required := p.withSubGroups().SubGroupSize(symbol)
	if required == 0 || required == k.subGroupSize() {
		return nil
	}
	return errs.Errorf("%w: it requires sub-groups of %d work-items, and the device lacks cl_intel_required_subgroup_size", errors.ErrUnsupported, required)
}

// subGroupSize returns that of the kernel's largest groups, or zero if the driver does not tell.
func (k *kernel) subGroupSize() (size int) {
	if k.d.suppliesWarps() {
		return front.WarpSize
	}
	local := k.sig.RequiredLocal
	if local[0] == 0 {
		local = [3]int{k.sig.MaxGroupSize, 1, 1}
	}
	_ = cl.GetKernelSubGroupInfo(k.handle, k.d.id, cl.KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
		uint(unsafe.Sizeof(local)), unsafe.Pointer(&local), uint(unsafe.Sizeof(size)), unsafe.Pointer(&size), nil)
	return size
}
