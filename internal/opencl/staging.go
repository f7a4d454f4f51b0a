package opencl

import (
	"fmt"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/driver"
)

// A staging is the buffers that exist for one launch: copies of slices, copies
// of views that the driver cannot align, and sub-buffers that are not kept.
type staging struct{ items []staged }

type staged struct {
	arg    driver.Arg
	handle cl.Mem
	serial uint64
	copied bool // from a view
}

// find returns the buffer that stands in for a, if there is one.
func (s *staging) find(a *driver.Arg) *staged {
	for i := range s.items {
		item := &s.items[i]
		if item.arg.Kind != a.Kind {
			continue
		}
		if a.Kind == driver.ArgHost && driver.SameMemory(item.arg.Data, a.Data) || a.Kind == driver.ArgMemory && item.arg.Region == a.Region {
			return item
		}
	}
	return nil
}

func (s *staging) add(a *driver.Arg, handle cl.Mem, copied bool) {
	s.items = append(s.items, staged{*a, handle, serials.Add(1), copied})
}

func (s *staging) prepare(k *kernel, q cl.CommandQueue, l *driver.Launch) error {
	for i := range l.Args {
		var err error
		switch a := &l.Args[i]; {
		case a.Kind == driver.ArgHost && len(a.Data) > 0:
			err = s.stageSlice(k.d, q, a)
		case a.Kind == driver.ArgMemory && a.Memory != nil && a.Size != a.Memory.(*memory).size:
			err = s.stageView(k.d, q, a, l.Args)
		}
		if err != nil {
			return fmt.Errorf("parameter %s: %w", k.sig.Params[i].Name, err)
		}
	}
	return nil
}

func (s *staging) stageSlice(d *Device, q cl.CommandQueue, a *driver.Arg) error {
	if s.find(a) != nil {
		return nil
	}
	data := a.Data
	if a.Zero {
		data = nil
	}
	handle, err := d.createBuffer(len(a.Data), data)
	if err != nil {
		return err
	}
	s.add(a, handle, false)
	if a.Zero {
		return zero(q, handle, len(a.Data))
	}
	return nil
}

func (s *staging) stageView(d *Device, q cl.CommandQueue, a *driver.Arg, all []driver.Arg) error {
	if item := s.find(a); item != nil {
		item.arg.Writable = item.arg.Writable || a.Writable
		return nil
	}
	m := a.Memory.(*memory)
	if a.Offset%d.align == 0 {
		handle, kept, err := m.part(a.Offset, a.Size)
		if err == nil && !kept {
			s.add(a, handle, false)
		}
		return err
	}
	for i := range all {
		b := &all[i]
		overlaps := b.Memory == a.Memory && b.Offset < a.Offset+a.Size && a.Offset < b.Offset+b.Size
		if overlaps && b.Region != a.Region && (a.Writable || b.Writable) {
			return fmt.Errorf("the view overlaps another argument, so it must start at a multiple of the device's alignment of %d bytes, not at %d", d.align, a.Offset)
		}
	}
	handle, err := d.createBuffer(a.Size, nil)
	if err != nil {
		return err
	}
	s.add(a, handle, true)
	return cl.EnqueueCopyBuffer(q, m.handle, handle, uint(a.Offset), 0, uint(a.Size), nil, nil)
}

// copiesBack reports whether commands follow the kernel.
func (s *staging) copiesBack() bool {
	for i := range s.items {
		if s.items[i].copied && s.items[i].arg.Writable {
			return true
		}
	}
	return false
}

func (s *staging) copyBack(q cl.CommandQueue) error {
	for i := range s.items {
		if item := &s.items[i]; item.copied && item.arg.Writable {
			a := &item.arg
			if err := cl.EnqueueCopyBuffer(q, item.handle, a.Memory.(*memory).handle, 0, uint(a.Offset), uint(a.Size), nil, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// readBack updates the slices once the kernel has ended.
func (s *staging) readBack(d *Device) error {
	for i := range s.items {
		if item := &s.items[i]; item.arg.Kind == driver.ArgHost && item.arg.Writable {
			data := item.arg.Data
			if err := cl.EnqueueReadBuffer(d.transfer, item.handle, true, 0, uint(len(data)), pointer(data), nil, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *staging) release(d *Device) {
	for i := range s.items {
		handle := s.items[i].handle
		d.later(func() { _ = cl.ReleaseMemObject(handle) })
	}
}
