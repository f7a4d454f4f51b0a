package opencl

import (
	"errors"
	"fmt"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
)

// A staging is the buffers that exist for one launch: copies of slices, copies
// of pinned buffers and of views that the driver cannot align, and sub-buffers
// that are not kept.
type staging struct {
	items   []staged
	mayLend bool // the kernel may work in the slices themselves
	lent    bool // it does, in at least one
	idle    bool // its commands have ended
}

type staged struct {
	arg      driver.Arg
	handle   cl.Mem
	serial   uint64
	copied   bool // from a view
	lent     bool // it is the slice itself
	reusable bool // it is worth keeping as a spare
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

func (s *staging) add(a *driver.Arg, handle cl.Mem, copied bool) *staged {
	s.items = append(s.items, staged{arg: *a, handle: handle, serial: serials.Add(1), copied: copied})
	return &s.items[len(s.items)-1]
}

func (s *staging) prepare(k *kernel, q cl.CommandQueue, l *driver.Launch) error {
	for i := range l.Args {
		var err error
		switch a := &l.Args[i]; {
		case a.Kind == driver.ArgHost && a.Zero && len(a.Data) > 0:
			if item := s.find(a); !item.lent {
				err = zero(q, item.handle, len(a.Data))
			}
		case a.Kind == driver.ArgMemory && a.Memory != nil && (a.Size != a.Memory.(*memory).size || a.Memory.(*memory).host != nil):
			err = s.stageView(k.d, q, a, l.Args, k.sig.Params[i].Type.Space == driver.Constant)
		}
		if err != nil {
			return fmt.Errorf("parameter %s: %w", k.sig.Params[i].Name, err)
		}
	}
	return nil
}

func (s *staging) stageView(d *Device, q cl.CommandQueue, a *driver.Arg, all []driver.Arg, constant bool) error {
	if item := s.find(a); item != nil {
		item.arg.Writable = item.arg.Writable || a.Writable
		return nil
	}
	m := a.Memory.(*memory)
	// PoCL-Remote crashes on a sub-buffer.
	aligned := a.Offset%d.align == 0
	if m.host == nil && (m.standsFor(a.Offset) || aligned && !d.remote) {
		handle, kept, err := m.part(a.Offset, a.Size)
		// The whole buffer will do for its start, unless its size matters.
		if errors.Is(err, errNoPart) && a.Offset == 0 && !constant {
			handle, err = m.handle, cl.RetainMemObject(m.handle)
		}
		if err == nil && !kept {
			s.add(a, handle, false)
		}
		if !errors.Is(err, errNoPart) {
			return err
		}
	}
	for i := range all {
		b := &all[i]
		overlaps := b.Memory == a.Memory && b.Offset < a.Offset+a.Size && a.Offset < b.Offset+b.Size
		if overlaps && b.Region != a.Region && (a.Writable || b.Writable) {
			if m.host != nil || d.remote || aligned {
				return fmt.Errorf("%w: views of a pinned, remote or NVIDIA buffer overlap, and one is writable", errors.ErrUnsupported)
			}
			return fmt.Errorf("the view overlaps another argument, so it must start at a multiple of the device's alignment of %d bytes, not at %d", d.align, a.Offset)
		}
	}
	handle, err := d.createBuffer(a.Size, nil)
	if err != nil {
		return err
	}
	s.add(a, handle, true)
	return enqueueCopy(q, driver.Region{Memory: &memory{handle: handle}, Size: a.Size}, a.Region, nil)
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
			if err := enqueueCopy(q, a.Region, driver.Region{Memory: &memory{handle: item.handle}, Size: a.Size}, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *staging) release(d *Device) {
	for i := range s.items {
		if handle := s.items[i].handle; s.idle && s.items[i].reusable {
			d.keep(handle, len(s.items[i].arg.Data))
		} else {
			d.later(func() { _ = cl.ReleaseMemObject(handle) })
		}
	}
}
