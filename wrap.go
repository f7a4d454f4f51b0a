package cleat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/pool"
	"github.com/cleat-go/cleat/internal/sys/hostmem"
)

// Wrap makes a buffer that owns data until it is closed, and uses it without a copy
// where the device can: always on the built-in device. Meanwhile the caller must not
// touch data.
//
// Close waits for all work that uses the buffer, and leaves the buffer's contents in
// data. Only then may data be used again, or unmapped. Close the buffer before its device.
//
// If data cannot be written, as in a file mapped for reading, neither can the buffer.
// Each call that could change it then fails with [ErrReadOnly], so a kernel must take it as
// a const or constant pointer, or as a slice that it never writes to. Such data may
// be read and wrapped again meanwhile. A mapped file must not be shortened.
func Wrap[T any](dev *Device, data []T) (*Buffer[T], error) {
	w := &wrapped{data: bytesOf(data)}
	writable := true
	b, err := newBuffer[T](dev, len(data), func(size int) (b driver.Buffer, err error) {
		if writable, err = hostmem.Writable(w.data); err != nil {
			return nil, err
		}
		if err := dev.willUse(pool.Use{Host: w.data, Reads: true, Writes: writable}); err != nil {
			return nil, err
		}
		if wrapper, ok := dev.drv.(driver.Wrapper); ok {
			b, err = wrapper.WrapBuffer(w.data, writable)
		}
		w.copied = b == nil && err == nil
		if w.copied {
			return dev.drv.NewBuffer(size, w.data)
		}
		return b, err
	})
	if err != nil {
		return nil, err
	}
	w.mem = b.v.mem
	b.v.onClose = w.close
	if !writable {
		w.mem.readOnly = w.data
	}
	return b, nil
}

// A wrapped is the host's memory behind a buffer from Wrap.
type wrapped struct {
	mem    *memory
	data   []byte
	copied bool // the device works in a copy
	closed sync.Once
}

// close makes a second caller wait for the first, since either may go on to unmap the data.
func (w *wrapped) close() (err error) {
	w.closed.Do(func() { err = w.handBack() })
	return err
}

// handBack returns the data to its owner.
func (w *wrapped) handBack() error {
	m := w.mem
	// With the device closed there is nothing to read back, but its kernels may still be stopping.
	open := m.acquire() == nil
	ours := int64(0)
	if open {
		ours = 1
		defer m.release()
	}
	_ = m.close()
	// No call can start now. It is rare for one to be under way, so polling will do.
	for m.res.users() > ours {
		time.Sleep(100 * time.Microsecond)
	}
	failure := m.finishQueued()
	changeable := m.readOnly == nil && len(w.data) > 0
	switch {
	case !changeable || !open && !w.copied:
		return nil
	case !open:
		return fmt.Errorf("close buffer: its device was closed first, so its slice was not updated: %w", ErrClosed)
	}
	return wrap("close buffer", cmp.Or(w.update(), failure))
}

// update makes the data what the buffer holds. Either way, the back end first
// waits for any cancelled kernel that is still running.
func (w *wrapped) update() error {
	if w.copied {
		return w.mem.drv.Read(context.Background(), 0, w.data)
	}
	return w.mem.drv.(driver.Buffer).Map(context.Background(), 0, len(w.data), func([]byte) {})
}

// finishQueued is settle, but does not stop at the first queue that has failed.
func (m *memory) finishQueued() (first error) {
	m.mu.Lock()
	uses := slices.Clone(m.uses)
	m.mu.Unlock()
	for _, u := range uses {
		if !u.done() {
			first = cmp.Or(first, u.queue.catchUp(context.Background()))
		}
	}
	return first
}

// lendReadOnly is Map for memory that cannot be written. The data is the same as any
// copy of it on the device, and a write to it is one that the system refuses.
func (v *view) lendReadOnly(use func(data []byte) error) error {
	data := v.mem.readOnly[v.offset : v.offset+v.size : v.offset+v.size]
	err := hostmem.Guard(data, func() error { return use(data) })
	if errors.Is(err, hostmem.ErrFault) {
		return wrap("map buffer", ErrReadOnly)
	}
	return err
}
