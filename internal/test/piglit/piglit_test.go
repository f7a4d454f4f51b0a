package piglit

import (
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/test/kerneltest"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

var device = flag.String("device", "", "run the suite on this device, and not on each engine of the built-in one")

func open(t *testing.T, selection string) *cleat.Device {
	t.Helper()
	dev, err := cleat.Open(cleat.Select(selection), cleat.Output(io.Discard), kerneltest.Verified(jit.Compiler{}))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { dev.Close() })
	return dev
}

// readList reads the names of tests from a file.
func readList(t *testing.T, file string) map[string]bool {
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	known := map[string]bool{}
	for _, name := range logicalLines(string(data)) {
		known[filepath.Base(name)] = true
	}
	return known
}

func TestSuite(t *testing.T) {
	if *device != "" {
		runSuite(t, open(t, *device), nil, nil)
		return
	}
	for _, level := range []string{"off", "neon", "avx2", "avx512"} {
		t.Run(level, func(t *testing.T) {
			t.Setenv("CLEAT_SIMD", level)
			dev := open(t, "builtin")
			if engine := dev.Info().Engine; level != "off" && engine != level {
				t.Skipf("the engine here is %s", engine)
			}
			runSuite(t, dev, readList(t, "testdata/failures.txt"), readList(t, "testdata/overruns.txt"))
		})
	}
}

func runSuite(t *testing.T, dev *cleat.Device, known, overruns map[string]bool) {
	roots, _ := filepath.Glob(filepath.Join(testenv.Corpus(t, "piglit"), "usr/lib/*/piglit"))
	if len(roots) != 1 {
		t.Fatalf("want one installation of piglit, found %q", roots)
	}
	fsys := os.DirFS(roots[0])
	names, err := List(fsys)
	if err != nil {
		t.Fatal(err)
	}
	ran, passed, lenient := 0, 0, 0
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			defer cancel()
			ran++
			err := Run(ctx, dev, fsys, name)
			if overruns[filepath.Base(name)] {
				if f, ok := errors.AsType[*cleat.Fault](err); !ok || f.Kind != cleat.OutOfBounds {
					t.Fatalf("want an access out of bounds, got %v", err)
				}
				lenient++
				err = Run(ctx, dev, fsys, name, cleat.LenientBounds())
			}
			switch {
			case err == nil && known[filepath.Base(name)]:
				t.Errorf("%s passes; take it off the list of failures", name)
			case err == nil:
				passed++
			case known[filepath.Base(name)] || known == nil && errors.Is(err, ErrSkipped):
				t.Skipf("%s: %.300s", name, err.Error())
			default:
				t.Errorf("%s: %.1000s", name, err.Error())
			}
		})
	}
	t.Logf("%d of %d tests pass on %s; %d ran with lenient bounds", passed, ran, dev.Name(), lenient)
}

func TestRunnerJudgesResults(t *testing.T) {
	const text = `/*!
[config]
kernel_name: k # a comment
build_options: -D STEP=0x1p-23f
[test]
global_size: 2 0 0
arg_in: 0 buffer float3[2] repeat 1
arg_out: 0 buffer float3[2] 1 1 1 \
                            WANT
!*/
kernel void k(global float3 *p) { p[get_global_id(0)].z += get_global_id(0) * 2 * STEP; }`
	dev := open(t, "builtin")
	for want, passes := range map[string]bool{
		"1 1 0x1.000004":          true,
		"1 1 1":                   false,
		"1 1 1 tolerance 2 ulp":   true,
		"1 1 1 tolerance 1 ulp":   false,
		"1 1 1.5 tolerance 0.6":   true,
		"1 1 nan tolerance 9 ulp": false,
	} {
		fsys := fstest.MapFS{"t.cl": {Data: []byte(strings.Replace(text, "WANT", want, 1))}}
		if err := Run(t.Context(), dev, fsys, "t.cl"); passes && err != nil || !passes && !errors.Is(err, errMismatch) {
			t.Errorf("%s: %v", want, err)
		}
	}
}
