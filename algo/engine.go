package algo

import (
	"errors"
	"sync"
	"weak"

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
	*shared

	queued bool                      // it came from On
	q      *cleat.Queue              // nil if its calls wait
	user   weak.Pointer[cleat.Queue] // q, as working memory remembers it
}

// shared is what an engine has in common with those that On makes of it.
type shared struct {
	mu       sync.Mutex
	closed   bool
	programs map[string]*program // by recipe
	clock    uint64              // counts uses of programs
	idle     []loan              // by rising length

	translations map[string]*translation // by translationKey

	reports    []*report
	faultTexts []faultText

	fft fftCache
}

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
		return &Engine{shared: new(shared)}
	}
	info := dev.Info()
	return &Engine{dev: dev, info: info, shape: shapeFor(info), rounding: roundingFlags(dev),
		shared: &shared{programs: map[string]*program{}}}
}

// On returns the same engine, whose calls go into q. One that returns only an error
// returns without waiting, and what it finds later comes from [cleat.Queue.Wait]. One
// that returns a value waits for q to get that far.
//
// The two engines share their kernels and working memory, and closing either closes both.
func (e *Engine) On(q *cleat.Queue) *Engine {
	if e == nil {
		return nil
	}
	on := *e
	on.queued, on.q, on.user = true, q, weak.Make(q)
	return &on
}

// Close frees the engine's kernels and working memory, and leaves the device
// open. Calls in flight may fail with [cleat.ErrClosed], as later ones do, and so
// may the Wait of a queue that has some.
func (e *Engine) Close() error {
	if e == nil || e.shared == nil {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	err := e.fft.close()
	for _, p := range e.programs {
		for _, k := range p.kernels {
			err = errors.Join(err, k.Close())
		}
	}
	for _, s := range e.idle {
		err = errors.Join(err, s.Close())
	}
	for _, r := range e.reports {
		err = errors.Join(err, r.Close())
	}
	// The reports stay listed, so that a call in flight fails rather than miss a fault.
	e.closed, e.programs, e.idle = true, nil, nil
	return err
}

func (e *Engine) check() error {
	if e == nil || e.dev == nil {
		return errors.New("the engine or its device is nil")
	}
	if e.queued && e.q == nil {
		return errors.New("the queue is nil")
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
