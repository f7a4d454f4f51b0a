package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cl"
)

// TestMain lets a test start this binary as the command.
func TestMain(m *testing.M) {
	if os.Getenv("CLEAT_TEST_AS_COMMAND") != "" {
		main()
	}
	os.Setenv("CLEAT_TEST_AS_COMMAND", "1") // for the children that commands start
	os.Exit(m.Run())
}

type result struct {
	status         int
	stdout, stderr string
}

func cleatRun(t *testing.T, args ...string) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	status := execute(t.Context(), args, &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

// cleatProcess runs the command in a process of its own, for what it does to
// the environment or takes from it.
func cleatProcess(t *testing.T, env []string, args ...string) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), must(os.Executable()), args...)
	cmd.Env = append(append(os.Environ(), "CLEAT_TEST_AS_COMMAND=1"), env...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func (r result) ok(t *testing.T) string {
	t.Helper()
	if r.status != 0 {
		t.Fatalf("exit status %d\n%s%s", r.status, r.stdout, r.stderr)
	}
	return r.stdout
}

func (r result) fails(t *testing.T, status int, want ...string) {
	t.Helper()
	if r.status != status || strings.Count(r.stderr, "\n") != 1 || r.stdout != "" {
		t.Errorf("got %+v, want status %d and one line", r, status)
	}
	contains(t, r.stderr, want...)
}

func contains(t *testing.T, text string, want ...string) {
	t.Helper()
	for _, w := range want {
		if !strings.Contains(text, w) {
			t.Errorf("%q is not in:\n%s", w, text)
		}
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666)); err != nil {
		t.Fatal(err)
	}
}

// onEveryDevice runs test with each device's selection. Simulators take too long.
func onEveryDevice(t *testing.T, test func(t *testing.T, device string, info cleat.DeviceInfo)) {
	for _, d := range must(cleat.Devices()) {
		if d.Kind != cleat.Simulator {
			t.Run(d.Platform, func(t *testing.T) { test(t, strconv.Itoa(d.Index), d) })
		}
	}
}

func TestUsage(t *testing.T) {
	for line, want := range map[string]string{
		"frobnicate": "unknown command", "devices --nope": "--nope", "devices extra": "extra",
		"run": "name a file", "run k.cl --grid many": `"many" is not a size`, "bench": "--launch",
	} {
		cleatRun(t, strings.Fields(line)...).fails(t, 2, want)
	}
	for _, name := range []string{"run", "bench", "devices", "doctor"} {
		contains(t, cleatRun(t, name, "--help").ok(t), "Examples:\n  cleat "+name)
	}
	contains(t, cleatRun(t, "completion", "bash").ok(t), "__start_cleat")
}

func TestDevices(t *testing.T) {
	devices := must(cleat.Devices())
	var listed []map[string]any
	if err := json.Unmarshal([]byte(cleatRun(t, "devices", "--json").ok(t)), &listed); err != nil || len(listed) != len(devices) {
		t.Fatalf("%d devices, want %d (%v)", len(listed), len(devices), err)
	}
	table := strings.Split(cleatRun(t, "devices").ok(t), "\n")
	for i, d := range devices {
		if !strings.HasSuffix(table[i+1], d.Engine) {
			t.Errorf("%q does not name the engine %q", table[i+1], d.Engine)
		}
		contains(t, table[i+1], d.Name, d.Platform)
		if listed[i]["name"] != d.Name || listed[i]["index"] != float64(i) || listed[i]["kind"] != string(d.Kind) {
			t.Errorf("device %d is %v", i, listed[i])
		}
	}
}

func TestDevicesJSONFormat(t *testing.T) {
	var out bytes.Buffer
	err := writeDevicesJSON(&out, []cleat.DeviceInfo{{
		Index: 1, Name: "name", Vendor: "vendor", Kind: cleat.GPU, Platform: "platform", PlatformVersion: "platform version",
		Version: "version", LanguageVersion: "language version", DriverVersion: "driver version", Engine: "engine",
		SharedMemory: true, Extensions: []string{"cl_khr_fp64"}, ComputeUnits: 2, GlobalMemory: 3, MaxAlloc: 4, LocalMemory: 5,
		MaxGroupSize: 6, MaxLocalSize: [3]int{7, 8, 9}, MaxImage2D: [2]int{10, 11}, MaxImage3D: [3]int{12, 13, 14}, MaxImageLayers: 15,
	}})
	if want := must(os.ReadFile("testdata/devices.json")); err != nil || out.String() != string(want) {
		t.Errorf("got %s (%v)", &out, err)
	}
}

func TestDoctorWithNoDriver(t *testing.T) {
	if attempts := cl.Attempts(); len(attempts) > 0 && errors.Is(attempts[0].Err, errors.ErrUnsupported) {
		contains(t, cleatRun(t, "doctor").stdout, "cleat_static")
		return
	}
	dir := t.TempDir()
	write(t, filepath.Join(dir, "gone.icd"), []byte("libgone.so\n"))
	r := cleatProcess(t, []string{"CLEAT_DEVICE=", "CLEAT_OPENCL_LIBRARY=", "OCL_ICD_FILENAMES=", "OCL_ICD_VENDORS=" + dir}, "doctor")
	contains(t, r.stdout, "libgone.so ("+filepath.Join(dir, "gone.icd")+"): ", "(system loader)")
	if _, err := os.Stat("/proc/self"); err == nil { // the advice is for Linux
		contains(t, r.stdout, "reinstall that driver", "No OpenCL driver has a device", "pocl-opencl-icd")
	}
}

func TestDoctor(t *testing.T) {
	out := cleatRun(t, "doctor").ok(t)
	if n := strings.Count(out, " works\n"); n != len(must(cleat.Devices())) || !strings.Contains(out, "The default is") {
		t.Errorf("%d devices work in:\n%s", n, out)
	}
}

func TestFindsGPUs(t *testing.T) {
	got := pciGPUs(fstest.MapFS{
		"sys/bus/pci/devices/0/class": {Data: []byte("0x030200\n")}, "sys/bus/pci/devices/0/vendor": {Data: []byte("0x10de\n")},
		"sys/bus/pci/devices/1/class": {Data: []byte("0x060000\n")}, "sys/bus/pci/devices/1/vendor": {Data: []byte("0x8086\n")},
	})
	if len(got) != 1 || !got["0x10de"] {
		t.Errorf("got %v, want only NVIDIA", got)
	}
}
