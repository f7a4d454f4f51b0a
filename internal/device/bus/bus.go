// Package bus moves memory between the host and a device that has its own.
//
// A GPU's copy engines reach only page-locked memory, so a driver copies an
// ordinary slice through some of its own, on one thread, which is several times
// slower than the bus. Here a few goroutines do that copying, each through a
// lane of two page-locked chunks: it works on one while the other is on the bus.
package bus

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cleat-go/cleat/internal/device/driver"
)

const (
	// LongTransfer is the size from which a transfer is worth the lanes.
	LongTransfer = 256 << 10
	chunkSize    = 4 << 20
	leastPart    = 1 << 20
	// Two long commands keep a direction busy. NVIDIA's driver reports the end of a
	// kernel only after those of the transfers that were queued before it.
	mostAboard = 2
)

// A Locker gives page-locked memory, and the function that frees it.
type Locker func(size int) (data []byte, unlock func(), err error)

// A Command starts to copy between data and that offset in a transfer. The
// function that it returns waits until the driver has done with data.
type Command func(offset int, data []byte) (finish func() error, err error)

// A Bus is the two directions of one device, which can be busy at once.
type Bus struct {
	Up, Down Way
	lock     Locker
	moving   atomic.Int32 // long transfers

	mu     sync.Mutex
	pinned map[*[]byte]bool
}

// New returns a bus, which must be closed.
func New(lock Locker) *Bus {
	b := &Bus{lock: lock, pinned: map[*[]byte]bool{}}
	// Each way gets a third of the cores. More would speed up a lone transfer, but
	// starve the driver's threads when both ways are busy.
	cores := runtime.GOMAXPROCS(0)
	b.Up = Way{bus: b, work: (*Way).upload, most: min(max((cores+2)/3, 2), 8), aboard: make(chan struct{}, mostAboard)}
	b.Down = Way{bus: b, work: (*Way).download, most: min(max((cores+1)/3, 2), 8), aboard: make(chan struct{}, mostAboard)}
	return b
}

// Close frees the lanes and the seats. No transfer may be under way.
func (b *Bus) Close() {
	for _, unlock := range slices.Concat(b.Up.unlocks, b.Down.unlocks) {
		unlock()
	}
	for _, w := range []*Way{&b.Up, &b.Down} {
		if w.seats != nil {
			w.unlockSeats()
		}
	}
}

// Pin returns zeroed page-locked memory, which moves with no copy on the host.
func (b *Bus) Pin(size int) (data []byte, free func(), err error) {
	data, unlock, err := b.lock(size)
	if err != nil {
		return nil, nil, err
	}
	clear(data)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pinned[&data] = true
	return data, func() {
		b.mu.Lock()
		delete(b.pinned, &data)
		b.mu.Unlock()
		unlock()
	}, nil
}

func (b *Bus) isPinned(data []byte) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for pinned := range b.pinned {
		if driver.Overlap(*pinned, data) {
			return true
		}
	}
	return false
}

// Move copies a slice, and returns when it has arrived. The command may be given
// the slice in parts, and from many goroutines.
func (w *Way) Move(data []byte, command Command) error {
	w.bus.moving.Add(1)
	defer w.bus.moving.Add(-1)
	t := &transfer{command: command}
	t.rest = part{t, 0, data}
	// The system limits page-locked memory, so there may be no lane.
	if w.bus.isPinned(data) || !w.start(t) {
		return w.MoveWhole(data, command)
	}
	t.parts.Wait()
	return t.err
}

// MoveWhole is Move with one command, which is given the slice itself.
func (w *Way) MoveWhole(data []byte, command Command) error {
	w.bus.moving.Add(1)
	defer w.bus.moving.Add(-1)
	w.aboard <- struct{}{}
	defer func() { <-w.aboard }()
	return carry(data, command)
}

// carry gives data to one command, and waits for it.
func carry(data []byte, command Command) error {
	defer runtime.KeepAlive(data)
	finish, err := command(0, data)
	if err != nil {
		return err
	}
	return finish()
}
