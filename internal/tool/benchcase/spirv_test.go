//go:build unix

package benchcase

import (
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/spirv"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

var (
	everyModule = flag.Bool("all-modules", false, "check the sums of every case from SPIR-V on every device")
	cpuTime     = flag.Bool("cpu-time", false, "compare the process's CPU time, which a busy machine disturbs less; set GOMAXPROCS=1")
	moduleDir   = flag.String("modules", "", "keep clang's modules in this `folder`, and use those that are there, for a machine without clang")
)

// forms are the ways to make a module: cleat's compiler, and clang at two levels.
var forms = []string{"cleat", "O0", "O2"}

func need[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func caseFiles() []string { return need(filepath.Glob("../../../bench/kernels/*.cl")) }

func module(t testing.TB, file, form string) []byte {
	if form == "cleat" {
		return need(spirv.Compile(&lang.Source{Name: file, Text: need(os.ReadFile(file))}, &lang.Options{}))
	}
	scratch := t.TempDir()
	bitcode, path := filepath.Join(scratch, "k.bc"), filepath.Join(scratch, "k.spv")
	if *moduleDir != "" {
		path = filepath.Join(*moduleDir, Name(file)+"."+form+".spv")
	}
	if data, err := os.ReadFile(path); err == nil {
		return data
	}
	for _, command := range [][]string{
		{"clang-15", "-cl-std=CL1.2", "-target", "spir64", "-" + form, "-Xclang", "-finclude-default-header", "-c", "-emit-llvm", file, "-o", bitcode},
		{"llvm-spirv-15", bitcode, "-o", path},
	} {
		if out, err := exec.Command(testenv.Tool(t, command[0]), command[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command[0], err, out)
		}
	}
	return need(os.ReadFile(path))
}

func kernelOf(t testing.TB, dev *cleat.Device, file string, program []byte) *cleat.Kernel {
	p, err := dev.Compile(t.Context(), cleat.Bytes(file, program))
	if err != nil {
		t.Fatalf("%+v", err)
	}
	defer p.Close()
	if strings.Contains(p.Log(), "refused the module") {
		t.Error(p.Log())
	}
	return need(p.Kernel(Name(file)))
}

// prepare builds a case from its source or a module, and binds its arguments.
func prepare(t testing.TB, dev *cleat.Device, file string, program []byte) *trial {
	c := need(Parse(file, string(need(os.ReadFile(file)))))
	run := &trial{grid: c.Grid(), kernel: kernelOf(t, dev, file, program)}
	if err := run.bind(dev, c); err != nil {
		t.Fatal(err)
	}
	return run
}

// checkSum compares a launch with the table in bench/README.md, whose nine
// digits an integer sum must match.
func checkSum(t *testing.T, run *trial, name string) {
	_, outputs, err := run.checked(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	want := regexp.MustCompile(`(?m)^\| ` + name + ` .* (\S+) \|$`).FindStringSubmatch(string(need(os.ReadFile("../../../bench/README.md"))))[1]
	sum := need(strconv.ParseFloat(want, 64))
	got, exact := fmt.Sprintf("%.9g", outputs[0].Sum), name == "hash" || name == "histogram"
	if exact && got != fmt.Sprintf("%.9g", sum) || !Agree(sums(outputs), []float64{sum}) {
		t.Errorf("got the sum %s, want %s", got, want)
	}
}

func TestSumsFromSPIRV(t *testing.T) {
	for _, info := range need(cleat.Devices()) {
		if info.Kind == cleat.Simulator || info.Engine == "interpreter" && !*everyModule {
			continue
		}
		t.Run(info.Platform, func(t *testing.T) {
			dev := need(cleat.Open(cleat.Select(strconv.Itoa(info.Index))))
			defer dev.Close()
			files := caseFiles()
			if !*everyModule && info.Kind != cleat.Builtin {
				files = slices.DeleteFunc(files, func(file string) bool { return Name(file) != "histogram" })
			}
			for _, file := range files {
				for _, form := range forms {
					t.Run(Name(file)+"/"+form, func(t *testing.T) {
						run := prepare(t, dev, file, module(t, file, form))
						defer run.close()
						checkSum(t, run, Name(file))
					})
				}
			}
		})
	}
}

func timeLaunch(b *testing.B, run *trial) time.Duration {
	used := func() time.Duration {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	start, took := used(), need(run.launch(b.Context()))
	if *cpuTime {
		return used() - start
	}
	return took
}

// BenchmarkSPIRV gives the time of each case from a module over its time from
// source, on the default device. Launches alternate, and the best of each counts.
// Run it with -benchtime 1x -v.
func BenchmarkSPIRV(b *testing.B) {
	dev := need(cleat.Open())
	defer dev.Close()
	logs := make([]float64, len(forms))
	for _, file := range caseFiles() {
		runs := []*trial{prepare(b, dev, file, need(os.ReadFile(file)))}
		for _, form := range forms {
			runs = append(runs, &trial{kernel: kernelOf(b, dev, file, module(b, file, form)), grid: runs[0].grid, args: runs[0].args})
		}
		best := slices.Repeat([]time.Duration{math.MaxInt64}, len(runs))
		for round, start := 0, time.Now(); round < 40 || time.Since(start) < 300*time.Millisecond; round++ {
			for i, run := range runs {
				best[i] = min(best[i], timeLaunch(b, run))
			}
		}
		line := fmt.Sprintf("%-13s %9.4f ms", Name(file), 1e3*best[0].Seconds())
		for i, form := range forms {
			ratio := float64(best[i+1]) / float64(best[0])
			line, logs[i] = line+fmt.Sprintf("  %s %.2f", form, ratio), logs[i]+math.Log(ratio)
		}
		b.Log(line)
		for _, run := range runs {
			run.close()
		}
	}
	for i, form := range forms {
		b.ReportMetric(math.Exp(logs[i]/float64(len(caseFiles()))), form+"/source")
	}
}
