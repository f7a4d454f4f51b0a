package opencl

import (
	"errors"
	"unsafe"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/sys/errs"
)

// discrete reports whether a bus lies between the device and the host's memory.
func (a *Adapter) discrete() bool {
	return !a.Info.SharedMemory && !a.Remote && (a.Info.Kind == driver.GPU || a.Info.Kind == driver.Accelerator)
}

// lock is a [bus.Locker]. OpenCL has no call for page-locked memory; drivers give it
// for a mapped buffer that was allocated on the host. The buffer stays mapped, and
// commands are given only the address.
func (d *Device) lock(size int) (data []byte, unlock func(), err error) {
	handle, err := cl.CreateBuffer(d.context, cl.MEM_READ_WRITE|cl.MEM_ALLOC_HOST_PTR, uint(size), nil)
	if err != nil {
		return nil, nil, err
	}
	p, err := cl.EnqueueMapBuffer(d.transfer, handle, true, cl.MAP_READ|cl.MAP_WRITE, 0, uint(size), nil, nil)
	if err != nil {
		_ = cl.ReleaseMemObject(handle)
		return nil, nil, err
	}
	return unsafe.Slice((*byte)(p), size), func() {
		if cl.EnqueueUnmapMemObject(d.transfer, handle, p, nil, nil) == nil {
			_ = cl.Finish(d.transfer)
		}
		_ = cl.ReleaseMemObject(handle)
	}, nil
}

// PlaceBuffer implements [driver.Placer].
func (d *Device) PlaceBuffer(size int, where driver.Placement) (driver.Buffer, error) {
	switch {
	case where == driver.Pinned && d.discrete():
		return d.newPinned(size)
	case where == driver.Virtual:
		return d.newVirtual(size)
	case where == driver.Unshared:
		return d.newUnshared(size)
	}
	return d.NewBuffer(size, nil)
}

func (d *Device) newPinned(size int) (driver.Buffer, error) {
	m := d.newMemory(0, size)
	err := d.makeRoom(func() (err error) {
		m.host, m.free, err = d.bus.Pin(size)
		return err
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (d *Device) newUnshared(size int) (driver.Buffer, error) {
	b := d.stager.Spares.Take(size)
	if b == nil {
		d.stager.Spares.Drop() // the tiles of an earlier stream must not add to this one's budget
		var err error
		if b, err = d.NewBuffer(size, nil); err != nil {
			return nil, err
		}
	}
	b.(*memory).use = unshared
	return b, nil
}

// Recycle implements [driver.Recycler].
func (m *memory) Recycle() {
	m.spare = m.d.discrete() && len(m.parts) == 0 && !m.d.waiter.HasAbandoned()
}

// newVirtual wraps shared virtual memory in a buffer, which OpenCL then stores
// in it. So it needs no commands of its own.
func (d *Device) newVirtual(size int) (driver.Buffer, error) {
	if d.version < 200 || d.Remote || property[uint64](d.id, cl.DEVICE_SVM_CAPABILITIES)&uint64(cl.DEVICE_SVM_COARSE_GRAIN_BUFFER) == 0 {
		return nil, errs.Errorf("%w: the device has no shared virtual memory", errors.ErrUnsupported)
	}
	m := d.newMemory(0, size)
	err := d.makeRoom(func() error {
		p, err := cl.SVMAlloc(d.context, cl.MEM_READ_WRITE, uint(size), 0)
		if err != nil || p == nil {
			return cl.MEM_OBJECT_ALLOCATION_FAILURE
		}
		m.free = func() { _ = cl.SVMFree(d.context, p) }
		m.tryClaim(unsafe.Slice((*byte)(p), size)) // Map lends it as a slice
		if m.handle, err = cl.CreateBuffer(d.context, cl.MEM_READ_WRITE|cl.MEM_USE_HOST_PTR, uint(size), p); err == nil {
			err = errs.First(m.zero(d.transfer, size), cl.Finish(d.transfer))
		}
		if err != nil {
			m.release()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

// afterQueues calls free once the commands queued so far have ended. It is for
// memory that commands know by its address, and so do not keep alive.
func (d *Device) afterQueues(free func()) {
	var marks []cl.Event
	_ = d.call(func() error {
		d.mu.Lock()
		defer d.mu.Unlock()
		for q := range d.queues {
			if e, err := marker(q); err == nil && d.flush(q) == nil {
				marks = append(marks, e)
			} else {
				_, _ = cl.Finish(q), cl.ReleaseEvent(e)
			}
		}
		return nil
	})
	d.users.Add(1)
	go func() {
		defer d.Close()
		for _, e := range marks {
			if d.waiter.WaitIdly(e) != nil {
				_ = cl.WaitForEvents([]cl.Event{e}) // it may be the poll that failed
			}
			d.releaseEvent(e)
		}
		d.later(free)
	}()
}

// copyPinned queues a copy with a pinned buffer on one side or both.
func copyPinned(q cl.CommandQueue, dst, src driver.Region, e *cl.Event) error {
	to, from := dst.Memory.(*memory), src.Memory.(*memory)
	switch {
	case to.use == mirror:
		return to.reflect(q, from, e)
	case to.host == nil:
		return to.enqueueWrite(q, false, dst.Offset, from.host[src.Offset:][:src.Size], e)
	case from.host == nil:
		return from.enqueueRead(q, false, src.Offset, to.host[dst.Offset:][:dst.Size], e)
	}
	// Only a command keeps its place in the queue, and none copies within the host.
	return copyThroughScratch(q, dst, src, e)
}
