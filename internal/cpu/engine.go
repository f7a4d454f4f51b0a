package cpu

import (
	"fmt"
	"os"

	"github.com/cleat-go/cleat/internal/interp"
	"github.com/cleat-go/cleat/internal/ir"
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
	switch limit := os.Getenv("CLEAT_SIMD"); limit {
	case "", "avx512", "avx2", "off":
		return interpreter, nil
	default:
		return engine{}, fmt.Errorf("CLEAT_SIMD is %q; want avx512, avx2 or off", limit)
	}
}
