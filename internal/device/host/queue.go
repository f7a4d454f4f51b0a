package host

import (
	"context"
	"sync"
	"time"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/sys/clock"
	"github.com/cleat-go/cleat/internal/sys/hostmem"
	"github.com/cleat-go/cleat/internal/sys/trace"
)

// A queue runs its commands on a goroutine that exists only while it has some.
type queue struct {
	ctx   context.Context
	drain func() // q.run, made once so that starting it allocates nothing
	trace *trace.Device
	lane  trace.Lane

	mu         sync.Mutex
	head, tail *command
	spare      *command
	running    bool
	failure    error // the first since the last Wait
}

// A command is a launch, a copy, a fill, a wait for an event, or only a mark.
type command struct {
	next *command

	kernel   *kernel
	launch   driver.Launch
	values   []byte           // backs the launch's values, or is the pattern of a fill
	dst, src []byte           // src is repeated over dst
	kind     trace.Kind       // of that
	blocks   []*hostmem.Block // retained until it has run
	after    *event
	event    *event
}

func (d *device) NewQueue(ctx context.Context, _ bool) (driver.Queue, error) {
	q := &queue{ctx: ctx, trace: d.trace, lane: d.trace.NewQueue()}
	q.drain = q.run
	return q, nil
}

// push queues a command that fill has set up, and returns its event if one is
// wanted.
func (q *queue) push(wantEvent bool, fill func(*command)) *event {
	q.mu.Lock()
	defer q.mu.Unlock()
	c := q.spare
	if c == nil {
		c = new(command)
	}
	q.spare, c.next = c.next, nil
	fill(c)
	if wantEvent {
		c.event = &event{done: make(chan struct{}), times: driver.Times{Queued: now()}}
	}
	if q.head == nil {
		q.head = c
	} else {
		q.tail.next = c
	}
	q.tail = c
	if !q.running {
		q.running = true
		go q.drain()
	}
	return c.event
}

func (q *queue) run() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.head != nil {
		c, failure := q.head, q.failure
		q.head = c.next
		q.mu.Unlock()
		err := c.run(q, failure)
		for _, b := range c.blocks {
			b.Release()
		}
		q.mu.Lock()
		if failure == nil {
			q.failure = err
		}
		if c.event != nil {
			c.event.err = err
			close(c.event.done)
		}
		clear(c.launch.Args)
		clear(c.blocks)
		*c = command{next: q.spare, launch: driver.Launch{Args: c.launch.Args[:0]}, values: c.values[:0], blocks: c.blocks[:0]}
		q.spare = c
	}
	q.running = false
}

// retain keeps a region's memory, if it has any, until the command has run.
func (c *command) retain(r driver.Region) {
	if m, ok := r.Memory.(*memory); ok {
		m.block.Retain()
		c.blocks = append(c.blocks, m.block)
	}
}

// run runs the command, unless an earlier one has failed.
func (c *command) run(q *queue, failure error) error {
	ctx := q.ctx
	if c.event != nil {
		c.event.times.Start = now()
		defer func() { c.event.times.End = now() }()
	}
	if c.kernel != nil {
		defer c.kernel.program.use(-1)
	}
	switch {
	case failure != nil:
		return failure
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case c.kernel != nil:
		err := c.kernel.runPrepared(ctx, &c.launch, q.lane)
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return err
	case c.after != nil:
		return c.after.Wait(context.Background())
	case len(c.dst) > 0:
		defer q.trace.Time().Stop(q.lane, c.kind, "", len(c.dst))
		repeat(c.dst, c.src)
	}
	return nil
}

func (q *queue) Launch(k driver.Kernel, l *driver.Launch, wantEvent bool) (driver.Event, error) {
	e := q.push(wantEvent, func(c *command) {
		c.kernel = k.(*kernel)
		c.kernel.program.use(1)
		args := append(c.launch.Args, l.Args...)
		c.launch, c.launch.Args = *l, args
		for i := range args {
			a := &args[i]
			c.retain(a.Region)
			if a.Kind == driver.ArgValue {
				const align = 8
				start := len(c.values)
				c.values = append(append(c.values, a.Data...), make([]byte, -len(a.Data)&(align-1))...)
				a.Data = c.values[start : start+len(a.Data)]
			}
		}
		exposeMemory(args)
	})
	if e == nil {
		return nil, nil
	}
	return e, nil
}

func (q *queue) Copy(dst, src driver.Region) error {
	q.push(false, func(c *command) {
		c.kind, c.dst, c.src = trace.Copy, bytesOf(dst), bytesOf(src)
		c.retain(dst)
		c.retain(src)
	})
	return nil
}

func (q *queue) Fill(dst driver.Region, pattern []byte) error {
	q.push(false, func(c *command) {
		c.values = append(c.values, pattern...)
		c.kind, c.dst, c.src = trace.Fill, bytesOf(dst), c.values
		c.retain(dst)
	})
	return nil
}

func (q *queue) Mark() (driver.Event, error) { return q.push(true, func(*command) {}), nil }

func (q *queue) After(e driver.Event) error {
	q.push(false, func(c *command) { c.after = e.(*event) })
	return nil
}

func (q *queue) Wait(ctx context.Context) error {
	e := q.push(true, func(*command) {})
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-e.done:
	}
	if e.err != nil {
		q.mu.Lock()
		q.failure = nil
		q.mu.Unlock()
	}
	return e.err
}

func (q *queue) Close() {}

type event struct {
	done chan struct{}
	// These are set when done is closed.
	err   error
	times driver.Times
}

func now() time.Duration { return clock.Now() }

func (e *event) Wait(ctx context.Context) error {
	select {
	case <-e.done:
		return e.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (e *event) Times() (driver.Times, error) { return e.times, nil }

func (e *event) Close() {}
