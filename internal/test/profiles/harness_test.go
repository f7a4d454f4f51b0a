//go:build linux

package profiles

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/sys/dynlib"
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

// scratch holds what is built once for all tests.
var scratch = sync.OnceValue(func() string { return Must(os.MkdirTemp("", "profiles")) })

func TestMain(m *testing.M) {
	code := m.Run()
	_ = os.RemoveAll(scratch()) // the system clears its temporary folder too
	os.Exit(code)
}

var library = sync.OnceValue(func() string {
	path := filepath.Join(scratch(), "libprofile.so")
	out, err := exec.Command("cc", "-shared", "-fPIC", "-Wall", "-Wno-deprecated-declarations", "-o", path, "testdata/profile.c", "-ldl").CombinedOutput()
	if err != nil {
		panic(string(out))
	}
	return path
})

// environment returns that of a process whose only driver is a profile.
func environment(t *testing.T, profile string) []string {
	if !dynlib.Supported {
		t.Skip(dynlib.ErrUnsupported)
	}
	if _, err := os.Stat("/usr/include/CL/cl_icd.h"); err != nil {
		testenv.Missing(t, "no OpenCL headers: %v", err)
	}
	if _, err := dynlib.Open("libpocl.so.2"); err != nil {
		testenv.Missing(t, "no PoCL: %v", err)
	}
	testenv.Tool(t, "cc")
	return append(os.Environ(), "CLEAT_OPENCL_LIBRARY="+library(), "CLEAT_PROFILE="+profile, "CLEAT_DEVICE=gpu")
}

// A fixture controls testdata/profile.c.
type fixture struct{ lib dynlib.Library }

func (f fixture) set(name string, value int) {
	f.lib.Func("profile_" + name).Call([]uintptr{uintptr(value)})
}

func (f fixture) get(name string) int { return int(f.lib.Func("profile_" + name).Call(nil)) }

// on runs a test on a profile. Drivers load once, so that takes a new process.
func on(t *testing.T, profile string, test func(*testing.T, fixture), env ...string) {
	t.Run(profile, func(t *testing.T) {
		if os.Getenv("CLEAT_PROFILE") == profile {
			test(t, fixture{Must(dynlib.Open(os.Getenv("CLEAT_OPENCL_LIBRARY")))})
			return
		}
		pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
		cmd := exec.Command(os.Args[0], "-test.v", "-test.timeout=2m", "-test.run="+pattern)
		cmd.Env = append(environment(t, profile), env...)
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
			t.Fatalf("%v\n%s", err, out)
		}
	})
}

func open(t *testing.T, options ...cleat.Option) *cleat.Device {
	dev, err := cleat.Open(options...)
	Check(t, err)
	t.Cleanup(func() { dev.Close() })
	return dev
}

// addSource is the conformance suite's, so that PoCL's cache serves both.
const addSource = `kernel void k(global int *v, int add) { v[get_global_id(0)] += add; }`

func kernel(t *testing.T, dev *cleat.Device, source string) *cleat.Kernel {
	p, err := dev.Compile(t.Context(), cleat.Text(source))
	Check(t, err)
	return Must(p.Kernel("k"))
}
