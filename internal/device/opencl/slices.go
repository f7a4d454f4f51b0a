package opencl

import (
	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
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
	if uintptr(pointer(slice))%uintptr(d.align) != 0 {
		return nil, nil
	}
	handle, err := cl.CreateBuffer(d.context, cl.MEM_READ_WRITE|cl.MEM_USE_HOST_PTR, uint(len(slice)), pointer(slice))
	if err != nil {
		return nil, d.classify(err)
	}
	m := d.newMemory(handle, len(slice))
	m.use = borrowed
	return m, nil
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
