package opencl

import (
	"context"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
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

	idleWaiters = 8
)

// A history remembers whether the last wait for the same work outlasted the
// spin. The next one is then not worth polling for.
type history struct{ slow atomic.Bool }

// run enqueues blocking work on the main queue and waits for it.
func (d *Device) run(ctx context.Context, h *history, enqueue func() (cl.Event, error)) error {
	d.busy.Add(1)
	defer d.busy.Add(-1)
	var e cl.Event
	err := d.call(func() (err error) {
		if e, err = enqueue(); err != nil {
			return err
		}
		return d.flush(d.main)
	})
	if e == 0 {
		return err
	}
	if err == nil {
		err = d.await(ctx, e, h)
	}
	d.releaseEvent(e)
	return err
}

// settle waits for the commands that other calls have left on the main queue.
func (d *Device) settle(ctx context.Context) error {
	if d.busy.Load() == 0 && d.abandoned.Load() == 0 {
		return nil
	}
	return d.run(ctx, new(history), func() (cl.Event, error) { return marker(d.main) })
}

func marker(q cl.CommandQueue) (e cl.Event, err error) {
	err = cl.EnqueueMarkerWithWaitList(q, nil, &e)
	return e, err
}

func (d *Device) flush(q cl.CommandQueue) error {
	if d.Adapter.Info.Kind == driver.Simulator {
		return nil // it would run the commands here, where they cannot be cancelled
	}
	return cl.Flush(q)
}

func (d *Device) releaseEvent(e cl.Event) {
	if d.Adapter.Info.Kind == driver.Simulator {
		d.later(func() { _ = cl.ReleaseEvent(e) })
		return
	}
	_ = cl.ReleaseEvent(e)
}

// poll reports whether a command has ended, and how.
func (d *Device) poll(e cl.Event) (ended bool, err error) {
	var status int32
	if err := cl.GetEventInfo(e, cl.EVENT_COMMAND_EXECUTION_STATUS, 4, unsafe.Pointer(&status), nil); err != nil {
		return true, d.classify(err)
	}
	if status < 0 {
		return true, d.failed(cl.Error(status))
	}
	return status == cl.COMPLETE, nil
}

// failed classifies the status of a command that was accepted and then failed.
// Unless memory ran out, OpenCL promises nothing of the context after that.
func (d *Device) failed(status cl.Error) error {
	if status != cl.MEM_OBJECT_ALLOCATION_FAILURE && status != cl.OUT_OF_HOST_MEMORY {
		d.lost.Store(true)
	}
	return d.classify(fmt.Errorf("the command failed: %w", status))
}

// await waits for a flushed command.
func (d *Device) await(ctx context.Context, e cl.Event, h *history) error {
	kind := d.Adapter.Info.Kind
	if kind == driver.Simulator {
		return d.sleepOnThread(ctx, e)
	}
	if kind == driver.CPU && ctx.Done() == nil {
		return d.block(e)
	}
	limit := gpuSpin
	if kind == driver.CPU {
		limit = briefSpin
	}
	start := time.Now()
	if !h.slow.Load() {
		if ended, err := d.spin(ctx, e, start, limit); ended {
			return err
		}
	}
	var err error
	// NVIDIA's driver spins inside clWaitForEvents, and on a thread of its own
	// while an event has a callback. And a caller that keeps cancelling must not
	// leave a blocked thread behind each time.
	if kind == driver.CPU && d.abandoned.Load() == 0 {
		err = d.sleepOnThread(ctx, e)
	} else if ended, failure := d.doze(ctx.Done(), e, start); ended {
		err = failure
	} else {
		d.abandon(e, func() { _, _ = d.doze(nil, e, start) })
		return ctx.Err()
	}
	h.slow.Store(time.Since(start) > 2*limit)
	return err
}

func (d *Device) spin(ctx context.Context, e cl.Event, start time.Time, limit time.Duration) (ended bool, err error) {
	for n := 1; ; n++ {
		if ended, err := d.poll(e); ended {
			return true, err
		}
		if n%8 == 0 && (time.Since(start) > limit || ctx.Err() != nil) {
			return false, nil
		}
		if d.Adapter.Info.Kind == driver.CPU {
			yield()
		} else if n%1024 == 0 {
			runtime.Gosched()
		}
	}
}

// block waits inside the driver.
func (d *Device) block(e cl.Event) error {
	if err := d.call(func() error { return cl.WaitForEvents([]cl.Event{e}) }); err != nil {
		if _, failure := d.poll(e); failure != nil {
			return failure
		}
		return err
	}
	return nil
}

// A waiter is a goroutine that blocks in the driver on behalf of a caller, who
// stays free to be cancelled.
type waiter struct {
	request chan cl.Event
	result  chan error
}

func (d *Device) sleepOnThread(ctx context.Context, e cl.Event) error {
	var w *waiter
	select {
	case w = <-d.waiters:
	default:
		w = d.newWaiter()
	}
	w.request <- e
	select {
	case err := <-w.result:
		select {
		case d.waiters <- w:
		default:
			close(w.request)
		}
		return err
	case <-ctx.Done():
		close(w.request)
		result := w.result
		d.abandon(e, func() { <-result })
		return ctx.Err()
	}
}

func (d *Device) newWaiter() *waiter {
	w := &waiter{make(chan cl.Event, 1), make(chan error, 1)}
	go func() {
		for e := range w.request {
			w.result <- d.block(e)
		}
	}()
	return w
}

// doze polls between naps, which are a small part of the time waited so far.
func (d *Device) doze(cancel <-chan struct{}, e cl.Event, start time.Time) (ended bool, err error) {
	var timer *time.Timer
	for {
		if ended, err := d.poll(e); ended {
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
		if timer == nil {
			timer = time.NewTimer(length)
		}
		timer.Reset(length)
		select {
		case <-cancel:
			return false, nil
		case <-timer.C:
		}
	}
}

// abandon leaves a command running. Until wait returns, the event lives on,
// transfers wait for the command and releases are put off.
func (d *Device) abandon(e cl.Event, wait func()) {
	d.abandoned.Add(1)
	_ = cl.RetainEvent(e)
	go func() {
		wait()
		var releases []func()
		d.mu.Lock()
		if d.abandoned.Add(-1) == 0 {
			releases, d.deferred = d.deferred, nil
		}
		d.mu.Unlock()
		_ = d.call(func() error {
			_ = cl.ReleaseEvent(e)
			for _, release := range releases {
				release()
			}
			return nil
		})
	}()
}
