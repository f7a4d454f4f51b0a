package cleattest_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cleattest"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

func runKernel(t *testing.T, dev *cleat.Device, file, kernel string, v []int32) {
	prog := must(dev.Compile(t.Context(), cleat.File(os.DirFS("testdata"), file)))
	defer prog.Close()
	if err := must(prog.Kernel(kernel)).Run(t.Context(), cleat.Grid(len(v)), v); err != nil {
		t.Fatal(err)
	}
}

// scenarios are users' tests, most of which must fail.
var scenarios = map[string]func(*testing.T, *cleat.Device){
	"race":    func(t *testing.T, dev *cleat.Device) { runKernel(t, dev, "faulty.cl", "race", make([]int32, 4)) },
	"overrun": func(t *testing.T, dev *cleat.Device) { runKernel(t, dev, "faulty.cl", "overrun", make([]int32, 4)) },
	"uninitialised": func(t *testing.T, dev *cleat.Device) {
		runKernel(t, dev, "faulty.cl", "uninitialised", make([]int32, 4))
	},
	"signs": func(t *testing.T, dev *cleat.Device) { runKernel(t, dev, "signs.cl", "signs", []int32{5, 0, 7}) },
	"leak": func(t *testing.T, dev *cleat.Device) {
		for range 3 {
			must(cleat.Alloc[float32](dev, 8))
		}
		must(must(dev.NewQueue()).Mark())
		must(cleat.AllocImage[uint8](dev, cleat.ImageSpec{Width: 1}))
		must(dev.Compile(t.Context(), cleat.Text("kernel void k(void) {}")))
		runtime.GC() // what the collector closes was still leaked
	},
	"cleanup": func(t *testing.T, dev *cleat.Device) {
		b := must(cleat.Alloc[float32](dev, 8))
		must(b.Slice(0, 4))
		t.Cleanup(func() { b.Close() })
	},
	"closed": func(t *testing.T, dev *cleat.Device) {
		must(cleat.Alloc[float32](dev, 8))
		dev.Close()
	},
}

// TestScenario is what the other tests start in a process of its own.
func TestScenario(t *testing.T) {
	name := os.Getenv("CLEATTEST_SCENARIO")
	if name == "" {
		name = "signs"
	}
	cleattest.Run(t, scenarios[name])
}

// scenario runs one with no driver, and checks its result and output.
func scenario(t *testing.T, name string, pass bool, env []string, want ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), must(os.Executable()), "-test.v", "-test.run=TestScenario")
	cmd.Env = append(os.Environ(), "CLEATTEST_SCENARIO="+name, "CLEAT_OPENCL_LIBRARY=/nonexistent", "CLEAT_DEVICE=")
	cmd.Env = append(cmd.Env, env...)
	wantOutput(t, cmd, pass, want)
}

func wantOutput(t *testing.T, cmd *exec.Cmd, pass bool, want []string) {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if pass != (err == nil) {
		t.Errorf("the exit status is %v:\n%s", err, out)
	}
	for _, w := range want {
		if !strings.Contains(string(out), w) {
			t.Errorf("%q is not in:\n%s", w, out)
		}
	}
}

func TestFaultsFailWithTheirLine(t *testing.T) {
	skipped := "SKIP: TestScenario/builtin"
	scenario(t, "race", false, nil, "faulty.cl:2:", "data race", skipped)
	scenario(t, "overrun", false, nil, "faulty.cl:6:", "writes v[4], but the length is 4", skipped)
	scenario(t, "uninitialised", false, nil, "faulty.cl:11:", "uninitialised memory", skipped)
}

func TestLeaks(t *testing.T) {
	scenario(t, "leak", false, nil, "leak: 3 objects from cleat.Alloc were not closed", "cleattest_test.go:34",
		"an object from cleat.(*Device).NewQueue", "an object from cleat.(*Queue).Mark",
		"an object from cleat.AllocImage", "an object from cleat.(*Device).Compile")
	scenario(t, "cleanup", true, nil, "PASS: TestScenario/checking", "PASS: TestScenario/builtin")
	scenario(t, "closed", true, nil)
}

func TestEveryDevice(t *testing.T) {
	t.Setenv("CLEAT_DEVICE", "")
	want, got := []string{"builtin"}, []string{}
	for _, d := range must(cleat.Devices()) {
		if d.Kind != cleat.Simulator {
			want = append(want, d.Name)
		}
	}
	cleattest.Run(t, func(t *testing.T, dev *cleat.Device) { got = append(got, dev.Name()) })
	same(t, strings.Join(got, "\n"), strings.Join(want, "\n"))
	scenario(t, "signs", false, []string{"CLEAT_DEVICE=missing"}, "PASS: TestScenario/checking", `no device matches "missing"`)
}

func TestCoverage(t *testing.T) {
	dir, here := t.TempDir(), must(filepath.Abs("testdata"))+string(filepath.Separator)
	profile := func(name string) string {
		path := filepath.Join(dir, name)
		scenario(t, "signs", true, []string{"CLEAT_COVERPROFILE=" + path}, "5 of 8 statements")
		return strings.ReplaceAll(string(must(os.ReadFile(path))), here, "")
	}
	same(t, profile("kernels.out"), `mode: count
signs.cl:4.5,4.30 1 3
signs.cl:5.5,5.21 1 3
signs.cl:5.21,5.28 1 0
signs.cl:6.5,6.23 1 3
signs.cl:7.9,7.19 1 0
signs.cl:9.9,9.31 1 3
signs.cl:13.5,13.12 1 0
signs.h:2.5,2.18 1 3
`)
	same(t, strings.ReplaceAll(profile("lcov.info"), "\n", " "),
		"SF:signs.cl DA:4,3 DA:5,3 DA:6,3 DA:7,0 DA:9,3 DA:13,0 LF:6 LH:4 end_of_record SF:signs.h DA:2,3 LF:1 LH:1 end_of_record ")
	scenario(t, "signs", false, []string{"CLEAT_COVERPROFILE=" + filepath.Join(dir, "no", "folder")}, "CLEAT_COVERPROFILE: write")

	page := filepath.Join(dir, "kernels.html")
	if out, err := exec.Command(testenv.Tool(t, "go"), "tool", "cover", "-html", filepath.Join(dir, "kernels.out"), "-o", page).CombinedOutput(); err != nil {
		t.Fatalf("go tool cover: %v\n%s", err, out)
	}
	if want := `<span class="cov0" title="0">v[i] = -1;</span>`; !strings.Contains(string(must(os.ReadFile(page))), want) {
		t.Errorf("the page of go tool cover has no %s", want)
	}
}
