// Package kerneltest lets the compiler's tests run OpenCL C on each engine of
// the built-in device, and on a driver for comparison.
package kerneltest

import (
	"io"
	"strings"
	"testing"
	"unsafe"

	"github.com/cleat-go/cleat/internal/device/cpu"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/opencl"
	"github.com/cleat-go/cleat/internal/device/setup"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/irtext"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

// Engines returns the built-in device once for each engine that this processor
// can run, the interpreter first.
func Engines(t *testing.T) []driver.Engine {
	var engines []driver.Engine
	for _, level := range []string{"off", "neon", "avx2", "avx512"} {
		t.Setenv("CLEAT_SIMD", level)
		e, err := cpu.New()
		if err != nil {
			t.Fatal(err)
		}
		if n := len(engines); n == 0 || engines[n-1].Info().Engine != e.Info().Engine {
			engines = append(engines, e)
		}
	}
	return engines
}

// Verified returns the option of cleat.Open that gives the built-in device the
// compiler c, and has it verify the IR after each pass.
func Verified(c jit.Compiler) func(*setup.Config) {
	watch := c.After
	c.After = func(pass string, f *ir.Func) {
		irtext.Verify(pass, f)
		if watch != nil {
			watch(pass, f)
		}
	}
	return func(config *setup.Config) { config.Builtin = func() (driver.Engine, error) { return cpu.NewWith(c) } }
}

// OnEngines runs a subtest for each of [Engines].
func OnEngines(t *testing.T, test func(t *testing.T, e driver.Engine)) {
	for _, e := range Engines(t) {
		t.Run(e.Info().Engine, func(t *testing.T) { test(t, e) })
	}
}

// Driver opens the first device whose platform has the word in its name or
// version, or ends the test if there is none.
func Driver(t *testing.T, word string) driver.Device {
	for _, a := range opencl.Adapters() {
		if strings.Contains(a.Info.Platform+a.Info.PlatformVersion, word) {
			d, err := a.Open()
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(d.Close)
			return d
		}
	}
	testenv.Missing(t, "%s is not installed", word)
	return nil
}

// Kernel is a kernel that fails its test if it fails to run.
type Kernel struct {
	t      *testing.T
	kernel driver.Kernel
}

// Build compiles a source whose kernel is named k.
func Build(t *testing.T, e driver.Engine, source string, options lang.Options) Kernel {
	t.Helper()
	return BuildWith(t, e, source, options, driver.Settings{Output: io.Discard})
}

// BuildWith is [Build] with the settings of a run.
func BuildWith(t *testing.T, e driver.Engine, source string, options lang.Options, run driver.Settings) Kernel {
	t.Helper()
	p, err := e.Build(t.Context(), &lang.Source{Name: "test.cl", Text: []byte(source)}, &options, run)
	if err != nil {
		t.Fatalf("%+v\n%s", err, source)
	}
	t.Cleanup(p.Close)
	k, err := p.Kernel("k")
	if err != nil {
		t.Fatalf("%+v\n%s", err, source)
	}
	return Kernel{t, k}
}

// Run launches n work-items.
func (k Kernel) Run(n int, args ...driver.Arg) {
	k.t.Helper()
	k.Launch(driver.Launch{Dims: 1, Global: [3]int{n, 1, 1}, Args: args})
}

// Launch runs the kernel over any grid.
func (k Kernel) Launch(l driver.Launch) {
	k.t.Helper()
	if err := k.kernel.Run(k.t.Context(), &l); err != nil {
		k.t.Fatal(err)
	}
}

// Slice returns the argument for a pointer to s, whose elements hold no pointers.
func Slice[T any](s []T) driver.Arg {
	data := unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), uintptr(len(s))*unsafe.Sizeof(s[0]))
	return driver.Arg{Kind: driver.ArgHost, Data: data, Writable: true}
}
