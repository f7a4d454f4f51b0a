package opencl

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/wait"
)

// run enqueues blocking work on the main queue and waits for it.
func (d *Device) run(ctx context.Context, h *wait.History, enqueue func() (cl.Event, error)) error {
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
		err = d.waiter.Wait(ctx, e, h)
	}
	d.releaseEvent(e)
	return err
}

// Settle waits for the commands that other calls have left on the main queue.
func (d *Device) Settle(ctx context.Context) error {
	if d.busy.Load() == 0 && !d.waiter.HasAbandoned() {
		return nil
	}
	return d.run(ctx, new(wait.History), func() (cl.Event, error) { return marker(d.main) })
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

// events is a device as package wait sees it.
type events struct{ *Device }

func (d events) Poll(e cl.Event) (bool, error) { return d.poll(e) }

func (d events) Retain(e cl.Event) (release func()) {
	_ = cl.RetainEvent(e)
	return func() { _ = d.call(func() error { return cl.ReleaseEvent(e) }) }
}

func (d events) Block(e cl.Event) error {
	if err := d.call(func() error { return cl.WaitForEvents([]cl.Event{e}) }); err != nil {
		if _, failure := d.poll(e); failure != nil {
			return failure
		}
		return err
	}
	return nil
}

// waitStyles gives the kinds of device that are not waited for by polling.
var waitStyles = map[driver.DeviceKind]wait.Style{driver.CPU: wait.Sharing, driver.Simulator: wait.Blocking}
