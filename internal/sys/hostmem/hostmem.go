// Package hostmem allocates the host's memory, and says no when it is full.
//
// Go's make cannot: it ends the process where the system refuses, and Linux grants
// more than it has, and kills the process later. So allocations are held against
// the machine's memory and the container's limit, beside all that Go has taken,
// and the system is asked beforehand whether it has the address space.
package hostmem

import (
	"cmp"
	"errors"
	"math"
	"math/bits"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/cleat-go/cleat/internal/sys/once"
	"github.com/pbnjay/memory"
)

const (
	// assumedMemory stands in where the system does not tell, as in WebAssembly.
	assumedMemory = 2 << 30
	// A block of this size is mapped apart from Go's heap. It then goes back to the
	// system when it is released, and does not double the collector's goal.
	leastMapped = 64 << 20
	// Go's heap never gives addresses back, so where those are limited, far smaller
	// blocks stay out of it.
	leastMappedIfLimited = 256 << 10
	// The process is measured once for this many bytes of small blocks.
	smallBatch = 16 << 20
	// headroom is address space that is left for Go's heap and threads to grow in.
	headroom = 256 << 20

	cacheLine = 64
)

// ErrFull means that the process cannot have more memory.
var ErrFull = errors.New("the process has all the memory that it may have")

// Limit returns the bytes that the process may have: the least of the machine's
// memory, the container's limit and the process's own limits.
var Limit = once.Value(func() int64 {
	limit := min(cmp.Or(memory.TotalMemory(), assumedMemory), processLimit(), math.MaxInt)
	if container, err := memlimit.FromCgroup(); err == nil {
		limit = min(limit, container)
	}
	return int64(limit)
})

var addressesLimited = once.Value(func() bool { return bits.UintSize == 32 || processLimit() < math.MaxInt64 })

// A Block is zeroed memory that starts at a cache line. It is freed when its last
// user releases it, and must not be touched after that.
type Block struct {
	Data   []byte
	mapped bool
	users  atomic.Int32
}

// Allocate returns a block of size > 0 bytes, with one user.
func Allocate(size int) (*Block, error) {
	b := &Block{mapped: canMap && (size >= leastMapped || size >= leastMappedIfLimited && addressesLimited())}
	if !process.reserve(int64(size), b.mapped) {
		return nil, ErrFull
	}
	if b.mapped {
		var err error
		if b.Data, err = mapPages(size); err != nil {
			process.settle(int64(size))
			return nil, ErrFull
		}
	} else {
		padded := make([]byte, size+cacheLine-1)
		skip := int(-uintptr(unsafe.Pointer(&padded[0])) % cacheLine)
		b.Data = slices.Clip(padded[skip : skip+size])
		process.settle(int64(size)) // Go counts it from here on
	}
	preferHugePages(b.Data)
	b.users.Store(1)
	return b, nil
}

// Borrow returns a block that stands for the caller's memory, wherever that starts, and never frees it.
func Borrow(data []byte) *Block { return &Block{Data: data} }

// Retain adds a user, on behalf of one that the caller is.
//
//go:noinline
func (b *Block) Retain() {
	if b.mapped {
		b.users.Add(1)
	}
}

// Release takes a user away. The collector sees to a block in Go's heap.
func (b *Block) Release() {
	if b.mapped && b.users.Add(-1) == 0 {
		unmapPages(b.Data)
		process.settle(int64(len(b.Data)))
	}
}

// A ledger decides whether there is room for an allocation.
type ledger struct {
	limit func() int64

	mu      sync.Mutex
	outside int64 // bytes that Go does not count: mapped, or about to be allocated
	credit  int64 // bytes that can be granted without measuring the process again
}

var process = ledger{limit: Limit}

// reserve counts size more bytes as outside Go's heap, if there is room for them.
func (l *ledger) reserve(size int64, mapped bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case size <= l.credit:
		l.credit -= size
	case size > l.limit():
		return false
	default:
		if !l.fits(size+smallBatch, mapped) {
			debug.FreeOSMemory() // some of what Go holds may be garbage
			if !l.fits(size+smallBatch, mapped) {
				return false
			}
		}
		l.credit = smallBatch
	}
	l.outside += size
	return true
}

// settle undoes a reserve.
func (l *ledger) settle(size int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.outside -= size
}

func (l *ledger) fits(size int64, mapped bool) bool {
	// This pauses the program for some microseconds, once in smallBatch bytes at most.
	// Package runtime/metrics would not, but it links the description of every metric.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	taken, returned := int64(stats.Sys), int64(stats.HeapReleased)

	// Page tables, the program's code and C's heap are not counted, so a share is kept for them.
	usable := l.limit() - l.limit()/32
	if taken-returned+l.outside+size > usable {
		return false
	}
	// Go keeps the addresses of what it has returned, and fills those first. If they
	// are scattered, the headroom makes up for it.
	if !canMap || !mapped && returned >= 2*size {
		return true
	}
	probe, err := mapPages(int(min(size+headroom, math.MaxInt)))
	if err == nil {
		unmapPages(probe)
	}
	return err == nil
}
