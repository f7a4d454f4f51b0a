package cleat

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/cleat-go/cleat/internal/device/driver"
)

func fakeDevice(info driver.Info, probe error) candidate {
	return candidate{info: &info, open: func() (driver.Device, error) { return nil, probe }}
}

func TestChoose(t *testing.T) {
	var (
		interpreter = fakeDevice(driver.Info{Name: "builtin", Kind: driver.Builtin}, nil)
		compiler    = fakeDevice(driver.Info{Name: "builtin", Kind: driver.Builtin, MachineCode: true}, nil)
		simulator   = fakeDevice(driver.Info{Name: "Oclgrind Simulator", Platform: "Oclgrind", Kind: driver.Simulator}, nil)
		pocl        = fakeDevice(driver.Info{Name: "pthread-Intel(R) Xeon", Platform: "Portable", PlatformVersion: "OpenCL 3.0 PoCL"}, nil)
		intel       = fakeDevice(driver.Info{Name: "AMD EPYC", Platform: "Intel(R) OpenCL"}, nil)
		integrated  = fakeDevice(driver.Info{Name: "Iris", Kind: driver.GPU, SharedMemory: true}, nil)
		discrete    = fakeDevice(driver.Info{Name: "RTX 4090", Kind: driver.GPU}, nil)
		broken      = fakeDevice(driver.Info{Name: "RTX 100", Kind: driver.GPU}, errors.New("on fire"))
		cpus        = []candidate{simulator, pocl, intel}
		all         = []candidate{simulator, pocl, intel, integrated, broken, discrete}
	)
	for _, c := range []struct {
		selection string
		builtin   candidate
		drivers   []candidate
		want      int
		words     string // of the error
	}{
		{"", compiler, all, 6, ""},
		{"", compiler, all[:5], 4, ""},
		{"", compiler, cpus, 0, ""},
		{"", interpreter, cpus, 2, ""},
		{" , ", interpreter, cpus[:1], 0, ""},
		{"GPU", interpreter, all, 6, ""},
		{"gpu, cpu", interpreter, cpus, 2, ""},
		{"cpu", interpreter, nil, 0, ""},
		{"03", interpreter, all, 3, ""},
		{"intel", interpreter, all, 3, ""},
		{"intel", interpreter, all[:2], 2, ""},
		{"PoCL", interpreter, all, 2, ""},
		{"4090", interpreter, all, 6, ""},
		{"oclgrind", interpreter, all, 1, ""},
		{"100,iris", interpreter, all, 4, ""},
		{"gpu", interpreter, cpus, 0, `matches "gpu"; the devices are 0: builtin (), 1: Oclgrind Simulator (Oclgrind), 2: `},
		{"7", interpreter, all, 0, "6: RTX 4090"},
		{"100", interpreter, all, 0, "RTX 100 failed: on fire"},
	} {
		_, got, err := choose(c.selection, slog.New(slog.DiscardHandler), c.builtin, func() []candidate { return c.drivers })
		if got != c.want || errors.Is(err, ErrNoDevice) != (c.words != "") || err != nil && !strings.Contains(err.Error(), c.words) {
			t.Errorf("%q among %d drivers: got %d, %v; want %d, %q", c.selection, len(c.drivers), got, err, c.want, c.words)
		}
	}
	_, _, err := choose("Builtin,gpu", slog.New(slog.DiscardHandler), interpreter, func() []candidate {
		t.Error("selecting builtin loaded the drivers")
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestDeviceFromEnvironment(t *testing.T) {
	t.Setenv("CLEAT_DEVICE", "no such device")
	if _, err := Open(); !errors.Is(err, ErrNoDevice) {
		t.Errorf("CLEAT_DEVICE was ignored: %v", err)
	}
	dev, err := Open(Select("builtin"))
	if err != nil || dev.Info().Kind != Builtin {
		t.Fatalf("Select did not override CLEAT_DEVICE: %v", err)
	}
	dev.Close()
}
