package opencl

import (
	"context"
	"time"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/wait"
)

type queue struct {
	d      *Device
	handle cl.CommandQueue
}

// NewQueue implements [driver.Device].
func (d *Device) NewQueue(_ context.Context, profile bool) (driver.Queue, error) {
	q := &queue{d: d}
	err := d.call(func() (err error) {
		q.handle, err = d.createQueue(d.tracer.output().NewQueue(), profile)
		return err
	})
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.queues[q.handle] = true
	return q, nil
}

// OpenCL returns the driver's object.
func (q *queue) OpenCL() cl.CommandQueue { return q.handle }

// submit enqueues commands and sees that they start. One that has an event
// must be flushed before anything can wait for it.
//
//go:noinline
func (q *queue) submit(event bool, enqueue func() error) error {
	return q.d.call(func() error {
		if q.d.waiter.HasAbandoned() {
			if err := q.followMain(); err != nil {
				return err
			}
		}
		if err := enqueue(); err != nil || q.d.Eager && !event {
			return err
		}
		return q.d.flush(q.handle)
	})
}

// followMain puts the queue behind a cancelled call's kernel, which may still
// be writing to buffers that the caller takes to be free.
func (q *queue) followMain() error {
	e, err := marker(q.d.main)
	if err != nil {
		return err
	}
	defer cl.ReleaseEvent(e) //nolint:errcheck // nothing to do about it
	if err := q.d.flush(q.d.main); err != nil {
		return err
	}
	return cl.EnqueueBarrierWithWaitList(q.handle, []cl.Event{e}, nil)
}

func (q *queue) Launch(k driver.Kernel, l *driver.Launch, wantEvent bool) (driver.Event, error) {
	var s viewSet
	defer s.release()
	var timed, end cl.Event
	err := q.submit(wantEvent, func() (err error) {
		timed, err = k.(*kernel).enqueue(q.handle, l, &s, wantEvent)
		if needsMarker := s.copiesBack() || q.d.QueryBlocks; err == nil && wantEvent && needsMarker {
			end, err = marker(q.handle)
		}
		return err
	})
	if timed == 0 {
		return nil, err
	}
	e := &event{d: q.d, end: timed, history: &k.(*kernel).history}
	if end != 0 {
		e.end, e.timed = end, timed
	}
	if err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

func (q *queue) Copy(dst, src driver.Region) error {
	return q.submit(false, func() error { return enqueueCopy(q.handle, dst, src, nil) })
}

func (q *queue) Fill(dst driver.Region, pattern []byte) error {
	return q.submit(false, func() error { return enqueueFill(q.handle, dst, pattern) })
}

// mark is not behind cancelled calls, unless a command of the queue is.
func (q *queue) mark() (e cl.Event, err error) {
	err = q.d.call(func() (err error) {
		if e, err = marker(q.handle); err != nil {
			return err
		}
		if err = q.d.flush(q.handle); err != nil {
			_ = cl.ReleaseEvent(e)
		}
		return err
	})
	return e, err
}

func (q *queue) Mark() (driver.Event, error) {
	e, err := q.mark()
	if err != nil {
		return nil, err
	}
	return &event{d: q.d, end: e, history: new(wait.History)}, nil
}

func (q *queue) After(e driver.Event) error {
	return q.submit(false, func() error {
		return cl.EnqueueBarrierWithWaitList(q.handle, []cl.Event{e.(*event).end}, nil)
	})
}

func (q *queue) Wait(ctx context.Context) error {
	e, err := q.mark()
	if err != nil {
		return err
	}
	defer q.d.releaseEvent(e)
	return q.d.waiter.Wait(ctx, e, new(wait.History))
}

func (q *queue) Close() {
	q.d.mu.Lock()
	delete(q.d.queues, q.handle)
	q.d.mu.Unlock()
	q.d.later(func() { releaseQueue(q.handle) })
}

type event struct {
	d       *Device
	end     cl.Event
	timed   cl.Event // the kernel, if end is a marker behind it; otherwise 0
	history *wait.History
}

func (e *event) Wait(ctx context.Context) error {
	if !e.d.Simulator {
		if ended, err := (events{e.d}).Poll(e.end); ended {
			return err
		}
	}
	return e.d.waiter.Wait(ctx, e.end, e.history)
}

func (e *event) Times() (t driver.Times, err error) {
	handle := e.end
	if e.timed != 0 {
		handle = e.timed
	}
	read := func(name cl.ProfilingInfo) (at time.Duration) {
		if err == nil {
			at, err = cl.InfoValue[time.Duration](cl.GetEventProfilingInfo, handle, name)
		}
		if tick := e.d.NanosecondsPerTick; tick.Den != 0 {
			at = at * time.Duration(tick.Num) / time.Duration(tick.Den)
		}
		return at
	}
	t = driver.Times{Queued: read(cl.PROFILING_COMMAND_QUEUED), Start: read(cl.PROFILING_COMMAND_START), End: read(cl.PROFILING_COMMAND_END)}
	return t, e.d.classify(err)
}

func (e *event) Close() {
	e.d.releaseEvent(e.end)
	if e.timed != 0 {
		e.d.releaseEvent(e.timed)
	}
}
