package cleat

import (
	"slices"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// A DeviceKind says what runs the kernels.
type DeviceKind string

// The kinds of device.
const (
	GPU         DeviceKind = "gpu"
	CPU         DeviceKind = "cpu" // through a driver
	Accelerator DeviceKind = "accelerator"
	Simulator   DeviceKind = "simulator"
	Builtin     DeviceKind = "builtin"
)

var deviceKinds = [...]DeviceKind{
	driver.CPU: CPU, driver.GPU: GPU, driver.Accelerator: Accelerator,
	driver.Simulator: Simulator, driver.Builtin: Builtin,
}

// DeviceInfo describes a device. Sizes of memory are in bytes.
type DeviceInfo struct {
	Index           int // its place in [Devices], for [Select]
	Name, Vendor    string
	Kind            DeviceKind
	Platform        string
	PlatformVersion string
	Version         string // such as "OpenCL 3.0 CUDA"
	LanguageVersion string // such as "OpenCL C 1.2"
	DriverVersion   string
	Engine          string // the built-in device's, such as "avx2" or "interpreter"
	SharedMemory    bool   // the device computes in the host's memory
	Extensions      []string

	ComputeUnits int
	GlobalMemory int64
	MaxAlloc     int64 // the largest buffer
	LocalMemory  int64
	MaxGroupSize int    // work-items in a group
	MaxLocalSize [3]int // the same, by dimension

	Images         bool   // whether the device has images
	MaxImage2D     [2]int // the first also bounds a 1D image
	MaxImage3D     [3]int
	MaxImageLayers int
}

// Has reports whether the device has an extension, such as "cl_khr_fp64".
func (i DeviceInfo) Has(extension string) bool { return slices.Contains(i.Extensions, extension) }

func newDeviceInfo(i *driver.Info, index int) DeviceInfo {
	return DeviceInfo{
		Index: index, Name: i.Name, Vendor: i.Vendor, Kind: deviceKinds[i.Kind],
		Platform: i.Platform, PlatformVersion: i.PlatformVersion,
		Version: i.Version, LanguageVersion: i.LanguageVersion, DriverVersion: i.DriverVersion,
		Engine: i.Engine, SharedMemory: i.SharedMemory, Extensions: slices.Clone(i.Extensions),
		ComputeUnits: i.ComputeUnits, GlobalMemory: i.GlobalMemory, MaxAlloc: i.MaxAlloc,
		LocalMemory: i.LocalMemory, MaxGroupSize: i.MaxGroupSize, MaxLocalSize: i.MaxLocalSize,
		Images: i.Images, MaxImage2D: i.MaxImage2D, MaxImage3D: i.MaxImage3D, MaxImageLayers: i.MaxImageLayers,
	}
}

// Devices lists every device: the built-in one, then those of the drivers.
// Having no driver is not an error.
func Devices() ([]DeviceInfo, error) {
	builtin, err := builtinCandidate()
	if err != nil {
		return nil, err
	}
	var infos []DeviceInfo
	for _, c := range allCandidates(builtin, driverCandidates) {
		infos = append(infos, newDeviceInfo(c.info, c.index))
	}
	return infos, nil
}
