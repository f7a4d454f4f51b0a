package opencl

import (
	"slices"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/lang"
)

// roundingAsGo returns the options for kernels in Go. They divide and take square roots
// as Go does: by the driver's means where it has them, and else by those of the text.
func (d *Device) roundingAsGo(opts *lang.Options, isText bool) *lang.Options {
	exact := *opts
	if d.OptimisesPastItself {
		exact.DriverFlags = append(slices.Clip(exact.DriverFlags), "-cl-opt-disable")
	}
	switch {
	case opts.FastMath:
	case property[uint64](d.id, cl.DEVICE_SINGLE_FP_CONFIG)&cl.FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0:
		exact.DriverFlags = append(slices.Clip(exact.DriverFlags), lang.ExactDivisionFlag)
	case isText:
		exact.Defines = append(slices.Clip(opts.Defines), lang.Define{Name: lang.GoLooseDivisionMacro, Value: "1"})
	}
	return &exact
}
