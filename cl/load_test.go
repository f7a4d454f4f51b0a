//go:build linux

package cl_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/sys/dynlib"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

// inChild runs the calling test again in a new process, since loading happens
// once, and reports whether this is that process. The child sees no driver
// but those that setup arranges in the environment that it returns.
func inChild(t *testing.T, setup func() []string) bool {
	t.Helper()
	if os.Getenv("CL_TEST_CHILD") == t.Name() {
		return true
	}
	if !dynlib.Supported {
		t.Skip(dynlib.ErrUnsupported)
	}
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	cmd := exec.Command(os.Args[0], "-test.v", "-test.timeout=2m", "-test.run="+pattern)
	cmd.Env = append(os.Environ(), "CL_TEST_CHILD="+t.Name(),
		"CLEAT_OPENCL_LIBRARY=", "OCL_ICD_FILENAMES=", "OPENCL_LAYERS=", "OCL_ICD_VENDORS="+t.TempDir())
	cmd.Env = append(cmd.Env, setup()...)
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Fatalf("%v\n%s", err, out)
	}
	return false
}

// fixture builds testdata/driver.c with a platform called name.
func fixture(t *testing.T, name string, macros ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "lib"+name+".so")
	args := []string{"-shared", "-fPIC", "-w", "-o", path, "testdata/driver.c", fmt.Sprintf("-DNAME=%q", name)}
	for _, m := range macros {
		args = append(args, "-D"+m)
	}
	if out, err := exec.Command(testenv.Tool(t, "cc"), args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return path
}

// listed makes an ICD folder whose files have the given contents, in order.
func listed(t *testing.T, contents ...string) []string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "pilotes installés")
	ok(t, os.Mkdir(dir, 0o777))
	for i, text := range contents {
		ok(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%02d.icd", i)), []byte(text), 0o666))
	}
	return []string{"OCL_ICD_VENDORS=" + dir}
}

func wantDevices(t *testing.T, want ...string) []cl.DeviceID {
	t.Helper()
	ids := allDevices(t)
	var got []string
	for _, d := range ids {
		got = append(got, must(cl.InfoString(cl.GetDeviceInfo, d, cl.DEVICE_NAME)))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("devices are %q, want %q\n%v", got, want, cl.Attempts())
	}
	return ids
}

func TestNoDriver(t *testing.T) {
	for name, env := range map[string][]string{"empty list": nil, "missing library": {"CLEAT_OPENCL_LIBRARY=/nonexistent/libx.so"}} {
		t.Run(name, func(t *testing.T) {
			if !inChild(t, func() []string { return env }) {
				return
			}
			is(t, cl.Load(), cl.Error(-1001))
			n := uint32(7)
			is(t, cl.GetPlatformIDs(nil, &n), cl.Error(-1001))
			if n != 0 {
				t.Errorf("%d platforms", n)
			}
			is(t, cl.Finish(0), cl.Error(-59))
			is(t, cl.UnloadCompiler(), cl.Error(-59))
			_, err := cl.CreateBuffer(1, 0, 4, nil)
			is(t, err, cl.Error(-59))
			_, err = cl.GetExtensionFunctionAddress("clAddFIX")
			is(t, err, cl.Error(-59))
			if env != nil {
				is(t, cl.Attempts()[0].Err, fs.ErrNotExist)
			}
		})
	}
}

func TestBrokenAmongGood(t *testing.T) {
	for _, c := range []struct{ macro, want string }{
		{"LIST_STATUS=-1001", "CL_PLATFORM_NOT_FOUND_KHR"},
		{"LIST_STATUS=-6", "listing its platforms: CL_OUT_OF_HOST_MEMORY"},
		{"DEVICE_STATUS=-5", `listing the devices of "bad": CL_OUT_OF_RESOURCES`},
		{"NO_DEVICE_QUERY", "has no clGetDeviceIDs"},
		{"NO_TABLE", "no dispatch table"},
		{"NO_ENTRY", "not an OpenCL library"},
		{"UNRESOLVED", "absent_from_every_library"},
		{`VERSION="3"`, "malformed version"},
		{"PLAIN", "lacks cl_khr_icd"},
	} {
		t.Run(c.macro, func(t *testing.T) {
			if !inChild(t, func() []string { return listed(t, fixture(t, "a"), fixture(t, "bad", c.macro), fixture(t, "b")) }) {
				return
			}
			ok(t, cl.Load())
			wantDevices(t, "a device", "b device")
			if a := cl.Attempts()[1]; a.Err == nil || !strings.Contains(a.Err.Error(), c.want) || len(a.Platforms) > 0 {
				t.Errorf("the report is %v, want an error with %q", a, c.want)
			}
			if n := len(allPlatforms(t)); n != 2 {
				t.Errorf("%d platforms, want 2", n)
			}
		})
	}
}

func TestFailedDriverBindsNothing(t *testing.T) {
	if inChild(t, func() []string { return listed(t, fixture(t, "bad", "DEVICE_STATUS=-5")) }) {
		is(t, cl.Load(), cl.PLATFORM_NOT_FOUND_KHR)
		_, err := cl.GetExtensionFunctionAddress("clAddFIX")
		is(t, err, cl.INVALID_OPERATION)
	}
}

func TestPlatformWithoutDevices(t *testing.T) {
	if inChild(t, func() []string { return listed(t, fixture(t, "empty", "DEVICES=0"), fixture(t, "a")) }) {
		wantDevices(t, "a device")
		is(t, cl.GetDeviceIDs(allPlatforms(t)[0], cl.DEVICE_TYPE_ALL, nil, new(uint32)), cl.DEVICE_NOT_FOUND)
	}
}

func TestUntidyICDFiles(t *testing.T) {
	if !inChild(t, func() []string {
		a := fixture(t, "a")
		return listed(t, "", "/nonexistent/libx.so\n", "/etc/passwd", "\xff\xfel\x00i\x00", "\uFEFF"+a+" \r\n", a)
	}) {
		return
	}
	wantDevices(t, "a device")
	for i, a := range cl.Attempts()[:6] {
		if (a.Err != nil) != (i < 4) || errors.Is(a.Err, fs.ErrNotExist) != (i == 1) {
			t.Errorf("attempt %d is %v", i, a)
		}
	}
}

func TestMissingFunction(t *testing.T) {
	for name, setup := range map[string]func(*testing.T) []string{
		"table":   func(t *testing.T) []string { return listed(t, fixture(t, "old")) },
		"by name": func(t *testing.T) []string { return listed(t, fixture(t, "old", "ICD2", "SLOTS=32")) },
		"exports": func(t *testing.T) []string { return []string{"CLEAT_OPENCL_LIBRARY=" + fixture(t, "old", "PLAIN")} },
		"loader": func(t *testing.T) []string {
			if _, err := dynlib.Open("libOpenCL.so.1"); err != nil {
				testenv.Missing(t, "libOpenCL.so.1: %v", err)
			}
			return append(listed(t, fixture(t, "old")), "CLEAT_OPENCL_LIBRARY=libOpenCL.so.1")
		},
	} {
		t.Run(name, func(t *testing.T) {
			if !inChild(t, func() []string { return setup(t) }) {
				return
			}
			dev := wantDevices(t, "old device")[0]
			is(t, cl.Finish(cl.CommandQueue(dev)), cl.INVALID_OPERATION) // a null slot
			err := cl.GetHostTimer(dev, new(uint64))                     // past the table's end
			is(t, err, cl.INVALID_OPERATION)
			if !strings.Contains(err.Error(), "clGetHostTimer") {
				t.Errorf("%q does not name the function", err)
			}
		})
	}
}

func TestVendorLibraryWithoutICDFile(t *testing.T) {
	for name, icd := range map[string]func(*testing.T) []string{
		"alone":       func(*testing.T) []string { return nil },
		"second copy": func(t *testing.T) []string { return []string{fixture(t, "vendor")} },
	} {
		t.Run(name, func(t *testing.T) {
			if !inChild(t, func() []string {
				lib := fixture(t, "vendor")
				dir := filepath.Dir(lib)
				ok(t, os.Rename(lib, filepath.Join(dir, "libnvidia-opencl.so.1")))
				_, list, _ := strings.Cut(listed(t, icd(t)...)[0], "=")
				return []string{"OCL_ICD_VENDORS=", "OPENCL_VENDOR_PATH=" + list, "LD_LIBRARY_PATH=" + dir}
			}) {
				return
			}
			found := 0
			for _, p := range allPlatforms(t) {
				if must(cl.InfoString(cl.GetPlatformInfo, p, cl.PLATFORM_NAME)) == "vendor" {
					found++
				}
			}
			if found != 1 {
				t.Errorf("the platform is listed %d times: %v", found, cl.Attempts())
			}
		})
	}
}

func TestLibraryOption(t *testing.T) {
	if !inChild(t, func() []string {
		return append(listed(t, fixture(t, "listed")), "CLEAT_OPENCL_LIBRARY="+fixture(t, "env"), "CHOSEN="+fixture(t, "chosen"))
	}) {
		return
	}
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if err := cl.Load(cl.Library(os.Getenv("CHOSEN"))); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	wantDevices(t, "chosen device")
	if len(cl.Attempts()) != 1 || cl.Load(cl.Library("other.so")) == nil {
		t.Errorf("loading happened again: %v", cl.Attempts())
	}
}

func TestExtensionAndContextCallback(t *testing.T) {
	if !inChild(t, func() []string { return listed(t, fixture(t, "a")) }) {
		return
	}
	sum := int32(40)
	r := must(cl.GetExtensionFunctionAddress("clAddFIX")).Call(2, uintptr(unsafe.Pointer(&sum)))
	if int32(r) != 42 || sum != 42 {
		t.Errorf("the call returned %d and left %d, want 42", int32(r), sum)
	}
	var notices []string
	must(cl.CreateContext(nil, allDevices(t), func(text string, data []byte) { notices = append(notices, text+":"+string(data)) }))
	if want := []string{"first:ab", "second:"}; !slices.Equal(notices, want) {
		t.Errorf("got %q, want %q", notices, want)
	}
}

func TestSignalsSurviveFixture(t *testing.T) {
	if !inChild(t, func() []string { return listed(t, fixture(t, "a")) }) {
		return
	}
	usr := make(chan os.Signal, 1)
	signal.Notify(usr, syscall.SIGUSR1)
	devices := allDevices(t)
	recoverFromNil(t)
	context := must(cl.CreateContext(nil, devices, nil))
	recoverFromNil(t)
	ok(t, cl.BuildProgram(cl.Program(context), nil, "", nil))
	recoverFromNil(t)
	ok(t, syscall.Kill(os.Getpid(), syscall.SIGUSR1))
	select {
	case <-usr:
	case <-time.After(time.Minute):
		t.Error("SIGUSR1 never arrived")
	}
}

// Each driver gets a process, since one's handlers can mask another's.
func TestSignalsSurviveDrivers(t *testing.T) {
	if err := cl.Load(); err != nil {
		testenv.Missing(t, "%v", err)
	}
	for _, a := range cl.Attempts() {
		if a.Devices == 0 {
			continue
		}
		t.Run(filepath.Base(a.Library), func(t *testing.T) {
			if inChild(t, func() []string {
				return []string{"CLEAT_OPENCL_LIBRARY=" + a.Library, "OCL_ICD_VENDORS=" + os.Getenv("OCL_ICD_VENDORS")}
			}) {
				ok(t, newRig(t, allDevices(t)[0]).launch(10))
				recoverFromNil(t)
			}
		})
	}
}
