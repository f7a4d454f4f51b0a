package opencl

import (
	"context"
	"unsafe"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/wait"
	"github.com/cleat-go/cleat/internal/sys/dynlib"
)

// run enqueues blocking work on the main queue and waits for it.
func (d *Device) run(ctx context.Context, h *wait.History, enqueue func() (cl.Event, error)) error {
	if err := d.awaitSimulator(ctx); err != nil {
		return err
	}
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
		if d.crowded() {
			h = wait.Slow()
		}
		err = d.waiter.Wait(ctx, e, h)
	}
	d.releaseEvent(e)
	return err
}

// crowded reports whether several calls wait on the main queue during a long
// transfer. If they spun, they would take the cores that copy for it.
func (d *Device) crowded() bool { return d.bus != nil && d.bus.Up.Busy() && d.busy.Load() > 2 }

// Settle waits for the commands that other calls have left on the main queue.
func (d *Device) Settle(ctx context.Context) error {
	if d.busy.Load() == 0 && !d.waiter.HasAbandoned() {
		return nil
	}
	return d.run(ctx, new(wait.History), func() (cl.Event, error) { return marker(d.main) })
}

// awaitSimulator waits, unless ctx ends, for a simulator to finish a cancelled
// kernel. Until then any call into it blocks, and cannot be cancelled.
func (d *Device) awaitSimulator(ctx context.Context) error {
	if !d.Simulator {
		return nil
	}
	idle := make(chan struct{})
	if !d.waiter.Defer(func() { close(idle) }) {
		return nil
	}
	select {
	case <-idle:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func marker(q cl.CommandQueue) (e cl.Event, err error) {
	err = cl.EnqueueMarkerWithWaitList(q, nil, &e)
	return e, err
}

func (d *Device) flush(q cl.CommandQueue) error {
	if d.Simulator {
		return nil // it would run the commands here, where they cannot be cancelled
	}
	return cl.Flush(q)
}

func (d *Device) releaseEvent(e cl.Event) {
	if d.Simulator {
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

// events is a device as package wait sees it. Embedded, the device would link a
// wrapper for each of its methods.
type events struct{ d *Device }

// Poll ends in a wait, which returns at once. Only that is a synchronisation point,
// after which other queues see what the command wrote (clGetEventInfo in the API
// specification), and by which a kernel's output is written.
func (v events) Poll(e cl.Event) (bool, error) {
	if ended, err := v.d.poll(e); !ended || err != nil {
		return ended, err
	}
	if v.d.QuerySuffices && !v.d.mayPrint.Load() {
		return true, nil
	}
	return true, v.Block(e)
}

func (v events) Retain(e cl.Event) (release func()) {
	_ = cl.RetainEvent(e)
	return func() { _ = v.d.call(func() error { return cl.ReleaseEvent(e) }) }
}

func (v events) Block(e cl.Event) error {
	if err := v.d.call(func() error { return cl.WaitForEvents([]cl.Event{e}) }); err != nil {
		if _, failure := v.d.poll(e); failure != nil {
			return failure
		}
		return err
	}
	dynlib.FlushOutput() // many drivers give a kernel's output to C's printf
	return nil
}

func (a *Adapter) waitStyle() wait.Style {
	switch {
	case a.Simulator:
		return wait.Blocking
	case a.Info.Kind == driver.CPU:
		return wait.Sharing
	case a.SpinsInWait:
		return wait.Polling
	}
	return wait.Watching
}
