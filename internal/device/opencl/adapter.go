// Package opencl is the back end for OpenCL drivers.
//
// Blocking commands share one in-order queue, and wait on an event so that
// they can be cancelled. A driver touches host memory only inside blocking
// transfers, which go to a second queue where nothing is ahead of them. So a
// cancelled call never leaves a slice behind with the driver.
package opencl

import (
	"errors"
	"strings"
	"sync/atomic"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/traits"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
)

// An Adapter is a device that has not been opened.
type Adapter struct {
	traits.Traits
	Info     driver.Info
	platform cl.PlatformID
	id       cl.DeviceID
	version  int   // 120 for OpenCL 1.2
	align    int   // of a sub-buffer's offset, in bytes
	ragged   bool  // it has non-uniform work-groups
	narrow   bool  // its addresses have 32 bits
	unusable error // why Open must fail

	ranKernel *atomic.Bool // see OpenProbed
}

// Adapters loads the drivers and lists their devices. It leaves out any device
// that cannot even say its name.
func Adapters() []*Adapter {
	var adapters []*Adapter
	for _, p := range list(cl.GetPlatformIDs) {
		devices := list(func(out []cl.DeviceID, n *uint32) error { return cl.GetDeviceIDs(p, cl.DEVICE_TYPE_ALL, out, n) })
		for _, id := range devices {
			if a := newAdapter(p, id); a.Info.Name != "" {
				adapters = append(adapters, a)
			}
		}
	}
	return adapters
}

// list calls get for the count and then for the items. Failing means none.
func list[T any](get func([]T, *uint32) error) []T {
	var n uint32
	if get(nil, &n) != nil || n == 0 {
		return nil
	}
	items := make([]T, n)
	if get(items, nil) != nil {
		return nil
	}
	return items
}

// property returns zero for a property that the driver does not know.
//
//go:noinline
func property[T any](id cl.DeviceID, name cl.DeviceInfo) T {
	v, _ := cl.InfoValue[T](cl.GetDeviceInfo, id, name)
	return v
}

func newAdapter(p cl.PlatformID, id cl.DeviceID) *Adapter {
	a := &Adapter{platform: p, id: id, Info: deviceInfo(p, id), ranKernel: new(atomic.Bool)}
	a.Traits = traits.Of(&a.Info)
	if a.Simulator {
		a.Info.Kind = driver.Simulator
	}
	if a.Remote {
		a.describeRemote()
	}
	a.version = lang.OpenCLVersion(a.Info.Version) // a malformed one counts as too old
	a.align = max(int(property[uint32](id, cl.DEVICE_MEM_BASE_ADDR_ALIGN))/8, 1)
	a.narrow = property[uint32](id, cl.DEVICE_ADDRESS_BITS) == 32
	a.ragged = a.version/100 == 2 || a.version >= 300 && property[uint32](id, cl.DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT) != 0
	switch {
	case property[uint32](id, cl.DEVICE_AVAILABLE) == 0:
		a.unusable = errors.New("the driver says that it is not available")
	case property[uint32](id, cl.DEVICE_COMPILER_AVAILABLE) == 0:
		a.unusable = errors.New("the driver has no compiler")
	case a.version < 120:
		a.unusable = errs.Errorf("it has %q, and OpenCL 1.2 is needed", a.Info.Version)
	}
	return a
}

func deviceInfo(p cl.PlatformID, id cl.DeviceID) driver.Info {
	text := func(name cl.DeviceInfo) string {
		s, _ := cl.InfoString(cl.GetDeviceInfo, id, name)
		return strings.TrimSpace(s)
	}
	platformText := func(name cl.PlatformInfo) string {
		s, _ := cl.InfoString(cl.GetPlatformInfo, p, name)
		return strings.TrimSpace(s)
	}
	size := func(name cl.DeviceInfo) int { return int(property[uint](id, name)) }
	info := driver.Info{
		Name: text(cl.DEVICE_NAME), Vendor: text(cl.DEVICE_VENDOR),
		Platform: platformText(cl.PLATFORM_NAME), PlatformVersion: platformText(cl.PLATFORM_VERSION),
		Version: text(cl.DEVICE_VERSION), LanguageVersion: text(cl.DEVICE_OPENCL_C_VERSION),
		DriverVersion:  text(cl.DRIVER_VERSION),
		SharedMemory:   property[uint32](id, cl.DEVICE_HOST_UNIFIED_MEMORY) != 0,
		Extensions:     strings.Fields(text(cl.DEVICE_EXTENSIONS)),
		ComputeUnits:   int(property[uint32](id, cl.DEVICE_MAX_COMPUTE_UNITS)),
		GlobalMemory:   property[int64](id, cl.DEVICE_GLOBAL_MEM_SIZE),
		MaxAlloc:       property[int64](id, cl.DEVICE_MAX_MEM_ALLOC_SIZE),
		LocalMemory:    property[int64](id, cl.DEVICE_LOCAL_MEM_SIZE),
		MaxGroupSize:   size(cl.DEVICE_MAX_WORK_GROUP_SIZE),
		Images:         property[uint32](id, cl.DEVICE_IMAGE_SUPPORT) != 0,
		MaxImage2D:     [2]int{size(cl.DEVICE_IMAGE2D_MAX_WIDTH), size(cl.DEVICE_IMAGE2D_MAX_HEIGHT)},
		MaxImage3D:     [3]int{size(cl.DEVICE_IMAGE3D_MAX_WIDTH), size(cl.DEVICE_IMAGE3D_MAX_HEIGHT), size(cl.DEVICE_IMAGE3D_MAX_DEPTH)},
		MaxImageLayers: size(cl.DEVICE_IMAGE_MAX_ARRAY_SIZE),
	}
	local, _ := cl.InfoSlice[int](cl.GetDeviceInfo, id, cl.DEVICE_MAX_WORK_ITEM_SIZES)
	copy(info.MaxLocalSize[:], local)
	switch kind := property[cl.DeviceType](id, cl.DEVICE_TYPE); {
	case kind&cl.DEVICE_TYPE_GPU != 0:
		info.Kind = driver.GPU
	case kind&cl.DEVICE_TYPE_CPU != 0:
		info.Kind = driver.CPU
	default:
		info.Kind = driver.Accelerator
	}
	return info
}

// AdapterOf returns the adapter of a device that is known to be there.
func AdapterOf(id cl.DeviceID) *Adapter {
	return newAdapter(property[cl.PlatformID](id, cl.DEVICE_PLATFORM), id)
}
