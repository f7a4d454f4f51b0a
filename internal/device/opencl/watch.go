package opencl

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/trace"
)

// When a server of PoCL-Remote goes, the calls under way never return. So each
// call on such a device runs on a goroutine that can be left behind, and is given
// copies of the caller's memory in case it ever wakes.

const (
	watchEvery = 20 * time.Millisecond
	// PoCL marks a device as unavailable only if its connection is closed. A
	// server that falls silent is found by a request that it should answer at
	// once, unless it is building a program.
	pingAfter     = time.Second
	patience      = 10 * time.Second
	buildPatience = 10 * time.Minute
)

// remoteBuilds counts the builds under way. Devices may share a server.
var remoteBuilds atomic.Int32

var errServerGone = errs.Errorf("%w: the server does not answer", driver.ErrDeviceLost)

// A watched is a remote device. The objects that it makes are wrapped too.
type watched struct {
	d       *Device
	gone    atomic.Bool
	pinging sync.Mutex
	pinged  atomic.Pointer[time.Time] // when the unanswered ping was sent
}

func watch[T any](w *watched, f func() (T, error)) (none T, _ error) {
	var result T
	err := w.do(func() (err error) {
		result, err = f()
		return err
	})
	if errors.Is(err, errServerGone) {
		return none, err // f may still be running
	}
	return result, err
}

// do returns the call's error, or errServerGone as soon as that is so.
func (w *watched) do(call func() error) error {
	if w.gone.Load() {
		return errServerGone
	}
	done := make(chan error, 1)
	go func() { done <- call() }()
	tick := time.NewTicker(watchEvery)
	defer tick.Stop()
	for last := time.Now(); ; {
		select {
		case err := <-done:
			if !w.alive() { // what it did cannot be trusted
				return errServerGone
			}
			return err
		case now := <-tick.C:
			if !w.alive() {
				return errServerGone
			}
			if now.Sub(last) > pingAfter {
				last = now
				w.ping()
			}
		}
	}
}

// ping makes and frees a queue, which the server must answer.
func (w *watched) ping() {
	if !w.pinging.TryLock() {
		return
	}
	w.pinged.Store(new(time.Now()))
	go func() {
		defer w.pinging.Unlock()
		if q, err := cl.CreateCommandQueue(w.d.context, w.d.id, 0); err == nil {
			_ = cl.ReleaseCommandQueue(q)
		}
		w.pinged.Store(nil)
	}()
}

func (w *watched) alive() bool {
	limit := patience
	if remoteBuilds.Load() > 0 {
		limit = buildPatience
	}
	if sent := w.pinged.Load(); sent != nil && time.Since(*sent) > limit || property[uint32](w.d.id, cl.DEVICE_AVAILABLE) == 0 {
		w.gone.Store(true)
	}
	return !w.gone.Load()
}

// close leaves the object be once the server is gone.
//
//go:noinline
func (w *watched) close(object interface{ Close() }) {
	_ = w.do(func() error { object.Close(); return nil })
}

func (w *watched) Info() *driver.Info { return w.d.Info() }

// Close lets the last ping end, and sends no more: they use the context.
func (w *watched) Close() {
	_ = w.do(func() error {
		w.pinging.Lock()
		w.pinged.Store(new(time.Now()))
		w.d.Close()
		return nil
	})
}

// Trace implements [driver.Tracer].
func (w *watched) Trace(t *trace.Device) error {
	return w.do(func() error { return w.d.Trace(t) })
}

func (w *watched) Build(ctx context.Context, src *lang.Source, opts *lang.Options, run driver.Settings) (driver.Program, error) {
	remoteBuilds.Add(1)
	defer remoteBuilds.Add(-1)
	return watch(w, func() (driver.Program, error) {
		p, err := w.d.Build(ctx, src, opts, run)
		return &watchedProgram{p, w}, err
	})
}

func (w *watched) NewBuffer(size int, data []byte) (driver.Buffer, error) {
	data = bytes.Clone(data)
	return w.newMemory(func() (driver.Memory, error) { return w.d.NewBuffer(size, data) })
}

// PlaceBuffer implements [driver.Placer].
func (w *watched) PlaceBuffer(size int, where driver.Placement) (driver.Buffer, error) {
	return w.newMemory(func() (driver.Memory, error) { return w.d.PlaceBuffer(size, where) })
}

// NewMirror implements [driver.Placer].
func (w *watched) NewMirror(size int) (driver.Buffer, error) {
	return w.newMemory(func() (driver.Memory, error) { return w.d.NewMirror(size) })
}

func (w *watched) NewImage(desc *driver.ImageDesc, data []byte) (driver.Memory, error) {
	data = bytes.Clone(data)
	return w.newMemory(func() (driver.Memory, error) { return w.d.NewImage(desc, data) })
}

func (w *watched) newMemory(create func() (driver.Memory, error)) (driver.Buffer, error) {
	m, err := watch(w, create)
	if err != nil {
		return nil, err
	}
	return &watchedMemory{m.(*memory), w}, nil
}

func (w *watched) Copy(ctx context.Context, dst, src driver.Region) error {
	return w.do(func() error { return w.d.Copy(ctx, unwatched(dst), unwatched(src)) })
}

func (w *watched) NewQueue(ctx context.Context, profile bool) (driver.Queue, error) {
	return watch(w, func() (driver.Queue, error) {
		q, err := w.d.NewQueue(ctx, profile)
		return &watchedQueue{q, w}, err
	})
}
