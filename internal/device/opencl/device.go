package opencl

import (
	"sync"
	"sync/atomic"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/bus"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/staging"
	"github.com/cleat-go/cleat/internal/device/wait"
	"github.com/cleat-go/cleat/internal/sys/dynlib"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/trace"
)

// A Device is an open device with a context of its own.
type Device struct {
	*Adapter
	cache    *diskCache // or nil
	tracer   *tracer    // or nil
	context  cl.Context
	main     cl.CommandQueue // blocking commands
	transfer cl.CommandQueue // transfers that nothing holds up

	up, down direction
	bus      *bus.Bus // nil unless the device is discrete
	mirrors  mirrorPool
	stager   *staging.Stager
	waiter   *wait.Waiter[cl.Event]
	users    atomic.Int32 // beyond the one that opened it; each calls Close

	busy     atomic.Int32 // commands on main that may not have ended
	lost     atomic.Bool
	mayPrint atomic.Bool // a source or a binary has had printf

	mu       sync.Mutex
	samplers map[driver.Sampler]cl.Sampler
	queues   map[cl.CommandQueue]bool // main, and the open queues
}

// Open opens the device, and probes it with a round trip through its memory.
func (a *Adapter) Open() (driver.Device, error) {
	if a.unusable != nil {
		return nil, a.unusable
	}
	if a.Remote && property[uint32](a.id, cl.DEVICE_AVAILABLE) == 0 {
		return nil, errServerGone
	}
	d := &Device{
		Adapter: a, samplers: map[driver.Sampler]cl.Sampler{},
		queues: map[cl.CommandQueue]bool{},
	}
	d.stager, d.waiter = staging.New(d), wait.New(events{d}, a.waitStyle())
	if d.discrete() {
		d.bus = bus.New(d.lock)
	}
	err := d.call(d.connect)
	if err == nil {
		err = d.probeMemory()
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	if a.Remote {
		return &watched{d: d}, nil
	}
	return d, nil
}

func (d *Device) connect() (err error) {
	properties := []cl.ContextProperties{cl.CONTEXT_PLATFORM, cl.ContextProperties(d.platform)}
	if d.context, err = cl.CreateContext(append(properties, d.printfProperties()...), []cl.DeviceID{d.id}, nil); err != nil {
		return errs.Errorf("creating a context: %w", err)
	}
	return d.createQueues()
}

func (d *Device) createQueues() (err error) {
	if d.main, err = d.createQueue(trace.Calls, false); err == nil {
		d.transfer, err = d.createQueue(trace.Transfers, false)
	}
	if err == nil {
		err = d.openDirections()
	}
	if err != nil {
		return errs.Errorf("creating a queue: %w", err)
	}
	d.queues[d.main] = true
	return nil
}

func (d *Device) releaseQueues() {
	if d.down.queue != d.transfer {
		releaseQueue(d.down.queue)
	}
	releaseQueue(d.main)
	releaseQueue(d.transfer)
}

// Info implements [driver.Engine].
func (d *Device) Info() *driver.Info { return &d.Adapter.Info }

// OpenCL returns the driver's objects.
func (d *Device) OpenCL() (cl.DeviceID, cl.Context) { return d.id, d.context }

// Close implements [driver.Device].
func (d *Device) Close() {
	if d.users.Add(-1) >= 0 {
		return
	}
	d.stager.Spares.Drop()
	d.later(func() {
		if d.bus != nil {
			d.bus.Close()
		}
		for _, unlock := range d.mirrors.unlocks {
			unlock()
		}
		d.tracer.close()
		d.waiter.Close()
		for _, s := range d.samplers {
			_ = cl.ReleaseSampler(s)
		}
		// Package cl refuses the null handles of a failed Open.
		d.releaseQueues()
		_ = cl.ReleaseContext(d.context)
		dynlib.FlushOutput() // of kernels that nobody waited for
	})
}

// simulator serialises calls into Oclgrind, which keeps its commands in global
// tables without a lock.
var simulator sync.Mutex

// call makes the driver calls in f, and classifies their failure.
func (d *Device) call(f func() error) error {
	if d.Simulator {
		simulator.Lock()
		defer simulator.Unlock()
	}
	return d.classify(f())
}

// later releases objects. A driver may block a release until the device is
// idle, which would take the promptness out of cancelling; so while a
// cancelled command runs, releases wait for it in the background.
func (d *Device) later(release func()) {
	switch {
	case d.waiter.HasAbandoned() && d.waiter.Defer(func() { d.releaseInTurn(release) }):
	case !d.Simulator:
		release()
	case simulator.TryLock():
		defer simulator.Unlock()
		release()
	default:
		// The lock's holder may be the very call whose callback this is.
		go d.releaseInTurn(release)
	}
}

//go:noinline
func (d *Device) releaseInTurn(release func()) {
	_ = d.call(func() error { release(); return nil })
}

// sampler returns the driver's object for s. There are only twenty, so they
// last as long as the device.
func (d *Device) sampler(s driver.Sampler) (cl.Sampler, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if handle, ok := d.samplers[s]; ok {
		return handle, nil
	}
	filter := cl.FilterMode(cl.FILTER_NEAREST)
	if s.Linear {
		filter = cl.FILTER_LINEAR
	}
	handle, err := cl.CreateSampler(d.context, s.Normalized, cl.ADDRESS_NONE+cl.AddressingMode(s.Address), filter)
	if err == nil {
		d.samplers[s] = handle
	}
	return handle, err
}
