package opencl

import (
	"errors"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// OpenCL gives a kernel a part of a buffer as a sub-buffer, which must be aligned,
// and which some drivers mishandle. Where there is none, the kernel gets a copy.

// A viewSet is the buffers that stand for views during one launch.
type viewSet []view

type view struct {
	of       driver.Region
	writable bool
	buffer   *memory
	copied   bool // and not a sub-buffer
}

// find returns the buffer that stands for a, if there is one.
func (s viewSet) find(a *driver.Arg) *view {
	for i := range s {
		if s[i].of == a.Region {
			return &s[i]
		}
	}
	return nil
}

// prepare queues what must precede the kernel.
func (s *viewSet) prepare(k *kernel, q cl.CommandQueue, l *driver.Launch) error {
	for i := range l.Args {
		a := &l.Args[i]
		m, ok := a.Memory.(*memory)
		var err error
		switch {
		case !ok:
		case a.Zero:
			err = m.zero(q, a.Size)
		case a.Size != m.size || m.host != nil:
			err = s.add(k.d, q, a, l.Args, k.sig.Params[i].Type.Space == lang.Constant)
		}
		if err != nil {
			return errs.Errorf("parameter %s: %w", k.sig.Params[i].Name, err)
		}
	}
	return nil
}

func (s *viewSet) add(d *Device, q cl.CommandQueue, a *driver.Arg, all []driver.Arg, constant bool) error {
	if v := s.find(a); v != nil {
		v.writable = v.writable || a.Writable
		return nil
	}
	m := a.Memory.(*memory)
	// PoCL-Remote crashes on a sub-buffer.
	aligned := a.Offset%d.align == 0
	if m.host == nil && (m.standsFor(a.Offset) || aligned && !d.Remote) {
		handle, kept, err := m.part(a.Offset, a.Size)
		// The whole buffer will do for its start, unless its size matters.
		if errors.Is(err, errNoPart) && a.Offset == 0 && !constant {
			handle, err = m.handle, cl.RetainMemObject(m.handle)
		}
		if err == nil && !kept {
			*s = append(*s, view{a.Region, a.Writable, d.newMemory(handle, a.Size), false})
		}
		if !errors.Is(err, errNoPart) {
			return err
		}
	}
	// A copy cannot see what the kernel writes through another argument.
	for i := range all {
		b := &all[i]
		if a.Overlaps(b.Region) && b.Region != a.Region && (a.Writable || b.Writable) {
			if m.host != nil || d.Remote || aligned {
				return errs.Errorf("%w: views of a pinned, remote or NVIDIA buffer overlap, and one is writable", errors.ErrUnsupported)
			}
			return errs.Errorf("the view overlaps another argument, so it must start at a multiple of the device's alignment of %d bytes, not at %d", d.align, a.Offset)
		}
	}
	buffer, err := d.createBuffer(a.Size, nil)
	if err != nil {
		return err
	}
	*s = append(*s, view{a.Region, a.Writable, buffer, true})
	return enqueueCopy(q, driver.Region{Memory: buffer, Size: a.Size}, a.Region, nil)
}

// copiesBack reports whether commands follow the kernel.
func (s viewSet) copiesBack() bool {
	return lists.Any(s, func(v view) bool { return v.copied && v.writable })
}

func (s viewSet) copyBack(q cl.CommandQueue) error {
	for _, v := range s {
		if v.copied && v.writable {
			if err := enqueueCopy(q, v.of, driver.Region{Memory: v.buffer, Size: v.of.Size}, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

//go:noinline
func (s *viewSet) release() {
	for _, v := range *s {
		v.buffer.Close()
	}
	*s = nil
}
