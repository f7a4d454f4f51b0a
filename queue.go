package cleat

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/device/gokernel"
)

// A Queue runs commands in order without making the caller wait. Commands on
// different queues may run at the same time, unless [Queue.After] orders them.
//
// A command that fails while it runs is reported by the next [Queue.Wait], and
// the commands between the two may be dropped.
type Queue struct {
	handle
	state    *queueState
	profile  bool
	recorder recorder // nil unless it is Recording

	reports atomic.Value // an inspector, from the first Verify on
}

// A queueState is the part of a queue that memory objects point to. It
// outlives Close, since the commands do.
type queueState struct {
	res *resource
	drv driver.Queue
	// Commands are numbered from 1. All up to ended are known to have ended.
	queued, ended atomic.Uint64
	drained       chan struct{} // closed when the queue is closed and idle
	lastErr       error         // set before drained is closed

	paceMu sync.Mutex
	pace   driver.Event
}

// A QueueOption configures [Device.NewQueue].
type QueueOption func(*queueConfig)

type queueConfig struct{ profile bool }

// Profiling makes the queue's events record [Event.Times].
func Profiling() QueueOption { return func(c *queueConfig) { c.profile = true } }

// NewQueue makes a queue.
func (d *Device) NewQueue(options ...QueueOption) (*Queue, error) {
	if err := d.use(); err != nil {
		return nil, wrap("new queue", err)
	}
	defer d.release()
	var c queueConfig
	for _, o := range options {
		if o != nil {
			o(&c)
		}
	}
	q := &Queue{profile: c.profile}
	drv, err := d.forGo.NewQueue(d.life, q.profile)
	if err != nil {
		return nil, wrap("new queue", err)
	}
	s, device := &queueState{drv: drv, drained: make(chan struct{})}, d.res
	if err := q.attach(d, device, func() { s.shutDown(device) }); err != nil {
		return nil, wrap("new queue", err)
	}
	q.state, s.res = s, q.res
	return q, nil
}

// Launch queues a kernel. It checks what [Kernel.Run] checks, and takes the
// same arguments except for slices that would be written to: use a [Buffer].
// A read-only slice is copied before Launch returns.
//
// Launch waits only when thousands of earlier commands have yet to run.
func (q *Queue) Launch(k *Kernel, grid Range, args ...any) error {
	c := newCall(k)
	defer c.finish()
	c.describe(args)
	_, err := q.launch(c, &grid, false)
	return err
}

// LaunchArgs is [Queue.Launch] without boxing: with buffers, images and values
// it allocates nothing.
func (q *Queue) LaunchArgs(k *Kernel, grid Range, args ...Arg) error {
	c := newCall(k)
	defer c.finish()
	c.describeArgs(args)
	_, err := q.launch(c, &grid, false)
	return err
}

// LaunchEvent is [Queue.Launch] with an event for the kernel.
func (q *Queue) LaunchEvent(k *Kernel, grid Range, args ...any) (*Event, error) {
	c := newCall(k)
	defer c.finish()
	c.describe(args)
	if q.Recording() {
		return nil, q.outcome(wrap("queue", errRecording))
	}
	end, err := q.launch(c, &grid, true)
	switch {
	case err != nil:
		return nil, err
	case !c.work:
		return q.Mark()
	}
	e, err := q.newEvent(end) // the call holds the kernel, and so the device
	return e, c.fail(err)
}

func (q *Queue) launch(c *call, grid *Range, event bool) (driver.Event, error) {
	if err := c.prepare(grid); err != nil {
		return nil, q.outcome(err)
	}
	e, err := q.submit(c, event)
	return e, q.outcome(c.fail(err))
}

// outcome returns what came of giving the queue a command. A recording notes a
// refusal, so that no sequence is made with a step missing.
func (q *Queue) outcome(err error) error {
	if err != nil && q.Recording() {
		q.recorder.refused(err)
	}
	return err
}

var (
	errOtherQueue = errors.New("the queue is on another device")
	errRecording  = errors.New("a queue that records has no events, and cannot be waited for")
)

func (q *Queue) submit(c *call, event bool) (driver.Event, error) {
	if err := q.acquire(); err != nil {
		return nil, wrap("queue", err)
	}
	defer q.release()
	switch {
	case c.k.dev != q.dev:
		return nil, errOtherQueue
	case !c.work:
		return nil, nil
	case q.Recording():
		return nil, q.recorder.launch(c)
	}
	// It writes to no slice, so a pool need not see its end.
	if err := c.watch(context.Background(), func() error { return nil }); err != nil {
		return nil, err
	}
	if c.slices > 0 {
		copies, err := c.uploadSlices()
		for _, b := range copies {
			defer b.Close()
		}
		if err != nil {
			return nil, err
		}
	}
	e, err := q.state.drv.Launch(c.k.drv, &c.launch, event)
	if err != nil {
		return nil, err
	}
	q.state.enqueued(c.memories...)
	return e, nil
}

// uploadSlices replaces the call's slices by buffers, which the caller closes.
func (c *call) uploadSlices() (copies []driver.Buffer, err error) {
	args := c.launch.Args
	for i := range args {
		a, p := args[i], c.k.sig.Params[i]
		if a.Kind != driver.ArgHost {
			continue
		}
		if len(a.Data) == 0 {
			args[i] = driver.Arg{Kind: driver.ArgMemory}
			continue
		}
		if a.Writable {
			return copies, fmt.Errorf("parameter %s: a queued launch cannot write to a slice; use a Buffer, or In", p.Name)
		}
		b, err := c.k.dev.drv.NewBuffer(len(a.Data), a.Data)
		if err != nil {
			return copies, err
		}
		copies = append(copies, b)
		for j := range args {
			if args[j].Kind == driver.ArgHost && driver.SameMemory(args[j].Data, a.Data) {
				args[j] = driver.Arg{Kind: driver.ArgMemory, Writable: true, Region: driver.Region{Memory: b, Size: len(a.Data)}}
			}
		}
	}
	return copies, nil
}

// Copy queues what the function [Copy] does.
func (q *Queue) Copy(dst, src Storage) error { return q.outcome(wrap("copy", q.copy(dst, src))) }

func (q *Queue) copy(dst, src Storage) error {
	d, s, err := copyViews(dst, src)
	if err != nil {
		return err
	}
	if err := q.acquireWith(d); err != nil {
		return err
	}
	defer q.releaseWith(d)
	if err := s.acquire(); err != nil {
		return err
	}
	defer s.mem.release()
	if d.size == 0 {
		return nil
	}
	if q.Recording() {
		return q.recorder.copy(d, s)
	}
	err = watchCopy(context.Background(), d, s, func() error { return q.state.drv.Copy(d.region(), s.region()) })
	if err != nil {
		return err
	}
	q.state.enqueued(d.mem, s.mem)
	return nil
}

// QueueFill queues what [Buffer.Fill] does.
func (b *Buffer[T]) QueueFill(q *Queue, value T) error {
	return q.outcome(wrap("fill buffer", q.fill(&b.v, bytesOf([]T{value}))))
}

func (q *Queue) fill(v *view, pattern []byte) error {
	if err := q.acquireWith(v); err != nil {
		return err
	}
	defer q.releaseWith(v)
	if v.mem.readOnly != nil {
		return ErrReadOnly
	}
	if v.size == 0 {
		return nil
	}
	if q.Recording() {
		return q.recorder.fill(v, pattern)
	}
	err := watchFill(v, func() error { return q.state.drv.Fill(v.region(), pattern) })
	if err == nil {
		q.state.enqueued(v.mem)
	}
	return err
}

// acquireWith acquires the queue, and memory that a command of it is to use.
func (q *Queue) acquireWith(v *view) error {
	if q == nil {
		return errors.New("the queue is nil")
	}
	if err := q.acquire(); err != nil {
		return err
	}
	if err := v.acquire(); err != nil {
		q.release()
		return err
	}
	if v.mem.dev != q.dev {
		q.releaseWith(v)
		return errOtherQueue
	}
	return nil
}

func (q *Queue) releaseWith(v *view) {
	v.mem.release()
	q.release()
}

// Wait waits for the commands queued so far, and returns the first failure
// since the last Wait. If ctx ends first, the commands go on.
func (q *Queue) Wait(ctx context.Context) error {
	if err := q.acquire(); err != nil {
		return wrap("queue", err)
	}
	defer q.release()
	err := ctx.Err()
	if q.Recording() {
		err = q.outcome(errRecording)
	}
	if err != nil {
		return wrap("queue", err)
	}
	seq := q.state.queued.Load()
	err = q.state.drv.Wait(ctx)
	if err == nil {
		q.state.advance(seq)
	}
	// Reports are cleared after a failure too, so that the next Wait starts afresh.
	if reports, ok := q.reports.Load().(inspector); ok {
		if found := reports.inspectAll(ctx, seq); err == nil {
			return found
		}
	}
	return wrap("queue", err)
}

// Close closes the queue. Its commands still run.
func (q *Queue) Close() error {
	if q == nil {
		return nil
	}
	return q.close()
}

// paceEvery bounds a queue's backlog, and so its memory, to twice this many
// commands.
const paceEvery = 4096

// enqueued numbers the command that the back end has just taken.
func (s *queueState) enqueued(uses ...*memory) {
	seq := s.queued.Add(1)
	for _, m := range uses {
		m.note(s, seq)
	}
	if seq%paceEvery != 0 {
		return
	}
	s.paceMu.Lock()
	defer s.paceMu.Unlock()
	// Failures are left for Wait to report.
	if s.pace != nil {
		_ = s.pace.Wait(context.Background())
		s.pace.Close()
	}
	s.pace, _ = s.drv.Mark()
}

func (s *queueState) advance(seq uint64) {
	for old := s.ended.Load(); old < seq && !s.ended.CompareAndSwap(old, seq); old = s.ended.Load() {
	}
}

// catchUp waits for the commands queued so far. Unlike Wait, it leaves a
// failure for the queue's owner to find too.
func (s *queueState) catchUp(ctx context.Context) error {
	seq := s.queued.Load()
	if !s.res.acquire() {
		select {
		case <-s.drained:
			s.advance(seq)
			return s.lastErr
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	defer s.res.release()
	e, err := s.drv.Mark()
	if err != nil {
		return err
	}
	defer e.Close()
	if err := e.Wait(ctx); err != nil {
		return err
	}
	s.advance(seq)
	return nil
}

// shutDown frees the queue once it is idle, without making Close wait.
func (s *queueState) shutDown(device *resource) {
	free := func() {
		if s.pace != nil {
			s.pace.Close()
		}
		s.drv.Close()
		close(s.drained)
	}
	if s.ended.Load() == s.queued.Load() {
		free()
		return
	}
	device.retain()
	go func() {
		defer device.release()
		if s.lastErr = s.drv.Wait(context.Background()); s.lastErr == nil {
			s.advance(s.queued.Load())
		}
		free()
	}()
}

// OpenCL returns the queue's handle, as [Device.OpenCL] does. [Queue.Wait]
// also waits for commands that were queued through it; other calls do not.
func (q *Queue) OpenCL() (cl.CommandQueue, bool) {
	if q.Recording() || q.acquire() != nil {
		return 0, false
	}
	defer q.release()
	return openCLHandle[cl.CommandQueue](gokernel.UnwrapQueue(q.state.drv))
}
