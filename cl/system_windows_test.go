package cl

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sys/windows/registry"

	"github.com/cleat-go/cleat/internal/sys/dynlib"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

// fixture returns testdata/driver.c as a DLL whose platform is named "fixture".
func fixture(t *testing.T) string {
	path := os.Getenv("CLEAT_FIXTURE_DLL")
	if path == "" || !dynlib.Supported {
		testenv.Missing(t, "CLEAT_FIXTURE_DLL is not set, or this build loads no libraries")
	}
	return path
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDriverFromRegistry(t *testing.T) {
	dll, path := fixture(t), fmt.Sprintf(`SOFTWARE\cleat-test-%d`, os.Getpid())
	key, _, err := registry.CreateKey(registry.CURRENT_USER, path, registry.SET_VALUE)
	check(t, err)
	defer func() { check(t, errors.Join(key.Close(), registry.DeleteKey(registry.CURRENT_USER, path))) }()
	missing, relative := filepath.Join(filepath.Dir(dll), "pilote absent é.dll"), `.\`+filepath.Base(dll)
	for name, value := range map[string]uint32{dll: 0, missing: 0, relative: 0, `C:\disabled.dll`: 1} {
		check(t, key.SetDWordValue(name, value))
	}
	t.Chdir(filepath.Dir(dll))

	s := new(state)
	for _, a := range vendorDrivers(registry.CURRENT_USER, path) {
		s.try(a, false)
	}
	if len(s.attempts) != 3 {
		t.Fatalf("tried %v", s.attempts)
	}
	for _, a := range s.attempts {
		switch {
		case a.Library == dll && a.Err == nil && a.Devices == 1 && slices.Equal(a.Platforms, []string{"fixture"}):
		case a.Library == missing && errors.Is(a.Err, fs.ErrNotExist):
		case a.Library == relative && a.Err != nil && a.Platforms == nil:
		default:
			t.Errorf("got %+v", a)
		}
	}
}

func TestCurrentFolderIsNotSearched(t *testing.T) {
	// Once the fixture is loaded, its bare name finds it, so this needs a copy.
	data, err := os.ReadFile(fixture(t))
	check(t, err)
	t.Chdir(os.TempDir())
	name := fmt.Sprintf("cleat-test-%d.dll", os.Getpid())
	check(t, os.WriteFile(name, data, 0o666))
	defer func() { check(t, os.Remove(name)) }()
	if _, err := dynlib.Open(name); !errors.Is(err, dynlib.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestCallsAndCallbacksReachDLL(t *testing.T) {
	s := &state{}
	s.try(Attempt{Library: fixture(t)}, false)
	defer loaded.Store(loaded.Swap(s))
	platforms, devices := make([]PlatformID, 1), make([]DeviceID, 1)
	check(t, GetPlatformIDs(platforms, nil))
	check(t, GetDeviceIDs(platforms[0], DEVICE_TYPE_ALL, devices, nil))
	if name, err := InfoString(GetDeviceInfo, devices[0], DEVICE_NAME); name != "fixture device" {
		t.Errorf("the device is %q, %v", name, err)
	}
	var heard []string
	_, err := CreateContext(nil, devices, func(text string, _ []byte) { heard = append(heard, text) })
	if err != nil || !slices.Equal(heard, []string{"first", "second"}) {
		t.Errorf("heard %q, %v", heard, err)
	}
}
