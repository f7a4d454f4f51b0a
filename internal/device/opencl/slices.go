package opencl

import (
	"sync"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// This file is what package staging needs of a device.

// StandIn implements [staging.Device].
func (d *Device) StandIn(size int, data []byte) (b driver.Buffer, err error) {
	err = d.call(func() error {
		m, err := d.createBuffer(size, data)
		if err == nil {
			m.use, b = standIn, m
		}
		return err
	})
	return b, err
}

// Borrow implements [staging.Device].
func (d *Device) Borrow(slice []byte) (driver.Buffer, error) {
	m := d.newMemory(0, len(slice))
	if uintptr(pointer(slice))%uintptr(d.align) != 0 || !m.tryClaim(slice) {
		return nil, nil
	}
	var err error
	if m.handle, err = cl.CreateBuffer(d.context, cl.MEM_READ_WRITE|cl.MEM_USE_HOST_PTR, uint(len(slice)), pointer(slice)); err != nil {
		m.unclaim()
		return nil, d.classify(err)
	}
	m.use = borrowed
	return m, nil
}

// WrapBuffer implements [driver.Wrapper]. Memory that cannot be written is copied, since
// a driver does not stop a kernel that casts const away, and the process would end.
func (d *Device) WrapBuffer(data []byte, writable bool) (driver.Buffer, error) {
	if !writable || !d.Adapter.Info.SharedMemory || d.Simulator {
		return nil, nil
	}
	b, err := d.Borrow(data)
	if m, ok := b.(*memory); ok {
		// With a function to free it, the memory keeps its claim, and so keeps the data from
		// the collector, until the queued commands have ended.
		m.use, m.free = public, func() {}
	}
	return b, err
}

// claims has the buffers of all devices that were made in host memory. Commands on two
// that overlap are undefined, even if they only read (CL_MEM_USE_HOST_PTR in the API
// specification), and launches that run at once may well share an input.
var claims struct {
	sync.Mutex
	list []*memory
}

// tryClaim reserves host memory for m until it is released, unless another has some of it.
func (m *memory) tryClaim(host []byte) bool {
	claims.Lock()
	defer claims.Unlock()
	if lists.Any(claims.list, func(other *memory) bool { return driver.Overlap(other.claim, host) }) {
		return false
	}
	m.claim, claims.list = host, append(claims.list, m)
	return true
}

func (m *memory) unclaim() {
	if m.claim == nil {
		return
	}
	claims.Lock()
	defer claims.Unlock()
	claims.list = lists.DeleteFunc(claims.list, func(other *memory) bool { return other == m })
}

// Drain implements [staging.Device].
func (d *Device) Drain() { _, _ = cl.Finish(d.main), cl.Finish(d.transfer) }

// touch maps a buffer and unmaps it, which is how OpenCL promises that a borrowed
// slice is up to date.
func (m *memory) touch() error {
	p, err := mapBuffer(m.d.transfer, m.handle, cl.MAP_READ, 0, m.size)
	if err != nil {
		return err
	}
	return unmapBuffer(m.d.transfer, m.handle, p, m.size)
}
