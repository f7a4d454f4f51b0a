package opencl

import (
	"slices"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/strs"
)

// optionsForGo returns the options for kernels in Go, whose source is nil for a binary. They divide
// and take square roots as Go does: by the driver's means where it has them, and else by the text's.
func (d *Device) optionsForGo(opts *lang.Options, source []byte) *lang.Options {
	exact := *opts
	if d.OptimisesPastItself {
		exact.DriverFlags = append(slices.Clip(exact.DriverFlags), "-cl-opt-disable")
	}
	if d.RoomierFlag != "" && len(opts.DriverFlags) == 0 && strs.Contains(string(source), lang.GoSmallMark) {
		exact.DriverFlags = append(slices.Clip(exact.DriverFlags), d.RoomierFlag)
	}
	switch {
	case opts.FastMath:
	case property[uint64](d.id, cl.DEVICE_SINGLE_FP_CONFIG)&cl.FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0:
		exact.DriverFlags = append(slices.Clip(exact.DriverFlags), lang.ExactDivisionFlag)
	case source != nil && !front.IsModule(source):
		exact.Defines = append(slices.Clip(opts.Defines), lang.Define{Name: lang.GoLooseDivisionMacro, Value: "1"})
	}
	return &exact
}
