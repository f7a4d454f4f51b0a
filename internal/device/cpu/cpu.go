// Package cpu is the built-in device. It compiles OpenCL C or SPIR-V with package front,
// lowers a kernel when it is first asked for, and runs it on an engine over all
// cores. It computes in the caller's memory; package host adds buffers and queues.
package cpu

import (
	"errors"
	"runtime"
	"strings"

	syscpu "golang.org/x/sys/cpu"

	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/hostmem"
)

// The device's limits.
const (
	maxGroupSize   = 1024
	maxLocalMemory = 1 << 20
	// The items of a group that has barriers hold their private memory all at
	// once. A kernel's largest group is cut down to fit this.
	maxGroupPrivate = 256 << 20
	maxImageSize    = 1 << 16
	maxImageDepth   = 1 << 11
)

type device struct {
	info   driver.Info
	engine engine
}

// New returns the built-in device, with the engine that CLEAT_SIMD allows now.
func New() (driver.Engine, error) { return NewWith(jit.Compiler{}) }

// NewWith is [New] with the given compiler, whose target it sets.
func NewWith(c jit.Compiler) (driver.Engine, error) {
	e, err := chooseEngine(c)
	if err != nil {
		return nil, err
	}
	if syscpu.IsBigEndian {
		return nil, errs.Errorf("the built-in device needs a little-endian processor: %w", errors.ErrUnsupported)
	}
	total := hostmem.Limit()
	return &device{engine: e, info: driver.Info{
		Name: "builtin", Vendor: "cleat", Kind: driver.Builtin,
		Platform: "cleat", PlatformVersion: "OpenCL 3.0", Version: "OpenCL 3.0", LanguageVersion: "OpenCL C 3.0",
		Engine: e.name, MachineCode: e.machineCode, SharedMemory: true, ChecksAccesses: true, Extensions: strings.Fields(front.Extensions),
		ComputeUnits: runtime.GOMAXPROCS(0), GlobalMemory: total, MaxAlloc: total,
		LocalMemory: maxLocalMemory, MaxGroupSize: maxGroupSize, MaxLocalSize: [3]int{maxGroupSize, maxGroupSize, maxGroupSize},
		Images: true, MaxImage2D: [2]int{maxImageSize, maxImageSize},
		MaxImage3D: [3]int{maxImageDepth, maxImageDepth, maxImageDepth}, MaxImageLayers: maxImageDepth,
	}}, nil
}

func (d *device) Info() *driver.Info { return &d.info }
