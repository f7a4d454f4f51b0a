package kernelgen

import (
	"sync/atomic"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
	"github.com/cleat-go/cleat/internal/test/kerneltest"
)

// anyPacking is anyWay, with packs whether they pay or not, and any number of items at once.
func anyPacking(f *ir.Func, way *spmd.Machine) {
	anyWay(f, way)
	n := f.Size()
	way.Spread, way.Pack, way.Items = false, spmd.PackAll, [...]int{0, 0, 0, 0, 1, 1, 2, 2, 4, 4, 8}[n%11]
	if n%13 == 0 {
		way.Pack = spmd.PackSome
	}
}

func TestPacksAgainstInterpreter(t *testing.T) {
	for _, level := range []string{"neon", "avx2", "avx512"} {
		t.Run(level, func(t *testing.T) {
			t.Setenv("CLEAT_SIMD", level)
			var compiled, packed atomic.Int64
			count := func(pass string, f *ir.Func) {
				if pass != "vectorise" || f.Called {
					return
				}
				compiled.Add(1)
				for v := range f.Values() {
					if v.Op == ir.OpReadRuns {
						packed.Add(1)
						return
					}
				}
			}
			dev, err := cleat.Open(cleat.Select("builtin"), kerneltest.Verified(jit.Compiler{Choose: anyPacking, Eager: true, After: count}))
			if err != nil {
				t.Fatal(err)
			}
			defer dev.Close()
			if engine := dev.Info().Engine; engine != level {
				t.Skipf("the engine here is %s", engine)
			}
			explore(t, 40, func(seed uint64) Options { return Options{Builtin: true, Vectors: true, Overrun: seed%4 == 3} }, dev, open(t, "off"))
			t.Logf("%d of %d kernels have packs", packed.Load(), compiled.Load())
			if packed.Load() < compiled.Load()/2 {
				t.Error("too few kernels have packs")
			}
		})
	}
}
