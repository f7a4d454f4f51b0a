package tiles

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"
	"sync"
	"time"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/pool"
)

// A task is work for a slot on any device.
type task func(context.Context, *slot) error

// A final is a device's error after which its task must not run again.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// A pass shares a stream's tiles, or the tasks of its check, among the devices.
type pass struct {
	stream *stream
	tasks  int
	slots  int            // the most tasks that a device has at once
	ended  func(tile int) // is called under the lock; nil if the tasks are not tiles
	do     func(ctx context.Context, s *slot, task int) error
	stop   context.CancelFunc

	trialPixels int // the size of slots that lie beside the tiles', or 0

	mu       sync.Mutex
	changed  sync.Cond
	waiting  []int // tasks
	undone   int   // those, and the ones that are running
	crews    []*crew
	err      error // the job's own, or else a device's
	panicked any
	stack    []byte // where
}

// A crew is one device's part in a pass.
type crew struct {
	*pool.Lease

	// The pass's lock guards the rest.
	slots, running int
	failed         bool
	finished       int       // tasks
	since          time.Time // when the first was, so that a build is not counted
	perTask        time.Duration
}

// slotsOn returns how many tiles keep a device busy: one to copy and one to
// compute, or else enough that neither direction of the bus runs dry while a
// tile passes from one stage to the next.
func slotsOn(m *pool.Member) int {
	if m.Info.SharedMemory {
		return 2
	}
	return 8
}

// taskPass returns a pass of the check's tasks.
func (s *stream) taskPass(slots int, tasks []task) *pass {
	do := func(ctx context.Context, s *slot, i int) error { return tasks[i](ctx, s) }
	return &pass{stream: s, slots: slots, tasks: len(tasks), do: do}
}

// run does the tasks.
func (p *pass) run(ctx context.Context) error {
	p.share(ctx)
	p.passOnPanic()
	return p.failure(ctx)
}

// share gives the tasks to the selected devices, and those that they leave to the
// reserve.
func (p *pass) share(ctx context.Context) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	p.stop, p.undone, p.changed.L = stop, p.tasks, &p.mu
	for i := range p.tasks {
		p.waiting = append(p.waiting, i)
	}
	defer context.AfterFunc(ctx, func() { p.update(func() {}) })() // wakes those that wait
	for _, reserve := range []bool{false, true} {
		if p.undone > 0 && ctx.Err() == nil {
			p.runOn(ctx, p.stream.pool.BorrowAll(reserve))
		}
	}
}

// passOnPanic panics if a task did.
func (p *pass) passOnPanic() {
	if p.panicked != nil {
		// A caller that recovers gets the job's own value. A crash prints both.
		defer panic(p.panicked)
		panic("in a stream's job, on " + string(p.stack))
	}
}

// failure returns why tasks were left undone, or nil if none were.
func (p *pass) failure(ctx context.Context) error {
	if p.undone == 0 {
		return nil
	}
	return cmp.Or(wrap(ctx.Err()), p.err, pool.ErrClosed)
}

// runOn returns when the tasks are done, or the devices have all failed.
func (p *pass) runOn(ctx context.Context, leases []*pool.Lease) {
	var wg sync.WaitGroup
	p.mu.Lock() // no slot starts until all the crews are known
	p.crews = nil
	for _, l := range leases {
		defer l.Release()
		c := &crew{Lease: l, slots: min(slotsOn(l.Member), p.slots)}
		p.crews = append(p.crews, c)
		for range c.slots {
			wg.Go(func() { p.work(ctx, c) })
		}
	}
	p.mu.Unlock()
	wg.Wait()
}

func (p *pass) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.changed.Broadcast()
	change()
}

// work runs tasks in one slot of a device.
func (p *pass) work(ctx context.Context, c *crew) {
	returned := false
	defer func() {
		// A panic belongs on the caller's goroutine, where it can be recovered.
		if r := recover(); !returned {
			stack := debug.Stack()
			p.update(func() { p.panicked, p.stack, p.err = r, stack, pool.ErrPanicked })
			p.stop()
		}
	}()
	s := &slot{stream: p.stream, crew: c, trialPixels: p.trialPixels, packed: make([][]byte, len(p.stream.planes))}
	defer s.close()
	for {
		task, ok := p.take(ctx, c)
		if !ok {
			s.recycle(ctx)
			break
		}
		err := c.Run(p.ended != nil, func() error { return p.do(ctx, s, task) })
		if err != nil {
			s.close() // before another slot needs the memory
		}
		p.update(func() { p.finish(ctx, c, task, err) })
		if err != nil {
			break
		}
	}
	returned = true
}

// take waits for a task that the device should run.
func (p *pass) take(ctx context.Context, c *crew) (task int, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.undone > 0 && ctx.Err() == nil && !c.failed {
		if len(p.waiting) > 0 && p.worthGiving(c) {
			task, p.waiting = p.waiting[0], p.waiting[1:]
			c.running++
			return task, true
		}
		p.changed.Wait()
	}
	return 0, false
}

// worthGiving reports whether a device would finish one more task before the
// others could finish all that are left. Until its speed is known, a device
// that has company gets one task at a time.
func (p *pass) worthGiving(c *crew) bool {
	var rate float64 // of the others, in tasks a second
	left, fastest, alone := len(p.waiting), true, true
	for _, o := range p.crews {
		if o == c || o.failed {
			continue
		}
		alone = false
		if o.perTask > 0 {
			rate, left = rate+1/o.perTask.Seconds(), left+o.running
			fastest = fastest && c.perTask <= o.perTask
		}
	}
	if c.perTask == 0 {
		return alone || c.running == 0
	}
	return fastest || float64(c.running+1)*c.perTask.Seconds() <= float64(left)/rate
}

// finish accounts for an attempt at a task.
func (p *pass) finish(ctx context.Context, c *crew, task int, err error) {
	c.running--
	_, isFinal := errors.AsType[final](err)
	switch {
	case err == nil:
		p.undone--
		c.finished++
		if c.finished == 1 {
			c.since = time.Now()
		} else {
			c.perTask = max(time.Since(c.since)/time.Duration(c.finished-1), 1)
		}
		if p.ended != nil {
			p.ended(task)
		}
	case ctx.Err() != nil: // the pass is ending, and this is not why
	case pool.DeviceToBlame(err) && !isFinal:
		// A device that is nearly full may still have room for fewer slots.
		p.waiting, p.err = append(p.waiting, task), err
		c.slots--
		c.failed = c.failed || c.slots == 0 || !errors.Is(err, driver.ErrOutOfMemory)
	default:
		p.err = err
		p.stop()
	}
}
