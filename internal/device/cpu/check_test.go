package cpu_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

// A finding is a kind of fault and its lines, in order. It is empty for a sound kernel.
type finding struct {
	kind  string
	lines []int
}

// markedFindings reads what the comments of faults.cl expect, by kernel.
func markedFindings() map[string]*finding {
	all := map[string]*finding{}
	var current *finding
	for i, line := range strings.Split(string(must(os.ReadFile("testdata/faults.cl"))), "\n") {
		if name, ok := strings.CutPrefix(line, "kernel void "); ok {
			current = new(finding)
			all[name[:strings.Index(name, "(")]] = current
		} else if _, mark, ok := strings.Cut(strings.TrimSpace(line), " // "); ok {
			current.lines = append(current.lines, i+1)
			if mark != "other" {
				current.kind = mark
			}
		}
	}
	return all
}

func testFindings(t *testing.T, dev *cleat.Device, applies func(kind string) bool) {
	program := must(dev.Compile(t.Context(), cleat.File(os.DirFS("testdata"), "faults.cl")))
	for name, want := range markedFindings() {
		if !applies(want.kind) {
			continue
		}
		err := must(program.Kernel(name)).Run(t.Context(), cleat.Grid(32).Local(8), make([]int32, 64))
		var got finding
		if f, ok := errors.AsType[*cleat.Fault](err); ok {
			got = finding{f.Kind.String(), []int{f.Pos.Line}}
			if f.Kind == cleat.DataRace {
				got.lines = slices.Compact(slices.Sorted(slices.Values([]int{f.Pos.Line, f.Other.Pos.Line})))
			}
		} else if err != nil {
			t.Fatal(err)
		}
		if got.kind != want.kind || !slices.Equal(got.lines, want.lines) {
			t.Errorf("%s: got %v, want %v: %v", name, got, *want, err)
		}
	}
}

func TestCheckingMode(t *testing.T) {
	testFindings(t, open(t, cleat.Checking()), func(string) bool { return true })
}

func TestFaultsThatNeedNoChecking(t *testing.T) {
	onEveryEngine(t, func(t *testing.T) {
		testFindings(t, open(t), func(kind string) bool { return kind != "data race" && kind != "uninitialised memory" })
	})
}

var oclgrindReports = map[string]*regexp.Regexp{
	"out of bounds":        regexp.MustCompile(`Invalid (read|write)`),
	"divergent barrier":    regexp.MustCompile(`Work-group divergence`),
	"data race":            regexp.MustCompile(`data race`),
	"uninitialised memory": regexp.MustCompile(`(?i)uninitialized`),
}

// TestOclgrindAgrees holds the marks in faults.cl against an independent checker.
func TestOclgrindAgrees(t *testing.T) {
	tool := testenv.Tool(t, "oclgrind-kernel")
	for name, want := range markedFindings() {
		job := filepath.Join(t.TempDir(), "job.sim")
		if err := os.WriteFile(job, fmt.Appendf(nil, "testdata/faults.cl\n%s\n32 1 1\n8 1 1\n<size=256 fill=0>\n", name), 0o666); err != nil {
			t.Fatal(err)
		}
		out, err := exec.CommandContext(t.Context(), tool, "--data-races", "--uninitialized", "--num-threads", "1",
			"--build-options", "-cl-opt-disable", job).CombinedOutput()
		report := string(out)
		agrees := want.kind == "" && strings.TrimSpace(report) == "" || want.kind != "" && oclgrindReports[want.kind].MatchString(report)
		for _, line := range want.lines {
			agrees = agrees && strings.Contains(report, fmt.Sprintf("At line %d ", line))
		}
		if err != nil || !agrees {
			t.Errorf("%s: want %v; Oclgrind says (%v)\n%.900s", name, *want, err, report)
		}
	}
}
