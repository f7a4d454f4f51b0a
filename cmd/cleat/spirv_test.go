package main

import (
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/clc"
	"github.com/cleat-go/cleat/internal/spirv"
	"github.com/cleat-go/cleat/internal/testenv"
)

var moduleDir = flag.String("modules", "", "keep clang's modules in this `folder`, and use those that are there, for a machine without clang")

// moduleForms are the ways to make a module from a benchmark case.
var moduleForms = []string{"cleat", "O0", "O2"}

func benchModule(t testing.TB, file, form string) []byte {
	if form == "cleat" {
		return must(spirv.Compile(file, string(must(os.ReadFile(file))), clc.Options{}))
	}
	scratch := t.TempDir()
	bitcode, module := filepath.Join(scratch, "k.bc"), filepath.Join(scratch, "k.spv")
	if *moduleDir != "" {
		module = filepath.Join(*moduleDir, strings.TrimSuffix(filepath.Base(file), "cl")+form+".spv")
	}
	if data, err := os.ReadFile(module); err == nil {
		return data
	}
	for _, command := range [][]string{
		{"clang-15", "-cl-std=CL1.2", "-target", "spir64", "-" + form, "-Xclang", "-finclude-default-header", "-c", "-emit-llvm", file, "-o", bitcode},
		{"llvm-spirv-15", bitcode, "-o", module},
	} {
		if out, err := exec.Command(testenv.Tool(t, command[0]), command[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command[0], err, out)
		}
	}
	return must(os.ReadFile(module))
}

// prepare builds a case from a source or module, and binds its arguments.
func prepare(t testing.TB, dev *cleat.Device, file string, program []byte) *trial {
	c := must(parseCase(string(must(os.ReadFile(file)))))
	p, err := dev.Compile(t.Context(), cleat.Bytes(file, program))
	if err != nil {
		t.Fatalf("%+v", err)
	}
	defer p.Close()
	if p.Log() != "" {
		t.Log(p.Log())
	}
	run := &trial{grid: c.grid, kernel: must(p.Kernel(p.KernelNames()[0]))}
	if err := run.bind(dev, c.args); err != nil {
		t.Fatal(err)
	}
	return run
}

func TestBenchSumsFromSPIRV(t *testing.T) {
	for _, file := range sumCases() {
		for _, form := range moduleForms {
			t.Run(filepath.Base(file)+"/"+form, func(t *testing.T) {
				module := benchModule(t, file, form)
				onEveryDevice(t, func(t *testing.T, device string, info cleat.DeviceInfo) {
					if info.Engine == "interpreter" && !*allCases {
						t.Skip("too slow without -all-cases")
					}
					dev := must(cleat.Open(cleat.Select(device)))
					defer dev.Close()
					_, sums, err := prepare(t, dev, file, module).checked(t.Context())
					if err != nil {
						t.Fatal(err)
					}
					checkSum(t, strings.TrimSuffix(filepath.Base(file), ".cl"), sums[0])
				})
			})
		}
	}
}

// BenchmarkSPIRV gives the time of each case from a module over its time from
// source, on the default device. Launches alternate, and the best of each counts.
// Run it with -benchtime 1x -v.
func BenchmarkSPIRV(b *testing.B) {
	dev := must(cleat.Open())
	defer dev.Close()
	files := must(filepath.Glob("../../bench/kernels/*.cl"))
	logs := make([]float64, len(moduleForms))
	for _, file := range files {
		runs := []*trial{prepare(b, dev, file, must(os.ReadFile(file)))}
		for _, form := range moduleForms {
			run := prepare(b, dev, file, benchModule(b, file, form))
			run.close()
			run.kernel, run.args, run.buffers = must(must(dev.Compile(b.Context(), cleat.Bytes(file, benchModule(b, file, form)))).Kernel(strings.TrimSuffix(filepath.Base(file), ".cl"))), runs[0].args, nil
			runs = append(runs, run)
		}
		best := make([]time.Duration, len(runs))
		for round, start := 0, time.Now(); round < 40 || time.Since(start) < 300*time.Millisecond; round++ {
			for i, run := range runs {
				if took := must(run.launch(b.Context())); round == 0 || took < best[i] {
					best[i] = took
				}
			}
		}
		line := fmt.Sprintf("%-16s %9.4f ms", filepath.Base(file), 1e3*best[0].Seconds())
		for i, form := range moduleForms {
			ratio := float64(best[i+1]) / float64(best[0])
			line, logs[i] = line+fmt.Sprintf("  %s %.2f", form, ratio), logs[i]+math.Log(ratio)
		}
		b.Log(line)
		for _, run := range runs {
			run.close()
		}
	}
	for i, form := range moduleForms {
		b.ReportMetric(math.Exp(logs[i]/float64(len(files))), form+"/source")
	}
}
