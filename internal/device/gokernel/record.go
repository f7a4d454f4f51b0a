package gokernel

import (
	"context"
	"unsafe"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
)

// A record is a [lang.GoFaultRecord] on the device. One launch has it, or one queue.
// It is used again until a kernel writes to it, and so never needs clearing.
type record struct {
	_ [0]func() // so no equality function is linked

	buffer driver.Buffer
	mirror driver.Buffer // for [driver.Launch.Mirror]; nil if the device has none
	host   lang.GoFaultRecord
}

const recordSize = int(unsafe.Sizeof(lang.GoFaultRecord{}))

func whole(b driver.Buffer) driver.Region { return driver.Region{Memory: b, Size: recordSize} }

func (d *Device) takeRecord() (r *record, err error) {
	d.mu.Lock()
	if n := len(d.idle); n > 0 {
		r, d.idle = d.idle[n-1], d.idle[:n-1]
	}
	d.mu.Unlock()
	if r != nil {
		return r, nil
	}
	r = new(record)
	if r.buffer, err = d.Device.NewBuffer(recordSize, nil); err != nil {
		return nil, err
	}
	if _, ok := d.Device.(driver.Placer); ok {
		if r.mirror, err = d.newMirror(); err != nil {
			r.buffer.Close()
			return nil, err
		}
	}
	return r, nil
}

func (d *Device) putRecord(r *record) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.idle = append(d.idle, r)
}

// newMirror makes a buffer to copy a record to.
func (d *Device) newMirror() (driver.Buffer, error) {
	if placer, ok := d.Device.(driver.Placer); ok {
		return placer.NewMirror(recordSize)
	}
	return d.Device.NewBuffer(recordSize, nil)
}

// read returns the fault, if any, in the record's buffer or in a copy of that.
func (r *record) read(ctx context.Context, from driver.Buffer) error {
	if err := from.Read(ctx, 0, (*[recordSize]byte)(unsafe.Pointer(&r.host))[:]); err != nil {
		return err
	}
	if f := r.host.Fault(); f != nil {
		return f
	}
	return nil
}

func (r *record) close() {
	r.buffer.Close()
	if r.mirror != nil {
		r.mirror.Close()
	}
}
