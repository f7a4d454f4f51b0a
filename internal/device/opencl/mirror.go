package opencl

import (
	"sync"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
)

// A mirrorPool has the memory for a discrete device's mirrors. A driver may wait for
// the queue in order to read into memory that is not page-locked, and locking is
// slow, so it is done for many at once, and lasts as long as the device.
type mirrorPool struct {
	mu      sync.Mutex
	free    [][]byte
	unlocks []func()
}

const mirrorsPerLock = 64

// NewMirror implements [driver.Placer].
func (d *Device) NewMirror(size int) (driver.Buffer, error) {
	m, p := d.newMemory(0, size), &d.mirrors
	m.use = mirror
	if !d.discrete() {
		m.host = make([]byte, size)
		return m, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.free) == 0 {
		data, unlock, err := d.lock(mirrorsPerLock * driver.MaxMirror)
		if err != nil {
			return nil, d.classify(err)
		}
		p.unlocks = append(p.unlocks, unlock)
		for ; len(data) > 0; data = data[driver.MaxMirror:] {
			p.free = append(p.free, data[:driver.MaxMirror])
		}
	}
	last := len(p.free) - 1
	m.host, p.free = p.free[last], p.free[:last]
	m.free = func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.free = append(p.free, m.host)
	}
	return m, nil
}

// reflect queues the copy of a buffer's start to a mirror. It is no command of the
// user's, so traces leave it out.
func (m *memory) reflect(q cl.CommandQueue, from *memory, e *cl.Event) error {
	return cl.EnqueueReadBuffer(q, from.handle, false, 0, uint(m.size), pointer(m.host), nil, e)
}
