package cpu

import (
	"os"
	"slices"

	"github.com/cleat-go/cleat/internal/device/cpu/interp"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/sys/errs"
)

// An engine runs IR.
type engine struct {
	name        string
	machineCode bool
	// load takes a finished function without image operations, and only reads it.
	load func(*ir.Func) (launch.Kernel, error)
}

var interpreter = engine{name: "interpreter", load: interp.New}

// levels are the values of CLEAT_SIMD, by the width of their vectors.
var levels = []string{"off", "neon", "avx2", "avx512", ""}

// chooseEngine returns the fastest engine that the processor has and CLEAT_SIMD allows.
func chooseEngine(c jit.Compiler) (engine, error) {
	name := os.Getenv("CLEAT_SIMD")
	limit := slices.Index(levels, name)
	if limit < 0 {
		return engine{}, errs.Errorf("CLEAT_SIMD is %q; want avx512, avx2, neon or off", name)
	}
	for _, target := range jit.Targets() {
		if slices.Index(levels, target.Name()) <= limit {
			c.Target = target
			return engine{name: target.Name(), machineCode: true, load: c.Load}, nil
		}
	}
	return interpreter, nil
}
