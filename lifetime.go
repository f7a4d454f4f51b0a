package cleat

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// A resource counts the users of a back end's object, so that Close can race
// with any call: it turns new users away, and the last user frees the object.
//
// Nothing that a resource reaches may point to its handle, or the collector
// would never find the handle forgotten.
type resource struct {
	state  atomic.Int64 // users<<1 | closed; being open counts as a user
	free   func()
	parent *resource // held until this one is freed
	set    *resourceSet
}

const (
	closedBit = 1
	oneUser   = 2
)

func newResource(parent *resource, set *resourceSet, free func()) *resource {
	r := &resource{free: free, parent: parent, set: set}
	r.state.Store(oneUser)
	return r
}

//go:noinline
func (r *resource) acquire() bool {
	for {
		s := r.state.Load()
		if s&closedBit != 0 {
			return false
		}
		if r.state.CompareAndSwap(s, s+oneUser) {
			return true
		}
	}
}

// users counts being open as one.
func (r *resource) users() int64 { return r.state.Load() / oneUser }

// unused reports whether r is closed and its last user has left.
func (r *resource) unused() bool { return r.state.Load() == closedBit }

// retain adds a user on behalf of one that the caller already is.
func (r *resource) retain() { r.state.Add(oneUser) }

func (r *resource) release() {
	if r.state.Add(-oneUser) != closedBit {
		return
	}
	r.free()
	r.free = nil
	if r.parent != nil {
		r.parent.release()
	}
}

func (r *resource) close() {
	if r.state.Or(closedBit)&closedBit != 0 {
		return
	}
	if r.set != nil {
		r.set.remove(r)
	}
	r.release()
}

// A resourceSet holds the open objects of a device.
type resourceSet struct {
	mu     sync.Mutex
	open   map[*resource]struct{}
	closed bool
}

func (s *resourceSet) add(r *resource) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return false
	}
	if s.open == nil {
		s.open = map[*resource]struct{}{}
	}
	s.open[r] = struct{}{}
	return true
}

func (s *resourceSet) remove(r *resource) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, r)
}

func (s *resourceSet) closeAll() {
	s.mu.Lock()
	open := s.open
	s.open, s.closed = nil, true
	s.mu.Unlock()
	for r := range open {
		r.close()
	}
}

// A handle is the part of a public object that the collector watches. The
// zero handle acts as a closed one.
type handle struct {
	res *resource
	dev *Device // keeps the device from being collected first

	closed func() // tells the observer of Close; usually nil
}

// attach makes h the handle of a new object on dev. The caller has acquired
// parent. If the device was closed meanwhile, the object is freed.
func (h *handle) attach(dev *Device, parent *resource, free func()) error {
	parent.retain()
	h.res, h.dev = newResource(parent, dev.objects, free), dev
	if !dev.objects.add(h.res) {
		h.res.close()
		return ErrClosed
	}
	if w := dev.config.Observer; w != nil {
		h.closed = w.Made()
	}
	runtime.AddCleanup(h, (*resource).close, h.res)
	return nil
}

//go:noinline
func (h *handle) acquire() error {
	ok := h.res != nil && h.res.acquire()
	runtime.KeepAlive(h)
	if !ok {
		return ErrClosed
	}
	return nil
}

//go:noinline
func (h *handle) release() { h.res.release() }

func (h *handle) close() error {
	if h.res != nil {
		h.res.close()
	}
	if h.closed != nil {
		h.closed()
	}
	return nil
}

// A memoryGauge prompts the collector, which cannot see a device's memory and
// so would let forgotten buffers fill the device.
type memoryGauge struct {
	mu   sync.Mutex
	live int64
	low  int64 // the least that live has been since the last collection
}

// collectAfter is the least growth in bytes between two collections.
const collectAfter = 256 << 20

func (g *memoryGauge) add(bytes int) {
	g.mu.Lock()
	g.live += int64(bytes)
	g.low = min(g.low, g.live)
	// The new object is in use, so only what came before it can be garbage.
	before := g.live - int64(bytes)
	collect := bytes > 0 && before-g.low >= max(collectAfter, g.low)
	if collect {
		g.low = g.live
	}
	g.mu.Unlock()
	if collect {
		runtime.GC()
	}
}
