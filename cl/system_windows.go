package cl

import (
	"errors"
	"path/filepath"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

var (
	loaderNames = []string{"OpenCL.dll"}
	vendorNames []string
)

// The classes of device whose drivers' keys name an OpenCL library: display
// adapters and software components.
var deviceClasses = []windows.GUID{
	{Data1: 0x4d36e968, Data2: 0xe325, Data3: 0x11ce, Data4: [8]byte{0xbf, 0xc1, 0x08, 0x00, 0x2b, 0xe1, 0x03, 0x18}},
	{Data1: 0x5c4c3332, Data2: 0x344d, Data3: 0x483c, Data4: [8]byte{0x87, 0x39, 0x25, 0x9e, 0x93, 0x4c, 0x9c, 0xc8}},
}

func systemDrivers() (list []Attempt) {
	for i := range deviceClasses {
		list = append(list, deviceDrivers(&deviceClasses[i])...)
	}
	return append(list, vendorDrivers(registry.LOCAL_MACHINE, `SOFTWARE\Khronos\OpenCL\Vendors`)...)
}

// registered refuses a name that the current folder would complete.
func registered(name, source string) Attempt {
	a := Attempt{Library: name, Source: source}
	if !filepath.IsAbs(name) && filepath.Base(name) != name {
		a.Err = errors.New("its path is relative")
	}
	return a
}

// vendorDrivers reads a key whose values are named for drivers, and are 0 for
// those that are enabled.
func vendorDrivers(root registry.Key, path string) (list []Attempt) {
	source := `registry ` + path
	key, err := registry.OpenKey(root, path, registry.QUERY_VALUE)
	if err != nil {
		return []Attempt{{Source: source, Err: err}}
	}
	defer key.Close()
	names, err := key.ReadValueNames(0)
	if err != nil {
		return []Attempt{{Source: source, Err: err}}
	}
	for _, name := range names {
		if n, _, err := key.GetIntegerValue(name); err == nil && n == 0 && name != "" {
			list = append(list, registered(name, source))
		}
	}
	return list
}

// deviceDrivers asks the devices of a class that are present. What cannot be
// read is left to the loader.
func deviceDrivers(class *windows.GUID) (list []Attempt) {
	const value = "OpenCLDriverName"
	devices, err := windows.SetupDiGetClassDevsEx(class, "", 0, windows.DIGCF_PRESENT, 0, "")
	if err != nil {
		return nil
	}
	defer devices.Close()
	for i := 0; ; i++ {
		device, err := devices.EnumDeviceInfo(i)
		if err != nil {
			return list
		}
		handle, err := devices.OpenDevRegKey(device, windows.DICS_FLAG_GLOBAL, 0, windows.DIREG_DRV, registry.QUERY_VALUE)
		if err != nil {
			continue
		}
		key := registry.Key(handle)
		names, _, _ := key.GetStringsValue(value)
		if name, _, err := key.GetStringValue(value); err == nil {
			names = []string{name}
		}
		key.Close()
		for _, name := range names {
			list = append(list, registered(name, "registry "+value))
		}
	}
}
