package staging

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/cleat-go/cleat/internal/device/driver"
)

const (
	maxSpares = 64 // the slots of a stream with four slices
	// Other programs want the device's memory too.
	spareLife = 2 * time.Second
)

// Spares keeps the buffers that held a launch's slices, or a stream's
// tiles, for the next: a GPU takes longer to allocate and free one than to fill
// it. No command is using a spare.
type Spares struct {
	limit int64 // of bytes

	mu    sync.Mutex
	list  []spare // the oldest first
	bytes int64
	timer *time.Timer
}

type spare struct {
	buffer driver.Buffer
	size   int
}

// Take returns a buffer of exactly that size, or nil.
func (s *Spares) Take(size int) driver.Buffer {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, b := range slices.Backward(s.list) {
		if b.size == size {
			s.list, s.bytes = slices.Delete(s.list, i, i+1), s.bytes-int64(size)
			return b.buffer
		}
	}
	return nil
}

// Keep adds a spare, and lets the oldest go if there are too many.
func (s *Spares) Keep(b driver.Buffer, size int) {
	s.mu.Lock()
	s.list, s.bytes = append(s.list, spare{b, size}), s.bytes+int64(size)
	if s.timer == nil {
		s.timer = time.AfterFunc(spareLife, func() { s.Drop() })
	}
	s.timer.Reset(spareLife)
	s.mu.Unlock()
	s.trim(s.limit)
}

// Drop frees all spares, and reports whether there were any.
func (s *Spares) Drop() bool { return s.trim(0) }

// trim frees spares until at most limit bytes are left, and reports
// whether it freed any.
func (s *Spares) trim(limit int64) (dropped bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.bytes > limit || len(s.list) > maxSpares {
		b := s.list[0]
		s.list, s.bytes, dropped = slices.Delete(s.list, 0, 1), s.bytes-int64(b.size), true
		b.buffer.Close()
	}
	if len(s.list) == 0 && s.timer != nil {
		s.timer.Stop()
	}
	return dropped
}

// MakeRoom calls allocate. It frees the spares before it takes the device to be full.
func (s *Spares) MakeRoom(allocate func() error) error {
	err := allocate()
	if errors.Is(err, driver.ErrOutOfMemory) && s.Drop() {
		return allocate()
	}
	return err
}
