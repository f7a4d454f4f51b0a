package cleat

import (
	"context"
	"io"
	"log/slog"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/builds"
	"github.com/cleat-go/cleat/internal/device/cpu"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/gokernel"
	"github.com/cleat-go/cleat/internal/device/setup"
	"github.com/cleat-go/cleat/internal/pool"
	"github.com/cleat-go/cleat/internal/store/cache"
	"github.com/cleat-go/cleat/internal/sys/trace"
)

// A Device runs kernels: a GPU or a CPU through its OpenCL driver, or the
// built-in device.
type Device struct {
	handle
	drv     driver.Device
	forGo   *gokernel.Device // drv, for kernels in Go and for queues
	info    *driver.Info
	index   int
	config  config
	objects *resourceSet
	gauge   *memoryGauge
	life    context.Context // ends with Close
	shut    func()

	pooled        bool        // only its pool closes it
	ledger, guard pool.Hook   // if it is pooled
	listUses      func(*call) // likewise; a value, so that only programs with pools link it

	functions functionSet
	programs  *builds.Set
	cache     *cache.Cache  // or nil
	trace     *trace.Device // or nil
	saveTrace func() error  // for CLEAT_TRACE, or nil
}

// An Option configures [Open].
type Option func(*config)

type config = setup.Config

// Select chooses the device. The selection is one of these, or a
// comma-separated list of them in order of preference:
//
//   - "builtin", the built-in device; no driver is loaded for it.
//   - "go", which calls the original functions of kernels written in Go, for a
//     debugger, -race and -cover. It runs nothing else, and only this name selects it.
//   - "gpu" or "cpu", the best device of that kind.
//   - One or two digits, an index into [Devices].
//   - Other text, looked for in the platforms' names and versions and then in
//     the devices' names, such as "pocl" or "4090".
//
// Letter case does not matter. An empty selection is the same as no Select.
func Select(selection string) Option { return func(c *config) { c.Selection = selection } }

// Logger sends the device's log to l: devices that were passed over, at level
// Warn, and the choice of device and each build, at level Debug. By default
// nothing is logged.
func Logger(l *slog.Logger) Option {
	return func(c *config) {
		c.Log = nil
		if l != nil {
			c.Log = l
		}
	}
}

// Output sends what kernels print on the built-in device to w, rather than to
// standard output. Drivers always print to standard output.
func Output(w io.Writer) Option { return func(c *config) { c.Output = w } }

// Checking makes the built-in device also report data races between
// work-items and reads of uninitialised local or private memory, each as a
// [*Fault]. Kernels run much slower. Other devices ignore it.
func Checking() Option { return func(c *config) { c.Check = cpu.Check } }

// CacheDir names the folder that keeps drivers' binaries and the results of
// [Device.Tune], or is "off". Without it the folder is $CLEAT_CACHE, or else
// "cleat" in [os.UserCacheDir]. A folder that cannot be used only loses the
// caching.
func CacheDir(dir string) Option { return func(c *config) { c.CacheDir = dir } }

// Open opens a device. Without [Select], the environment variable CLEAT_DEVICE
// selects it. Without either it is the first that works of: a discrete GPU,
// another GPU or accelerator, the built-in device where it generates machine
// code, a CPU driver, the built-in device. A simulator is opened only by name.
//
// If nothing matches, the error wraps [ErrNoDevice] and lists the devices.
func Open(options ...Option) (*Device, error) {
	c := newConfig(options)
	builtin, err := builtinCandidate(c)
	if err != nil {
		return nil, err
	}
	drv, index, err := choose(c.Selection, c.Log, builtin, driverCandidates(c))
	if err != nil {
		return nil, err
	}
	c.Log.Debug("opened device", "device", drv.Info().Name, "platform", drv.Info().Platform)
	return startDevice(drv, index, c)
}

func startDevice(drv driver.Device, index int, c config) (*Device, error) {
	d := newDevice(drv, index, c)
	if err := d.startTrace(); err != nil {
		d.shut()
		return nil, err
	}
	return d, nil
}

func newConfig(options []Option) config {
	c := config{Builtin: cpu.New}
	for _, o := range options {
		if o != nil {
			o(&c)
		}
	}
	if c.Selection == "" {
		c.Selection = os.Getenv("CLEAT_DEVICE")
	}
	if c.Log == nil {
		c.Log = driver.NoLog
	}
	if c.Output == nil {
		c.Output = os.Stdout
	}
	c.Output = &lockedWriter{w: c.Output}
	return c
}

func newDevice(drv driver.Device, index int, c config) *Device {
	life, cancel := context.WithCancelCause(context.Background())
	forGo := &gokernel.Device{Device: drv}
	objects, res := new(resourceSet), newResource(nil, nil, forGo.Close)
	d := &Device{drv: drv, forGo: forGo, info: drv.Info(), index: index, config: c, objects: objects, gauge: new(memoryGauge), life: life}
	d.res, d.programs = res, new(builds.Set)
	d.openCache()
	d.shut = func() {
		cancel(ErrClosed)
		objects.closeAll()
		res.close()
	}
	// These are the types of every other cleanup, so no second copy of AddCleanup is linked.
	runtime.AddCleanup(&d.handle, (*resource).close, newResource(nil, nil, d.shut))
	return d
}

func (d *Device) openCache() {
	var err error
	if d.cache, err = cache.Open(d.config.CacheDir); err != nil {
		d.config.Log.Warn("the cache is off", "error", err)
	}
	if cacher, ok := d.drv.(driver.Cacher); ok {
		cacher.UseCache(d.cache, d.config.Log)
	}
}

// Name returns the device's name.
func (d *Device) Name() string { return d.info.Name }

// Info describes the device.
func (d *Device) Info() DeviceInfo { return newDeviceInfo(d.info, d.index) }

// OpenCL returns the device's handles, for use with package [cl]. They stay
// cleat's, and are valid while the device is open and reachable. It reports
// false for a closed device and for the built-in one.
func (d *Device) OpenCL() (cl.DeviceID, cl.Context, bool) {
	if d.use() != nil {
		return 0, 0, false
	}
	defer d.release()
	drv, ok := d.drv.(interface {
		OpenCL() (cl.DeviceID, cl.Context)
	})
	if !ok {
		return 0, 0, false
	}
	id, context := drv.OpenCL()
	return id, context, true
}

// Close closes the device and everything that was made on it. It does not
// wait. The built-in device stops its kernels, whose launches fail with
// [ErrClosed]; a driver cannot. Other calls in flight complete, queued work may
// be dropped, and each object is freed when nothing uses it any more.
func (d *Device) Close() error {
	if d == nil || d.shut == nil || d.pooled {
		return nil
	}
	return d.closeAll()
}

func (d *Device) closeAll() error {
	if d.shut(); d.saveTrace != nil {
		return d.saveTrace()
	}
	return nil
}

// use acquires the device. It is for functions that take one as an argument,
// where nil is an easy mistake.
//
//go:noinline
func (d *Device) use() error {
	if d == nil {
		return ErrNoDevice
	}
	return d.acquire()
}

type lockedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (l *lockedWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(p)
}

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
	Index           int // its place in [Devices], for [Select]; -1 for the go device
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

// openCLHandle returns the driver's handle for an object of a back end, if it has one.
func openCLHandle[H comparable](object interface{ Close() }) (h H, ok bool) {
	var none H
	if drv, ok := object.(interface{ OpenCL() H }); ok {
		h = drv.OpenCL()
	}
	return h, h != none
}
