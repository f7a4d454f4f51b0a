//go:build linux

package faulty

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/sys/dynlib"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

// inChild runs the calling test again in a new process, with the environment
// that setup returns, and reports whether this is that process.
func inChild(t *testing.T, setup func() []string) bool {
	t.Helper()
	isChild := os.Getenv("FAULTY_CHILD") == t.Name()
	if !isChild {
		wantPass(t, runChild(t, setup))
	}
	return isChild
}

// runChild returns what the child printed, and how it ended if not well.
func runChild(t *testing.T, setup func() []string) string {
	if !dynlib.Supported {
		t.Skip(dynlib.ErrUnsupported)
	}
	limit := *soak + 4*time.Minute
	if *all {
		limit *= 5
	}
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^")+"$",
		fmt.Sprint("-test.timeout=", limit), fmt.Sprint("-soak=", *soak), fmt.Sprint("-all=", *all))
	cmd.Env = append(os.Environ(), "FAULTY_CHILD="+t.Name(), "CLEAT_DEVICE=", "CLEAT_CACHE=off")
	cmd.Env = append(cmd.Env, setup()...)
	// PoCL-Remote 7.1 polls standard input in place of a pipe of its own, and
	// hangs unless that stays open and silent.
	defer must(cmd.StdinPipe()).Close()
	out, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Sprintf("%s\nchild: %v\n", out, err)
	}
	return string(out)
}

func wantPass(t *testing.T, out string) {
	t.Helper()
	if t.Log(out); !strings.Contains(out, "--- PASS: "+t.Name()) || strings.Contains(out, "\nchild: ") {
		t.FailNow()
	}
}

var (
	soak = flag.Duration("soak", 3*time.Second, "how long TestSoak runs")
	all  = flag.Bool("all", false, "inject every kind of fault at each call, rather than one")
)

// A fixture controls testdata/faulty.c.
type fixture struct{ lib dynlib.Library }

// onFixture runs a test on the faulty driver, as a CPU and posing as a GPU.
func onFixture(t *testing.T, test func(*testing.T, fixture)) {
	for _, kind := range []string{"cpu", "gpu"} {
		t.Run(kind, func(t *testing.T) { onFixtureAs(t, kind, test) })
	}
}

func onFixtureAs(t *testing.T, kind string, test func(*testing.T, fixture)) {
	if inChild(t, func() []string { return fixtureEnv(t, kind) }) {
		test(t, fixture{must(dynlib.Open(os.Getenv("CLEAT_OPENCL_LIBRARY")))})
	}
}

// compileC builds a library from a file in testdata.
func compileC(t *testing.T, name string) string {
	path := filepath.Join(t.TempDir(), "lib"+name+".so")
	out, err := exec.Command(testenv.Tool(t, "cc"), "-shared", "-fPIC", "-w", "-o", path, "testdata/"+name+".c", "-ldl").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return path
}

func fixtureEnv(t *testing.T, kind string) []string {
	if _, err := os.Stat("/usr/include/CL/cl_icd.h"); err != nil {
		testenv.Missing(t, "no OpenCL headers: %v", err)
	}
	if _, err := dynlib.Open("libpocl.so.2"); err != nil {
		testenv.Missing(t, "no PoCL: %v", err)
	}
	env := []string{"CLEAT_OPENCL_LIBRARY=" + compileC(t, "faulty")}
	if kind == "gpu" {
		env = append(env, "FAULTY_DISCRETE=1")
	}
	return env
}

func (f fixture) call(name string, args ...uintptr) uintptr {
	return f.lib.Func("faulty_" + name).Call(args)
}

// fail makes driver call number at fail, and if forever all after it.
func (f fixture) fail(at int, status cl.Error, forever bool) {
	f.call("fail", uintptr(at), uintptr(status), map[bool]uintptr{true: 1}[forever])
}

// heal ends the failures, and names the function that failed first, if any did.
func (f fixture) heal() string {
	name := dynlib.GoString(f.call("failed"))
	f.fail(0, 0, false)
	return name
}

func (f fixture) limit(bytes int)  { f.call("limit", uintptr(bytes)) }
func (f fixture) peak() int        { return int(f.call("peak")) }
func (f fixture) objects() int     { return int(f.call("objects")) }
func (f fixture) blocked() int     { return int(f.call("blocked")) }
func (f fixture) allocations() int { return int(f.call("made")) }

// eventually gives what is freed in the background time to go.
func eventually(done func() bool) bool {
	for start := time.Now(); !done(); time.Sleep(time.Millisecond) {
		if time.Since(start) > 30*time.Second {
			return false
		}
	}
	return true
}

func (f fixture) wantObjects(t *testing.T, n int, when string) {
	t.Helper()
	if !eventually(func() bool { return f.objects() == n }) {
		t.Fatalf("%s: %d of the driver's objects are left", when, f.objects()-n)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(fmt.Sprintf("%+v", err))
	}
	return v
}

func check(t *testing.T, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}
