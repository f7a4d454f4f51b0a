package cleat

import (
	"context"
	"errors"
	"time"

	"github.com/cleat-go/cleat/internal/device/driver"
)

// An Event is the end of a queued command.
type Event struct {
	handle
	drv     driver.Event
	profile bool
}

// Mark returns an event that ends with the commands queued so far.
func (q *Queue) Mark() (*Event, error) {
	if err := q.acquire(); err != nil {
		return nil, wrap("queue", err)
	}
	defer q.release()
	e, err := q.mark()
	return e, wrap("queue", err)
}

func (q *Queue) mark() (*Event, error) {
	if q.Recording() {
		return nil, q.outcome(errRecording)
	}
	drv, err := q.state.drv.Mark()
	if err != nil {
		return nil, err
	}
	q.state.enqueued()
	return q.newEvent(drv)
}

func (q *Queue) newEvent(drv driver.Event) (*Event, error) {
	e := &Event{drv: drv, profile: q.profile}
	// The parent is the device: an event that kept its queue from being freed
	// would keep a closed queue from draining.
	if err := e.attach(q.dev, q.dev.res, drv.Close); err != nil {
		return nil, err
	}
	return e, nil
}

// After holds the commands queued from now on back until the event has ended.
// The event is from any queue of the same device.
func (q *Queue) After(e *Event) error {
	if err := q.acquire(); err != nil {
		return wrap("queue", err)
	}
	defer q.release()
	if q.Recording() {
		return q.outcome(wrap("queue", errRecording))
	}
	if e == nil {
		return errors.New("queue: the event is nil")
	}
	if err := e.acquire(); err != nil {
		return wrap("event", err)
	}
	defer e.release()
	if e.dev != q.dev {
		return wrap("event", errOtherDevice)
	}
	if err := q.state.drv.After(e.drv); err != nil {
		return wrap("queue", err)
	}
	q.state.enqueued()
	return nil
}

// Wait waits for the command to end and returns its failure. If ctx ends
// first, the command goes on.
func (e *Event) Wait(ctx context.Context) error {
	if err := e.acquire(); err != nil {
		return wrap("event", err)
	}
	defer e.release()
	if err := ctx.Err(); err != nil {
		return wrap("event", err)
	}
	return wrap("event", e.drv.Wait(ctx))
}

// Times are readings of a device's clock, which starts at an arbitrary moment.
type Times struct{ Queued, Start, End time.Duration }

// Elapsed returns how long the command ran.
func (t Times) Elapsed() time.Duration { return t.End - t.Start }

// Times waits for the command and returns when it was queued, started and
// ended. Its queue must have been made with [Profiling].
func (e *Event) Times(ctx context.Context) (Times, error) {
	if err := e.acquire(); err != nil {
		return Times{}, wrap("event", err)
	}
	defer e.release()
	if !e.profile {
		return Times{}, errors.New("event: its queue was made without Profiling")
	}
	if err := e.drv.Wait(ctx); err != nil {
		return Times{}, wrap("event", err)
	}
	t, err := e.drv.Times()
	return Times(t), wrap("event", err)
}

// Close frees the event. Its command is not affected.
func (e *Event) Close() error {
	if e == nil {
		return nil
	}
	return e.close()
}
