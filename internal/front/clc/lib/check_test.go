package lib_test

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/device/cpu"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/test/kerneltest"
)

// Each file in testdata is the body of a kernel that checks itself. It runs in
// two groups of 5 by 3 work-items, once more with races reported. Zero is a
// variable that the compiler cannot see through.
const checkPrelude = `#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define CHECK(...) if (!(__VA_ARGS__)) atomic_xchg(failed, __LINE__)
kernel void k(global int *failed, global int *memory) {
	const int zero = failed[1], id = get_local_linear_id();
#line 1
`

func TestKernelsThatCheckThemselves(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.cl")
	if len(files) == 0 {
		t.Fatal("no kernels")
	}
	kerneltest.OnEngines(t, func(t *testing.T, e driver.Engine) {
		for _, file := range files {
			body, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			t.Run(filepath.Base(file), func(t *testing.T) {
				for _, check := range []func(driver.Program, *lang.Source){nil, cpu.Check} {
					failed := make([]int32, 2)
					kerneltest.BuildWith(t, e, checkPrelude+string(body)+"}", lang.Options{Standard: "CL3.0"}, driver.Settings{Check: check, Output: io.Discard}).Launch(driver.Launch{
						Dims: 2, Global: [3]int{10, 3, 1}, Local: [3]int{5, 3, 1}, Offset: [3]int{100, 200, 0},
						Args: []driver.Arg{kerneltest.Slice(failed), kerneltest.Slice(make([]int32, 1024))},
					})
					if line := failed[0]; line != 0 {
						t.Fatalf("%s:%d: %s", file, line, slices.Collect(strings.Lines(string(body)))[line-1])
					}
				}
			})
		}
	})
}
