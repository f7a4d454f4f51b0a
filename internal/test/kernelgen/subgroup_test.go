package kernelgen

import (
	"testing"

	"github.com/cleat-go/cleat"
)

func TestSubGroupsAgainstInterpreter(t *testing.T) {
	options := func(seed uint64) Options {
		return Options{Builtin: true, SubGroups: true, Overrun: seed%5 == 4, Calls: seed%3 == 1}
	}
	for _, level := range []string{"neon", "avx2", "avx512"} {
		t.Run(level, func(t *testing.T) {
			dev := open(t, level)
			if engine := dev.Info().Engine; engine != level {
				t.Skipf("the engine here is %s", engine)
			}
			explore(t, 50, options, dev, open(t, "off"))
		})
	}
	t.Run("checking", func(t *testing.T) { explore(t, 25, options, open(t, "off", cleat.Checking()), open(t, "off")) })
}
