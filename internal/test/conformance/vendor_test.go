package conformance

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// These tests are of what some drivers get wrong, and cleat mends.

func TestNamesOfBuiltinFunctions(t *testing.T) {
	const source = `typedef struct { int a; float b; } Pair;
		kernel void step(global int *mix, int length, Pair dot, int _cl_own) { *mix = length + dot.a + _cl_own; }
		kernel void _cl_kept(int n) {}`
	onEveryDevice(t, func(r *rig) {
		// The second build comes from the cache, where the device has one.
		cache := cleat.CacheDir(r.TempDir())
		for range 2 {
			r.dev = r.open(cache)
			p, v := r.program(source), []int32{0}
			Equal(r, p.KernelNames(), "_cl_kept", "step")
			k := Must(p.Kernel("step"))
			var names []string
			for _, param := range k.Params() {
				names = append(names, param.Name)
			}
			Equal(r, names, "mix", "length", "dot", "_cl_own")
			r.run(k, cleat.Grid(1), v, 30, intAndFloat{A: 10}, 2)
			Equal(r, v, 42)
			Refused(r, k.Run(r.ctx, cleat.Grid(1), v, 30, struct{ A, B int32 }{}, 2), "parameter dot", "Pair")
			Check(r, r.dev.Close())
		}
	})
}

// printChild prints between a kernel's lines, ends them with no newline, and leaves
// without closing anything.
func printChild() {
	ctx, dev := context.Background(), Must(cleat.Open())
	k := Must(Must(dev.Compile(ctx, cleat.Text(`kernel void k(int n) { printf("<item %d>", n); }`))).Kernel("k"))
	Must(0, k.Run(ctx, cleat.Grid(1000).Local(1), 1))
	fmt.Print("<host>")
	q := Must(dev.NewQueue())
	Must(0, q.Launch(k, cleat.Grid(1).Local(1), 2))
	Must(0, q.Wait(ctx))
}

func TestPrintfIsWholeInAPipe(t *testing.T) {
	if os.Getenv("CLEAT_TEST_PRINTF_CHILD") != "" {
		printChild()
		return
	}
	onEveryDevice(t, func(r *rig) {
		if r.info.Kind == cleat.Builtin {
			r.Skip("it prints to a Go writer")
		}
		cmd := exec.CommandContext(r.ctx, Must(os.Executable()), "-test.run=^TestPrintfIsWholeInAPipe$")
		cmd.Env = append(os.Environ(), "CLEAT_TEST_PRINTF_CHILD=1", fmt.Sprint("CLEAT_DEVICE=", r.info.Index))
		out, err := cmd.Output()
		if want := strings.Repeat("<item 1>", 1000) + "<host><item 2>PASS"; err != nil || !strings.HasPrefix(string(out), want) {
			r.Errorf("%v; got %d bytes, which end with %q", err, len(out), out[max(len(out)-60, 0):])
		}
	})
}

func TestLaunchesShareAnInput(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		// It is long enough for a driver to work in.
		k, x := r.kernel(saxpySource), ramp(1<<18)
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() {
				y := make([]float32, 3)
				for range 20 {
					if err := k.Run(context.Background(), cleat.Grid(3), 1, x, y, 3); err != nil {
						r.Error(err)
					}
				}
				if y[2] != 40 {
					r.Errorf("got %v", y)
				}
			})
		}
		wg.Wait()
	})
}
