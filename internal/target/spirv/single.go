package spirv

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc"
	"github.com/cleat-go/cleat/internal/lang"
)

// mathConstants are the predefined macros that are doubles whatever the options say.
var mathConstants = map[string]float64{
	"M_E": math.E, "M_LOG2E": math.Log2E, "M_LOG10E": math.Log10E, "M_LN2": math.Ln2, "M_LN10": math.Ln10,
	"M_PI": math.Pi, "M_PI_2": math.Pi / 2, "M_PI_4": math.Pi / 4, "M_1_PI": 1 / math.Pi, "M_2_PI": 2 / math.Pi,
	"M_2_SQRTPI": 2 / math.SqrtPi, "M_SQRT2": math.Sqrt2, "M_SQRT1_2": 1 / math.Sqrt2,
}

// withoutDoubles returns the options under which a source reads as it does on a
// device that has no doubles.
func withoutDoubles(opts lang.Options) *lang.Options {
	macros := []lang.Define{
		{Name: "cl_khr_fp64", Undefine: true}, {Name: "__opencl_c_fp64", Undefine: true}, {Name: "FP_FAST_FMA", Undefine: true},
		{Name: "HUGE_VAL", Value: "HUGE_VALF"},
	}
	for feature := range strings.FieldsSeq(clc.AtomicsFeatures) {
		if strings.Contains(feature, "fp64") {
			macros = append(macros, lang.Define{Name: feature, Undefine: true})
		}
	}
	// These are numbers, since a source may define M_PI_F by M_PI.
	for name, value := range mathConstants {
		macros = append(macros, lang.Define{Name: name, Value: strconv.FormatFloat(value, 'x', -1, 64)})
	}
	opts.Defines = append(macros, opts.Defines...)
	opts.DriverFlags = append(slices.Clip(opts.DriverFlags), "-cl-single-precision-constant", "-w")
	return &opts
}
