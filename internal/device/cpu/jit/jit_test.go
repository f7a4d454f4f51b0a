package jit_test

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/fstest"
	"unsafe"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/irtext"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
	"github.com/cleat-go/cleat/internal/test/kerneltest"
)

var long = flag.Bool("long", false, "run the full sizes: 10,000 programs, more divisors and lane counts, and grids of over 2^32 items")

// compiler verifies after each pass. Unless lanes is zero, it uses so many.
func compiler(target jit.Target, lanes int) jit.Compiler {
	c := jit.Compiler{Target: target, After: irtext.Verify}
	if lanes != 0 {
		c.Choose = func(_ *ir.Func, way *spmd.Machine) { way.Lanes = lanes }
	}
	return c
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// onTargets runs test for each instruction set of this processor, with the
// built-in device set to it.
func onTargets(t *testing.T, test func(*testing.T, jit.Target)) {
	if len(jit.Targets()) == 0 {
		t.Skip("no machine code is generated here")
	}
	for _, target := range jit.Targets() {
		t.Run(target.Name(), func(t *testing.T) {
			t.Setenv("CLEAT_SIMD", target.Name())
			test(t, target)
		})
	}
}

func open(t *testing.T) *cleat.Device {
	dev := must(cleat.Open(cleat.Select("builtin"), kerneltest.Verified(jit.Compiler{})))
	t.Cleanup(func() { dev.Close() })
	return dev
}

// build compiles a source whose kernel is named k.
func build(t *testing.T, dev *cleat.Device, source string) *cleat.Kernel {
	t.Helper()
	program, err := dev.Compile(t.Context(), cleat.Text(source))
	if err != nil {
		t.Fatalf("%+v", err)
	}
	return must(program.Kernel("k"))
}

// TestLanguage runs the front end's self-checking kernels, described in their
// check.h. Each work-item has results of its own, so that values vary by lane.
func TestLanguage(t *testing.T) {
	const dir = "../../../front/clc/testdata/run"
	header := string(must(os.ReadFile(dir + "/check.h")))
	varying := header + "#undef TEST\n#define TEST(name) kernel void name(global int *results_)\n#define out (results_ + 3 * get_global_id(0))\n"
	onTargets(t, func(t *testing.T, _ jit.Target) {
		for _, path := range glob(t, dir+"/*.cl") {
			text := must(os.ReadFile(path))
			for items, header := range map[int]string{1: header, 37: varying} {
				files := fstest.MapFS{"k.cl": {Data: text}}
				for _, path := range glob(t, dir+"/*.h") {
					files[filepath.Base(path)] = &fstest.MapFile{Data: must(os.ReadFile(path))}
				}
				files["check.h"].Data = []byte(header)
				program, err := open(t).Compile(t.Context(), cleat.File(files, "k.cl"))
				if err != nil {
					t.Fatalf("%s: %+v", path, err)
				}
				for _, name := range program.KernelNames() {
					if name == "program_scope" && items > 1 {
						continue // its work-items would race
					}
					out := make([][3]int32, items)
					err := must(program.Kernel(name)).Run(t.Context(), cleat.Grid(items), unsafe.Slice(&out[0][0], 3*items))
					if err != nil || out[0][0] != 0 || out[0][1] == 0 || len(slices.Compact(out)) != 1 {
						t.Errorf("%s: %s on %d items: the failed line and the count of checks are %v (%v)", path, name, items, out, err)
					}
				}
			}
		}
	})
}

// Launches of one kernel from many goroutines share its variants, frames and
// tuning, and go on while it is closed.
func TestConcurrentLaunches(t *testing.T) {
	onTargets(t, func(t *testing.T, _ jit.Target) {
		dev := open(t)
		k := build(t, dev, `kernel void k(global uint *p, global const uint *table, uint d) {
			uint x = get_global_id(0);
			for (int i = 0; i < 300; i++) x = table[x % d];
			p[get_global_id(0)] = x;
		}`)
		table := []uint32{1, 2, 3, 4, 5, 6, 0}
		var group, warm sync.WaitGroup
		for g := range 4 {
			warm.Add(1)
			group.Go(func() {
				ready := sync.OnceFunc(warm.Done)
				defer ready()
				for round := 0; ; round++ {
					out := make([]uint32, 1+4001*g)
					if err := k.Run(t.Context(), cleat.Grid(len(out)), out, table, len(table)); err != nil {
						if !errors.Is(err, cleat.ErrClosed) {
							t.Error(err)
						}
						return
					}
					for i, got := range out {
						if got != uint32(i+300)%7 {
							t.Errorf("item %d has %d in round %d", i, got, round)
							return
						}
					}
					if round == 30 {
						ready()
					}
				}
			})
		}
		warm.Wait()
		dev.Close()
		group.Wait()
	})
}
