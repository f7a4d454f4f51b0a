package cleat

import (
	"sync"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/cpu"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/host"
	"github.com/cleat-go/cleat/internal/device/opencl"
)

// This file connects the package to its back ends.

func builtinCandidate() (candidate, error) {
	engine, err := cpu.New()
	if err != nil {
		return candidate{}, err
	}
	return candidate{info: engine.Info(), open: func() (driver.Device, error) { return host.New(engine), nil }}, nil
}

var driverCandidates = sync.OnceValue(func() []candidate {
	var found []candidate
	for _, a := range opencl.Adapters() {
		found = append(found, candidate{info: &a.Info, open: func() (driver.Device, error) { return a.Open(cpu.Signatures) }})
	}
	return found
})

// OpenCL returns the device's handles, for use with package [cl]. They stay
// cleat's, and are valid while the device is open and reachable. It reports
// false for a closed device and for the built-in one.
func (d *Device) OpenCL() (cl.DeviceID, cl.Context, bool) {
	if d.use() != nil {
		return 0, 0, false
	}
	defer d.release()
	drv, ok := d.drv.(*opencl.Device)
	if !ok {
		return 0, 0, false
	}
	id, context := drv.Handles()
	return id, context, true
}

// OpenCL returns the program's handle, as [Device.OpenCL] does.
func (p *Program) OpenCL() (cl.Program, bool) {
	if p.acquire() != nil {
		return 0, false
	}
	defer p.release()
	return opencl.ProgramHandle(p.drv)
}

// OpenCL returns the queue's handle, as [Device.OpenCL] does. [Queue.Wait]
// also waits for commands that were queued through it; other calls do not.
func (q *Queue) OpenCL() (cl.CommandQueue, bool) {
	if q.acquire() != nil {
		return 0, false
	}
	defer q.release()
	return opencl.QueueHandle(q.state.drv)
}

// OpenCL returns the buffer's handle, as [Device.OpenCL] does. A view and an
// empty buffer have none.
func (b *Buffer[T]) OpenCL() (cl.Mem, bool) { return b.v.openCL() }

// OpenCL returns the image's handle, as [Device.OpenCL] does.
func (m *Image[T]) OpenCL() (cl.Mem, bool) { return m.v.openCL() }

func (v *view) openCL() (cl.Mem, bool) {
	if v.part || v.acquire() != nil {
		return 0, false
	}
	defer v.mem.release()
	return opencl.MemHandle(v.mem.drv)
}
