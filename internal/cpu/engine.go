package cpu

import (
	"fmt"
	"os"
	"slices"

	"github.com/cleat-go/cleat/internal/interp"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/jit"
	"github.com/cleat-go/cleat/internal/launch"
)

// An engine runs IR.
type engine struct {
	name        string
	machineCode bool
	// load takes a finished function without image operations, and only reads it.
	load func(*ir.Func) (launch.Kernel, error)
}

var (
	interpreter = engine{name: "interpreter", load: interp.New}
	checker     = engine{name: "interpreter", load: interp.NewChecking}
)

// chooseEngine returns the fastest engine that the processor has and CLEAT_SIMD allows.
func chooseEngine() (engine, error) {
	limit := os.Getenv("CLEAT_SIMD")
	if !slices.Contains([]string{"", "avx512", "avx2", "off"}, limit) {
		return engine{}, fmt.Errorf("CLEAT_SIMD is %q; want avx512, avx2 or off", limit)
	}
	for _, target := range jit.Targets() {
		if limit == "" || limit == "avx512" || limit == target.Name() {
			return engine{name: target.Name(), machineCode: true, load: jit.Compiler{Target: target}.Load}, nil
		}
	}
	return interpreter, nil
}
