package opencl

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/wait"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/trace"
)

// CopyRect implements [driver.RectCopier]. The rows go by way of a buffer in which they
// lie packed. So the two sides may overlap, a slice travels as any other does, and an
// image faces only the start of a buffer, which is all that some drivers get right.
func (d *Device) CopyRect(ctx context.Context, dst, src driver.Rect) error {
	if err := d.awaitSimulator(ctx); err != nil {
		return err
	}
	var packed *memory
	err := d.makeRoom(func() (err error) {
		packed, err = d.createBuffer(src.Width*src.Rows, src.Host)
		return err
	})
	if err != nil {
		return err
	}
	defer packed.Close()
	// If a command is refused, those before it are running and must still be waited for.
	var refused error
	err = d.run(ctx, new(wait.History), func() (cl.Event, error) {
		if src.Memory != nil {
			refused = enqueueRect(d.main, src, packed, true)
		}
		if dst.Memory != nil && refused == nil {
			refused = enqueueRect(d.main, dst, packed, false)
		}
		return marker(d.main)
	})
	if err = cmp.Or(err, d.classify(refused)); err != nil || dst.Memory != nil {
		return err
	}
	return packed.Read(ctx, 0, dst.Host)
}

// enqueueRect queues a copy from r to packed if pack is set, and otherwise the other way.
func enqueueRect(q cl.CommandQueue, r driver.Rect, packed *memory, pack bool) error {
	m := r.Memory.(*memory)
	if m.image != nil {
		return enqueueImageRect(q, r, packed, pack)
	}
	// A driver may want the whole pitch of the last row to lie in the buffer, so that row
	// goes by itself. So do all those of a pinned buffer, which has no handle.
	together := r.Rows - 1
	if m.host != nil {
		together = 0
	}
	if together > 0 {
		from, to := m.handle, packed.handle
		fromOrigin, toOrigin := &[3]uint{uint(r.Offset)}, &[3]uint{}
		fromPitch, toPitch := uint(r.Pitch), uint(r.Width)
		if !pack {
			from, to, fromOrigin, toOrigin, fromPitch, toPitch = to, from, toOrigin, fromOrigin, toPitch, fromPitch
		}
		t, region := follow(q, trace.Copy, r.Width*together), &[3]uint{uint(r.Width), uint(together), 1}
		err := cl.EnqueueCopyBufferRect(q, from, to, fromOrigin, toOrigin, region, fromPitch, 0, toPitch, 0, nil, t.event(nil))
		if err := t.queued(nil, err); err != nil {
			return err
		}
	}
	for y := together; y < r.Rows; y++ {
		from, to := r.Row(y), driver.Region{Memory: packed, Offset: y * r.Width, Size: r.Width}
		if !pack {
			from, to = to, from
		}
		if err := enqueueCopy(q, to, from, nil); err != nil {
			return err
		}
	}
	return nil
}

func enqueueImageRect(q cl.CommandQueue, r driver.Rect, packed *memory, pack bool) error {
	m := r.Memory.(*memory)
	pixel, row := m.image.PixelSize, r.Offset/r.Pitch
	x, y, z := r.Offset%r.Pitch/pixel, row%m.image.Height, row/m.image.Height
	if m.image.Shape == lang.Image1DArray {
		y, z = z, 0 // layers count as the next dimension
	}
	origin, region := &[3]uint{uint(x), uint(y), uint(z)}, &[3]uint{uint(r.Width / pixel), uint(r.Rows), 1}
	t := follow(q, trace.Copy, packed.size)
	var err error
	if pack {
		err = cl.EnqueueCopyImageToBuffer(q, m.handle, packed.handle, origin, region, 0, nil, t.event(nil))
	} else {
		err = cl.EnqueueCopyBufferToImage(q, packed.handle, m.handle, 0, origin, region, nil, t.event(nil))
	}
	if !errors.Is(err, cl.INVALID_VALUE) {
		return t.queued(nil, err)
	}

	// NVIDIA's driver refuses valid copies from and to an array of 1D images, so those go by the host.
	data := make([]byte, packed.size)
	if pack {
		if err := cl.EnqueueReadImage(q, m.handle, true, origin, region, 0, 0, pointer(data), nil, nil); err != nil {
			return err
		}
		return packed.enqueueWrite(q, true, 0, data, nil)
	}
	if err := cl.EnqueueReadBuffer(q, packed.handle, true, 0, uint(len(data)), pointer(data), nil, nil); err != nil {
		return err
	}
	return cl.EnqueueWriteImage(q, m.handle, true, origin, region, 0, 0, pointer(data), nil, nil)
}

// CopyRect implements [driver.RectCopier].
func (w *watched) CopyRect(ctx context.Context, dst, src driver.Rect) error {
	out := dst.Host
	for _, r := range []*driver.Rect{&dst, &src} {
		r.Memory, r.Host = unwatched(driver.Region{Memory: r.Memory}).Memory, bytes.Clone(r.Host)
	}
	err := w.do(func() error { return w.d.CopyRect(ctx, dst, src) })
	if err == nil {
		copy(out, dst.Host)
	}
	return err
}
