package cleat

import (
	"context"
	"io"
	"log/slog"
	"os"
	"runtime"
	"sync"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/store/cache"
	"github.com/cleat-go/cleat/internal/sys/trace"
	"github.com/cleat-go/cleat/internal/testhook"
)

// A Device runs kernels: a GPU or a CPU through its OpenCL driver, or the
// built-in device.
type Device struct {
	handle
	drv     driver.Device
	info    *driver.Info
	index   int
	config  config
	objects *resourceSet
	gauge   *memoryGauge
	life    context.Context // ends with Close
	shut    func()
	pooled  bool // only its pool closes it

	functions sync.Map // name to driver.Kernel
	programs  *programSet
	cache     *cache.Cache  // or nil
	trace     *trace.Device // or nil
	saveTrace func() error  // for CLEAT_TRACE, or nil
}

// An Option configures [Open].
type Option func(*config)

type config struct {
	selection string
	log       *slog.Logger
	output    io.Writer
	check     bool
	cacheDir  string
	trace     *Trace
	watcher   testhook.Watcher // nil outside package cleattest
}

// Select chooses the device. The selection is one of these, or a
// comma-separated list of them in order of preference:
//
//   - "builtin", the built-in device; no driver is loaded for it.
//   - "gpu" or "cpu", the best device of that kind.
//   - One or two digits, an index into [Devices].
//   - Other text, looked for in the platforms' names and versions and then in
//     the devices' names, such as "pocl" or "4090".
//
// Letter case does not matter. An empty selection is the same as no Select.
func Select(selection string) Option { return func(c *config) { c.selection = selection } }

// Logger sends the device's log to l: devices that were passed over, at level
// Warn, and the choice of device and each build, at level Debug. By default
// nothing is logged.
func Logger(l *slog.Logger) Option { return func(c *config) { c.log = l } }

// Output sends what kernels print on the built-in device to w, rather than to
// standard output. Drivers always print to standard output.
func Output(w io.Writer) Option { return func(c *config) { c.output = w } }

// Checking makes the built-in device also report data races between
// work-items and reads of uninitialised local or private memory, each as a
// [*Fault]. Kernels run much slower. Other devices ignore it.
func Checking() Option { return func(c *config) { c.check = true } }

// Open opens a device. Without [Select], the environment variable CLEAT_DEVICE
// selects it. Without either it is the first that works of: a discrete GPU,
// another GPU or accelerator, the built-in device where it generates machine
// code, a CPU driver, the built-in device. A simulator is opened only by name.
//
// If nothing matches, the error wraps [ErrNoDevice] and lists the devices.
func Open(options ...Option) (*Device, error) {
	c := newConfig(options)
	builtin, err := builtinCandidate()
	if err != nil {
		return nil, err
	}
	drv, index, err := choose(c.selection, c.log, builtin, driverCandidates)
	if err != nil {
		return nil, err
	}
	c.log.Debug("opened device", "device", drv.Info().Name, "platform", drv.Info().Platform)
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
	var c config
	for _, o := range options {
		if o != nil {
			o(&c)
		}
	}
	if c.selection == "" {
		c.selection = os.Getenv("CLEAT_DEVICE")
	}
	if c.log == nil {
		c.log = slog.New(slog.DiscardHandler)
	}
	if c.output == nil {
		c.output = os.Stdout
	}
	c.output = &lockedWriter{w: c.output}
	return c
}

func newDevice(drv driver.Device, index int, c config) *Device {
	life, cancel := context.WithCancelCause(context.Background())
	objects, res := new(resourceSet), newResource(nil, nil, drv.Close)
	d := &Device{drv: drv, info: drv.Info(), index: index, config: c, objects: objects, gauge: new(memoryGauge), life: life}
	d.res, d.programs = res, new(programSet)
	d.openCache()
	d.shut = func() {
		cancel(ErrClosed)
		objects.closeAll()
		res.close()
	}
	runtime.AddCleanup(d, func(shut func()) { shut() }, d.shut)
	return d
}

// Name returns the device's name.
func (d *Device) Name() string { return d.info.Name }

// Info describes the device.
func (d *Device) Info() DeviceInfo { return newDeviceInfo(d.info, d.index) }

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
