package opencl

import (
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/sys/trace"
)

// A tracer gives each command of a device an event, and reads its times later,
// so that tracing adds no waiting.
type tracer struct {
	d   *Device
	out *trace.Device

	mu      sync.Mutex
	pending []*traced
	next    int // the length of pending at which to collect
}

// collectEvery is the least number of commands between two collections.
const collectEvery = 64

type tracedQueue struct {
	tracer *tracer
	lane   trace.Lane
}

// Commands are queued in places that know only the queue's handle. While no
// queue is traced, they pay for one load.
var (
	tracedQueues sync.Map // cl.CommandQueue to tracedQueue
	tracedCount  atomic.Int32
)

// Trace implements [driver.Tracer]. Only a new queue can record times.
func (d *Device) Trace(out *trace.Device) error {
	d.tracer = &tracer{d: d, out: out}
	out.Collect(func() { _ = d.call(func() error { d.tracer.collect(); return nil }) })
	return d.call(func() error {
		d.releaseQueues()
		delete(d.queues, d.main)
		d.main, d.transfer, d.down.queue = 0, 0, 0
		return d.createQueues()
	})
}

func (d *Device) createQueue(lane trace.Lane, profile bool) (cl.CommandQueue, error) {
	var properties cl.CommandQueueProperties
	if profile || d.tracer != nil {
		properties = cl.QUEUE_PROFILING_ENABLE
	}
	q, err := cl.CreateCommandQueue(d.context, d.id, properties)
	if err == nil && d.tracer != nil {
		tracedQueues.Store(q, tracedQueue{d.tracer, lane})
		tracedCount.Add(1)
	}
	return q, err
}

func releaseQueue(q cl.CommandQueue) {
	if _, ok := tracedQueues.LoadAndDelete(q); ok {
		tracedCount.Add(-1)
	}
	_ = cl.ReleaseCommandQueue(q) // package cl refuses a null one
}

// output returns nil if tracing is off, as t is then.
func (t *tracer) output() *trace.Device {
	if t == nil {
		return nil
	}
	return t.out
}

// A traced is a command of a traced queue. For any other queue it is nil.
type traced struct {
	_ [0]func() // so no equality function is linked

	trace.Command
	tracer *tracer
	asked  time.Duration
	handle cl.Event
}

// follow precedes a command. The enqueueing call takes its event from event, and
// its result goes through queued.
func follow(q cl.CommandQueue, kind trace.Kind, bytes int) *traced {
	if tracedCount.Load() == 0 {
		return nil
	}
	found, ok := tracedQueues.Load(q)
	if !ok {
		return nil
	}
	tq := found.(tracedQueue)
	return &traced{Command: trace.Command{Lane: tq.lane, Kind: kind, Bytes: bytes}, tracer: tq.tracer, asked: trace.Now()}
}

// event returns where the driver must put the event. The caller's place is want,
// which is nil if it needs none.
func (c *traced) event(want *cl.Event) *cl.Event {
	if c == nil || want != nil {
		return want
	}
	return &c.handle
}

func (c *traced) queued(want *cl.Event, err error) error {
	if c == nil || err != nil {
		return err
	}
	if want != nil {
		if c.handle = *want; cl.RetainEvent(c.handle) != nil {
			return nil
		}
	}
	t := c.tracer
	t.mu.Lock()
	t.pending = append(t.pending, c)
	due := len(t.pending) >= max(t.next, collectEvery)
	t.mu.Unlock()
	if due {
		t.collect()
	}
	return nil
}

// collect records the commands that have ended, and forgets those that failed.
func (t *tracer) collect() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.pending = lists.DeleteFunc(t.pending, func(c *traced) bool {
		ended, err := t.d.poll(c.handle)
		if !ended {
			return false
		}
		if times, unknown := (&event{d: t.d, end: c.handle}).Times(); err == nil && unknown == nil {
			t.out.Add(c.Command, c.asked, times.Queued, times.Start, times.End)
		}
		_ = cl.ReleaseEvent(c.handle)
		return true
	})
	t.next = 2 * len(t.pending) // so that a long backlog is not polled again and again
}

func (t *tracer) close() {
	if t == nil {
		return
	}
	t.collect()
	t.mu.Lock()
	for _, c := range t.pending {
		_ = cl.ReleaseEvent(c.handle)
	}
	t.pending = nil
	t.mu.Unlock()
	t.out.Collect(nil)
}

// The rest are package cl's commands on buffers, traced.

func enqueueReadBuffer(q cl.CommandQueue, m cl.Mem, block bool, offset int, dst []byte, e *cl.Event) error {
	t := follow(q, trace.Read, len(dst))
	return t.queued(e, cl.EnqueueReadBuffer(q, m, block, uint(offset), uint(len(dst)), pointer(dst), nil, t.event(e)))
}

func enqueueWriteBuffer(q cl.CommandQueue, m cl.Mem, block bool, offset int, src []byte, e *cl.Event) error {
	t := follow(q, trace.Write, len(src))
	return t.queued(e, cl.EnqueueWriteBuffer(q, m, block, uint(offset), uint(len(src)), pointer(src), nil, t.event(e)))
}

func enqueueCopyBuffer(q cl.CommandQueue, src, dst cl.Mem, srcOffset, dstOffset, size int, e *cl.Event) error {
	t := follow(q, trace.Copy, size)
	return t.queued(e, cl.EnqueueCopyBuffer(q, src, dst, uint(srcOffset), uint(dstOffset), uint(size), nil, t.event(e)))
}

func enqueueFillBuffer(q cl.CommandQueue, m cl.Mem, pattern []byte, offset, size int, e *cl.Event) error {
	t := follow(q, trace.Fill, size)
	return t.queued(e, cl.EnqueueFillBuffer(q, m, pointer(pattern), uint(len(pattern)), uint(offset), uint(size), nil, t.event(e)))
}

// mapBuffer blocks.
func mapBuffer(q cl.CommandQueue, m cl.Mem, flags cl.MapFlags, offset, size int) (unsafe.Pointer, error) {
	t := follow(q, trace.Map, size)
	p, err := cl.EnqueueMapBuffer(q, m, true, flags, uint(offset), uint(size), nil, t.event(nil))
	return p, t.queued(nil, err)
}

// unmapBuffer blocks.
func unmapBuffer(q cl.CommandQueue, m cl.Mem, p unsafe.Pointer, size int) error {
	var e cl.Event
	t := follow(q, trace.Unmap, size)
	if err := t.queued(&e, cl.EnqueueUnmapMemObject(q, m, p, nil, &e)); err != nil {
		return err
	}
	return finishEvent(e)
}
