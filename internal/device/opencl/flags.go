package opencl

import (
	"errors"
	"strings"

	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

const (
	argInfoFlag  = "-cl-kernel-arg-info"
	standardFlag = "-cl-std="
	// uniformFlag promises that all groups are whole, which allows faster code. Before
	// OpenCL C 2.0 they always are, and there AMD's driver refuses the flag
	// (parseAllOptions in ROCm/clr's options.cpp).
	uniformFlag = "-cl-uniform-work-group-size"
)

// buildFlags holds none of the user's names or paths, since drivers split and
// quote flags each in their own way.
func (d *Device) buildFlags(opts *lang.Options) (string, error) {
	flags, standard := []string{argInfoFlag}, opts.Standard
	if opts.NonUniform {
		switch {
		case !d.ragged:
			return "", errs.Errorf("%w: the device has no non-uniform work-groups", errors.ErrUnsupported)
		case standard == "" && d.version >= 300:
			standard = "CL3.0"
		case standard == "":
			standard = "CL2.0"
		}
	}
	if standard != "" {
		lists.Push(&flags, standardFlag+standard)
	}
	if d.ragged && !opts.NonUniform && modern(opts) {
		lists.Push(&flags, uniformFlag)
	}
	if opts.FastMath {
		lists.PushAll(&flags, "-cl-fast-relaxed-math", "-cl-denorms-are-zero")
	}
	return strings.Join(append(flags, opts.DriverFlags...), " "), nil
}

// moduleFlags is buildFlags for SPIR-V, which names its parameters itself, and has no
// version of OpenCL C that would make its groups whole.
func (d *Device) moduleFlags(opts *lang.Options) (string, error) {
	flags, err := d.buildFlags(opts)
	if d.ragged && !opts.NonUniform && !modern(opts) {
		flags += " " + uniformFlag
	}
	return strs.TrimPrefix(flags, argInfoFlag), err
}

// modern reports whether options ask for OpenCL C 2.0 or later.
func modern(opts *lang.Options) bool {
	standard := opts.Standard
	for _, flag := range splitFlags(opts.DriverFlags) {
		if later, ok := strs.CutPrefix(flag, standardFlag); ok {
			standard = strings.ToUpper(later)
		}
	}
	return opts.NonUniform || standard >= "CL2.0"
}

// readsFiles reports whether flags have -include, -imacros or a file of more flags.
func readsFiles(flags []string) bool {
	return lists.Any(splitFlags(flags), func(flag string) bool {
		return strs.HasPrefix(flag, "-i") || strs.HasPrefix(flag, "--i") || strs.HasPrefix(flag, "@")
	})
}

func splitFlags(flags []string) []string { return strings.Fields(strings.Join(flags, " ")) }
