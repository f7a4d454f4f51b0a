package driver

import "fmt"

// A DeviceKind says what runs the kernels.
type DeviceKind uint8

// The kinds of device.
const (
	CPU DeviceKind = iota
	GPU
	Accelerator
	Simulator
	Builtin
)

// Info describes a device. Sizes are in bytes.
type Info struct {
	Name, Vendor    string
	Kind            DeviceKind
	Platform        string
	PlatformVersion string
	Version         string // such as "OpenCL 3.0 CUDA"
	LanguageVersion string // such as "OpenCL C 1.2"
	DriverVersion   string
	Engine          string // the built-in device's: "interpreter", "avx2", ...
	MachineCode     bool   // the built-in device generates machine code
	SharedMemory    bool   // the device computes in the host's memory
	ChecksAccesses  bool   // a kernel that runs out of bounds harms nothing
	Extensions      []string

	ComputeUnits int
	GlobalMemory int64
	MaxAlloc     int64
	LocalMemory  int64
	MaxGroupSize int    // work-items in a group
	MaxLocalSize [3]int // the same, by dimension

	Images         bool
	MaxImage2D     [2]int // the first also bounds a 1D image
	MaxImage3D     [3]int
	MaxImageLayers int
}

// Identity returns a text that tells one kind of device, with one version of
// its driver, from all others.
func (i *Info) Identity() string {
	return fmt.Sprintf("%q", append([]string{
		i.Name, i.Vendor, i.Platform, i.PlatformVersion, i.Version, i.LanguageVersion, i.DriverVersion, i.Engine,
	}, i.Extensions...))
}
