package kernelgen

import (
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/test/kerneltest"
)

// onLevels runs test with the built-in device at each SIMD level, and with the compiler c.
func onLevels(t *testing.T, c jit.Compiler, test func(t *testing.T, dev *cleat.Device)) {
	if len(jit.Targets()) == 0 {
		t.Skip("no machine code is generated here")
	}
	for _, target := range jit.Targets() {
		t.Run(target.Name(), func(t *testing.T) {
			t.Setenv("CLEAT_SIMD", target.Name())
			dev, err := cleat.Open(cleat.Select("builtin"), kerneltest.Verified(c))
			if err != nil {
				t.Fatal(err)
			}
			defer dev.Close()
			test(t, dev)
		})
	}
}

// General code reads the sizes of the group and of local arguments as it runs.
func TestGeneralCodeAgainstInterpreter(t *testing.T) {
	onLevels(t, jit.Compiler{Choose: anyWay, General: true}, func(t *testing.T, dev *cleat.Device) {
		explore(t, 30, func(seed uint64) Options {
			return Options{Builtin: true, Overrun: seed%3 == 2, Calls: seed%4 == 3}
		}, dev, open(t, "off"))
	})
}
