package cleattest_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/test/testenv"
	"github.com/cleat-go/cleat/internal/tool/bindgen"
)

// userFiles are a module whose test has bindings from another package.
var userFiles = map[string]string{
	"table/table.go": `package table

const Bias = 1

type Cell struct{ N int32 }

var Steps = [...]int32{1, 2}

func Step(c *Cell, i int) {
	if i > 1 {
		return
	}
	c.N += Steps[i] + Bias
}

func Unused() int { return 1 }
`,
	"k/k.go": `package k

import (
	"example.com/user/table"
	"github.com/cleat-go/cleat/kern"
)

//cleat:kernel
func Walk(it kern.Item, cells []table.Cell) {
	table.Step(&cells[it.Global(0)], it.Global(0))
}
`,
	"user_test.go": `package user

import (
	"testing"

	"example.com/user/k"
	"example.com/user/table"
	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cleattest"
)

func TestWalk(t *testing.T) {
	cleattest.Run(t, func(t *testing.T, dev *cleat.Device) {
		inC, err := dev.Compile(t.Context(), cleat.Text("kernel void k(void) {}"))
		if err != nil {
			t.Fatal(err)
		}
		defer inC.Close()
		kernels, err := k.NewK(t.Context(), dev)
		if err != nil {
			t.Fatal(err)
		}
		defer kernels.Close()
		cells := make([]table.Cell, 2)
		if err := kernels.Walk(t.Context(), cleat.Grid(2), cleat.InOut(cells)); err != nil {
			t.Fatal(err)
		}
		cleattest.Equal(t, cells, []table.Cell{{2}, {3}})
	})
}
`,
}

func TestKernelsInGo(t *testing.T) {
	dir := testenv.Module(t)
	for name, text := range userFiles {
		testenv.WriteFile(t, filepath.Join(dir, name), text)
	}
	output := filepath.Join(dir, "k", "k_cleat.go")
	program := must(bindgen.LoadGo(t.Context(), filepath.Join(dir, "k", "k.go"), output, lang.Options{}))
	testenv.WriteFile(t, output, string(must(program.Generate(bindgen.Names{Package: "k", Type: "K"}))))
	testenv.Go(t, dir, "test", "-c", "-o", "user.exe")
	run := func(pass bool, args string, want ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), filepath.Join(dir, "user.exe"), "-test.v", args)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "CLEAT_OPENCL_LIBRARY=/nonexistent", "CLEAT_DEVICE=", "CLEAT_CACHE=off", "CLEAT_COVERPROFILE=k.info")
		wantOutput(t, cmd, pass, want)
	}

	run(true, "-test.run=Walk/go", "PASS: TestWalk/go")
	run(true, "-test.run=Walk", "PASS: TestWalk/builtin", "PASS: TestWalk/go", "3 of 4 statements")
	profile := string(must(os.ReadFile(filepath.Join(dir, "k.info"))))
	for _, want := range []string{"k.go\nDA:10,2\nLF:1", "table.go\nDA:10,2\nDA:11,0\nDA:13,2\nLF:3"} {
		if !strings.Contains(profile, want) {
			t.Errorf("%q is not in the profile:\n%s", want, profile)
		}
	}

	// The check reads the source as the test runs, so the same binary serves.
	change := func(from, to string) {
		testenv.WriteFile(t, filepath.Join(dir, "table", "table.go"), strings.Replace(userFiles["table/table.go"], from, to, 1))
	}
	change("return 1", "return 2")
	run(true, "-test.run=Walk")
	for from, to := range map[string]string{"Bias = 1": "Bias = 2", "N int32": "N, M int32", "{1, 2}": "{1, 3}", "i > 1": "i > 2", "return\n": "go Unused()\n"} {
		change(from, to)
		run(false, "-test.run=Walk", "k.go, or code that its kernels use, has changed since k_cleat.go was generated")
	}
}

func TestOpenCLPassesOnTheGoDevice(t *testing.T) {
	scenario(t, "signs", true, []string{"CLEAT_DEVICE=go"}, "PASS: TestScenario/go")
}
