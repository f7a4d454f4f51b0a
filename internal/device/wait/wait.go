// Package wait waits for a driver's commands in a way that can be cancelled,
// answers quickly after a short command, and sleeps through a long one.
package wait

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// A wait polls at first, since waking a thread takes longer than a small
// kernel, and then sleeps.
const (
	// On a CPU, polling takes a core from the kernel.
	briefSpin = 60 * time.Microsecond
	// Past this, even the shortest nap makes a wait at most 4% late.
	gpuSpin = 3 * time.Millisecond

	shortestNap = 60 * time.Microsecond
	longestNap  = 20 * time.Millisecond
	napsPerWait = 32
	// Go's timers fire up to a millisecond late in an idle process.
	timerGrain = 2 * time.Millisecond

	// A command that has taken this long may be on a device that was reset.
	suspectAfter = 500 * time.Millisecond

	idleSleepers = 8
)

// Events is what a back end can do with the event E that ends a command.
type Events[E any] interface {
	// Poll reports whether the command has ended, and how.
	Poll(E) (ended bool, err error)
	// Block waits inside the driver.
	Block(E) error
	// Retain keeps an event alive until the function that it returns is called.
	Retain(E) (release func())
}

// A Style is the way of waiting that suits a device.
type Style uint8

// The styles.
const (
	// Polling never blocks in the driver. NVIDIA's spins a core there, and spins a
	// thread of its own while an event has a callback.
	Polling Style = iota
	// Watching polls, and also blocks in the driver for a command that takes long. Some
	// drivers notice a hang or a reset only there, and until then say that the command
	// is on its way (Event::wait in Intel's compute-runtime).
	Watching
	// Sharing is for kernels that need the cores that a wait would spin on.
	Sharing
	// Blocking never polls. A simulator runs its commands inside the wait.
	Blocking
)

// A History remembers whether the last wait for the same work outlasted the
// spin. The next one is then not worth polling for.
type History struct{ slow atomic.Bool }

// Slow returns a History with which a wait sleeps from the start.
func Slow() *History {
	h := new(History)
	h.slow.Store(true)
	return h
}

// A Waiter does the waiting for one device.
type Waiter[E any] struct {
	events   Events[E]
	style    Style
	sleepers chan *sleeper[E] // idle ones
	watching atomic.Bool      // see watch

	abandoned atomic.Int32 // commands whose wait was cancelled, and that have not ended
	mu        sync.Mutex
	deferred  []func() // what waits for those
}

// New returns a Waiter, which must be closed.
func New[E any](events Events[E], style Style) *Waiter[E] {
	return &Waiter[E]{events: events, style: style, sleepers: make(chan *sleeper[E], idleSleepers)}
}

// Close ends the goroutines that w keeps. No wait may be under way.
func (w *Waiter[E]) Close() {
	for len(w.sleepers) > 0 {
		close((<-w.sleepers).request)
	}
}

// Wait waits for a command that the driver has been told to start. If ctx ends
// first, the command is abandoned, and runs on.
func (w *Waiter[E]) Wait(ctx context.Context, e E, h *History) error {
	limit := gpuSpin
	switch {
	case w.style == Blocking:
		return w.sleep(ctx, e)
	case w.style == Sharing && ctx.Done() == nil:
		return w.events.Block(e)
	case w.style == Sharing:
		limit = briefSpin
	}
	start := time.Now()
	if !h.slow.Load() {
		if ended, err := w.spin(ctx, e, start, limit); ended {
			return err
		}
	}
	var err error
	// A caller that keeps cancelling must not leave a blocked thread behind each time.
	if w.style == Sharing && !w.HasAbandoned() {
		err = w.sleep(ctx, e)
	} else if ended, failure := w.doze(ctx.Done(), e, start); ended {
		err = failure
	} else {
		w.abandon(e, func() { _, _ = w.doze(nil, e, start) })
		return ctx.Err()
	}
	h.slow.Store(time.Since(start) > 2*limit)
	return err
}

// WaitIdly waits for a command that nobody is in a hurry for.
func (w *Waiter[E]) WaitIdly(e E) error {
	_, err := w.doze(nil, e, time.Now())
	return err
}

func (w *Waiter[E]) spin(ctx context.Context, e E, start time.Time, limit time.Duration) (ended bool, err error) {
	for n := 1; ; n++ {
		if ended, err := w.events.Poll(e); ended {
			return true, err
		}
		if n%8 == 0 && (time.Since(start) > limit || ctx.Err() != nil) {
			return false, nil
		}
		if w.style == Sharing {
			yield()
		} else if n%1024 == 0 {
			runtime.Gosched()
		}
	}
}

// doze polls between naps, which are a small part of the time waited so far.
func (w *Waiter[E]) doze(cancel <-chan struct{}, e E, start time.Time) (ended bool, err error) {
	var timer *time.Timer
	var watched <-chan error
	for {
		if ended, err := w.events.Poll(e); ended {
			return true, err
		}
		length := min(max(time.Since(start)/napsPerWait, shortestNap), longestNap)
		if length < timerGrain {
			nap(length)
			select {
			case <-cancel:
				return false, nil
			default:
				continue
			}
		}
		// From here on the naps are long enough for a timer.
		if w.style == Watching && watched == nil && time.Since(start) > suspectAfter {
			watched = w.watch(e)
		}
		if timer == nil {
			timer = time.NewTimer(length)
		}
		timer.Reset(length)
		select {
		case <-cancel:
			return false, nil
		case err := <-watched:
			return true, err
		case <-timer.C:
		}
	}
}

// watch blocks in the driver on another goroutine, and returns where the result will
// come. That takes a thread, so while one command is watched it returns nil for others.
func (w *Waiter[E]) watch(e E) <-chan error {
	if !w.watching.CompareAndSwap(false, true) {
		return nil
	}
	result, release := make(chan error, 1), w.events.Retain(e)
	go func() {
		err := w.events.Block(e)
		release()
		w.watching.Store(false)
		result <- err
	}()
	return result
}

// A sleeper is a goroutine that blocks in the driver on behalf of a caller, who
// stays free to be cancelled.
type sleeper[E any] struct {
	request chan E
	result  chan error
}

func (w *Waiter[E]) sleep(ctx context.Context, e E) error {
	var s *sleeper[E]
	select {
	case s = <-w.sleepers:
	default:
		s = w.newSleeper()
	}
	s.request <- e
	select {
	case err := <-s.result:
		select {
		case w.sleepers <- s:
		default: // enough are idle
			close(s.request)
		}
		return err
	case <-ctx.Done():
		close(s.request)
		result := s.result
		w.abandon(e, func() { <-result })
		return ctx.Err()
	}
}

func (w *Waiter[E]) newSleeper() *sleeper[E] {
	s := &sleeper[E]{make(chan E, 1), make(chan error, 1)}
	go func() {
		for e := range s.request {
			s.result <- w.events.Block(e)
		}
	}()
	return s
}

// abandon leaves a command running, and counts it until wait returns.
func (w *Waiter[E]) abandon(e E, wait func()) {
	w.abandoned.Add(1)
	release := w.events.Retain(e)
	go func() {
		wait()
		var due []func()
		w.mu.Lock()
		if w.abandoned.Add(-1) == 0 {
			due, w.deferred = w.deferred, nil
		}
		w.mu.Unlock()
		release()
		for _, f := range due {
			f()
		}
	}()
}

// HasAbandoned reports whether a command whose wait was cancelled may still be
// running. It may be writing to memory that the caller takes to be free.
func (w *Waiter[E]) HasAbandoned() bool { return w.abandoned.Load() > 0 }

// Defer puts f off until the abandoned commands have ended. If there are none, it
// reports false, and f is the caller's to run.
func (w *Waiter[E]) Defer(f func()) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.HasAbandoned() {
		return false
	}
	w.deferred = append(w.deferred, f)
	return true
}
