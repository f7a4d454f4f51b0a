package opencl

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
)

const (
	maxSpares = 32
	// Other programs want the device's memory too.
	spareLife = 2 * time.Second
)

// A spareSet keeps the buffers that held a launch's slices, or a stream's
// tiles, for the next: a GPU takes longer to allocate and free one than to fill
// it. No command is using a spare.
type spareSet struct {
	mu    sync.Mutex
	list  []spare // the oldest first
	bytes int64
	timer *time.Timer
}

type spare struct {
	handle cl.Mem
	size   int
}

// take returns a buffer of exactly that size, or 0.
func (s *spareSet) take(size int) cl.Mem {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, b := range slices.Backward(s.list) {
		if b.size == size {
			s.list, s.bytes = slices.Delete(s.list, i, i+1), s.bytes-int64(size)
			return b.handle
		}
	}
	return 0
}

// keep adds a spare, and lets the oldest go beyond an eighth of the device's
// memory.
func (d *Device) keep(handle cl.Mem, size int) {
	s := &d.spares
	s.mu.Lock()
	s.list, s.bytes = append(s.list, spare{handle, size}), s.bytes+int64(size)
	if s.timer == nil {
		s.timer = time.AfterFunc(spareLife, func() { d.dropSpares(0) })
	}
	s.timer.Reset(spareLife)
	s.mu.Unlock()
	d.dropSpares(d.Adapter.Info.GlobalMemory / 8)
}

// dropSpares frees spares until at most limit bytes are left, and reports
// whether it freed any.
func (d *Device) dropSpares(limit int64) (dropped bool) {
	s := &d.spares
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.bytes > limit || len(s.list) > maxSpares {
		b := s.list[0]
		s.list, s.bytes, dropped = slices.Delete(s.list, 0, 1), s.bytes-int64(b.size), true
		d.later(func() { _ = cl.ReleaseMemObject(b.handle) })
	}
	if len(s.list) == 0 && s.timer != nil {
		s.timer.Stop()
	}
	return dropped
}

// makeRoom is call for an f that allocates. It frees the spares before it
// takes the device to be full.
func (d *Device) makeRoom(f func() error) error {
	err := d.call(f)
	if errors.Is(err, driver.ErrOutOfMemory) && d.dropSpares(0) {
		return d.call(f)
	}
	return err
}

func (d *Device) newUnshared(size int) (driver.Buffer, error) {
	if handle := d.spares.take(size); handle != 0 {
		return &memory{d: d, handle: handle, serial: serials.Add(1), size: size, unshared: true}, nil
	}
	d.dropSpares(0) // the tiles of an earlier stream must not add to this one's budget
	b, err := d.NewBuffer(size, nil)
	if err == nil {
		b.(*memory).unshared = true
	}
	return b, err
}

// Recycle implements [driver.Recycler].
func (m *memory) Recycle() {
	m.spare = m.d.discrete() && len(m.parts) == 0 && m.d.abandoned.Load() == 0
}
