package algo

import (
	"errors"
	"slices"
	"sync"

	"github.com/cleat-go/cleat"
)

// An Engine runs the algorithms on one device. It keeps the kernels that it has
// built and the working memory that it has used, so make one and reuse it. It
// is safe for use by many goroutines.
type Engine struct {
	dev      *cleat.Device
	info     cleat.DeviceInfo
	shape    shape
	rounding []string // flags for the compiler

	mu       sync.Mutex
	closed   bool
	programs map[string]*program // by recipe
	clock    uint64              // counts uses of programs
	idle     []*scratch          // by rising length
}

// A scratch is working memory. Its contents are left from its last use.
type scratch = cleat.Buffer[cleat.Raw]

// A program is the kernels of one recipe, by name.
type program struct {
	kernels map[string]*cleat.Kernel
	used    uint64
}

// maxPrograms bounds the memory of a caller whose expressions keep changing.
const maxPrograms = 256

// New returns an engine for the device. Kernels are built when first needed.
func New(dev *cleat.Device) *Engine {
	if dev == nil {
		return new(Engine)
	}
	info := dev.Info()
	return &Engine{dev: dev, info: info, shape: shapeFor(info), rounding: roundingFlags(dev), programs: map[string]*program{}}
}

// Close frees the engine's kernels and working memory, and leaves the device
// open. Calls in flight may fail with [cleat.ErrClosed], as later ones do.
func (e *Engine) Close() error {
	if e == nil {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	var err error
	for _, p := range e.programs {
		for _, k := range p.kernels {
			err = errors.Join(err, k.Close())
		}
	}
	for _, s := range e.idle {
		err = errors.Join(err, s.Close())
	}
	e.closed, e.programs, e.idle = true, nil, nil
	return err
}

func (e *Engine) check() error {
	if e == nil || e.dev == nil {
		return errors.New("the engine or its device is nil")
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return cleat.ErrClosed
	}
	return nil
}

func (e *Engine) cached(key string) *program {
	e.mu.Lock()
	defer e.mu.Unlock()
	p := e.programs[key]
	if p != nil {
		e.clock++
		p.used = e.clock
	}
	return p
}

// keep caches a program. One that it displaces may be in use, and so is left
// for the collector to close.
func (e *Engine) keep(key string, p *program) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return
	}
	if len(e.programs) >= maxPrograms {
		oldest, used := "", e.clock
		for k, other := range e.programs {
			if other.used <= used {
				oldest, used = k, other.used
			}
		}
		delete(e.programs, oldest)
	}
	e.clock++
	e.programs[key], p.used = p, e.clock
}

func byLength(s *scratch, n int) int { return s.Len() - n }

// borrow returns working memory of at least n bytes.
func (e *Engine) borrow(n int) (*scratch, error) {
	const grain = 4096 // a multiple of every type's size
	e.mu.Lock()
	i, _ := slices.BinarySearchFunc(e.idle, n, byLength)
	var s *scratch
	// If none is long enough the longest is replaced, which bounds their number.
	if i = min(i, len(e.idle)-1); i >= 0 {
		s = e.idle[i]
		e.idle = slices.Delete(e.idle, i, i+1)
	}
	e.mu.Unlock()
	if s != nil && s.Len() >= n {
		return s, nil
	}
	_ = s.Close()
	return cleat.Alloc[cleat.Raw](e.dev, roundUp(n, grain))
}

// giveBack is safe even after a cancelled launch that still runs, since later
// work on the device waits behind it.
func (e *Engine) giveBack(s *scratch) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		_ = s.Close()
		return
	}
	i, _ := slices.BinarySearchFunc(e.idle, s.Len(), byLength)
	e.idle = slices.Insert(e.idle, i, s)
}
