package cleat

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"
)

// A pass shares a stream's tiles, or the tasks of its check, among the devices.
type pass struct {
	stream *stream
	tasks  int
	slots  int // the most tasks that a device has at once
	do     func(ctx context.Context, s *slot, task int) error
	ended  func(task int) // unless nil, is called under the lock
	trials bool           // the tasks do not count in the pool's status
	stop   context.CancelCauseFunc

	mu       sync.Mutex
	changed  sync.Cond
	next     int   // the first task that has not been started
	again    []int // tasks that a device failed
	running  int
	done     int
	crews    []*crew
	lastErr  error // a device's
	fatal    error // the job's own
	panicked any
}

// run does the tasks on the selected devices, and those that they leave on the
// reserve.
func (s *pass) run(ctx context.Context) error {
	ctx, s.stop = context.WithCancelCause(ctx)
	defer s.stop(nil)
	s.changed.L = &s.mu
	defer context.AfterFunc(ctx, func() { s.update(func() {}) })()
	for _, reserve := range []bool{false, true} {
		s.runOn(ctx, s.stream.pool.borrowAll(reserve))
		if s.panicked != nil {
			panic(s.panicked)
		}
		if s.done == s.tasks {
			return nil
		}
		if ctx.Err() != nil {
			break
		}
	}
	return cmp.Or(s.fatal, wrap("stream", ctx.Err()), s.lastErr, wrap("pool", ErrClosed))
}

// A crew is one device's part in a pass.
type crew struct {
	*lease

	// The pass's lock guards the rest.
	slots, running int
	failed         bool
	finished       int       // tasks
	since          time.Time // when the first was, so that a build is not counted
	perTask        time.Duration
}

// slots returns how many tiles keep the device busy: one to copy and one to
// compute, or else enough that neither direction of the bus runs dry while a
// tile passes from one stage to the next.
func (m *member) slots() int {
	if m.info.SharedMemory {
		return 2
	}
	return 8
}

// borrowAll returns the devices that are ready, of those selected or else of
// the reserve.
func (p *Pool) borrowAll(reserve bool) (leases []*lease) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.members {
		if m.reserve == reserve && m.ready() {
			leases = append(leases, m.lend())
		}
	}
	return leases
}

// runOn returns when the tasks are done, or the devices have all failed.
func (s *pass) runOn(ctx context.Context, leases []*lease) {
	s.crews = nil
	for _, l := range leases {
		defer l.res.release()
		s.crews = append(s.crews, &crew{lease: l, slots: min(l.slots(), s.slots)})
	}
	var wg sync.WaitGroup
	s.update(func() {
		for _, c := range s.crews {
			for range c.slots {
				wg.Go(func() { s.work(ctx, c) })
			}
		}
	})
	wg.Wait()
}

func (s *pass) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.changed.Broadcast()
	change()
}

// work runs tasks in one slot of a device.
func (s *pass) work(ctx context.Context, c *crew) {
	returned := false
	defer func() {
		// A panic belongs on the caller's goroutine, where it can be recovered.
		if r := recover(); !returned {
			s.update(func() { s.panicked, s.fatal = r, errPanicked })
			s.stop(nil)
		}
	}()
	slot := &slot{stream: s.stream, crew: c}
	defer slot.close()
	for {
		i, ok := s.take(ctx, c)
		if !ok {
			slot.recycle(ctx)
			break
		}
		err := s.attempt(ctx, slot, i)
		if err != nil {
			slot.close() // before another slot needs the memory
		}
		if s.update(func() { s.finish(ctx, c, i, err) }); err != nil {
			break
		}
	}
	returned = true
}

// attempt does one task, and notes in the device's record how it went.
func (s *pass) attempt(ctx context.Context, slot *slot, task int) (err error) {
	c := slot.crew
	c.pool.mu.Lock()
	c.member.running++
	c.pool.mu.Unlock()
	err = errPanicked
	defer func() { c.record(err, !s.trials) }()
	return s.do(ctx, slot, task)
}

// take waits for a task that the device should run.
func (s *pass) take(ctx context.Context, c *crew) (task int, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ctx.Err() == nil && !c.failed {
		left := s.tasks - s.next + len(s.again)
		if left == 0 && s.running == 0 {
			break
		}
		if left == 0 || !s.worthGiving(c, left) {
			s.changed.Wait()
			continue
		}
		s.running, c.running = s.running+1, c.running+1
		if n := len(s.again); n > 0 {
			task, s.again = s.again[n-1], s.again[:n-1]
		} else {
			task, s.next = s.next, s.next+1
		}
		return task, true
	}
	return 0, false
}

// worthGiving reports whether a device would finish one more task before the
// others could finish all that are left. Until its speed is known, a device
// that has company gets one task at a time.
func (s *pass) worthGiving(c *crew, left int) bool {
	var rate float64 // of the others, in tasks a second
	fastest, alone := true, true
	for _, o := range s.crews {
		if o == c || o.failed {
			continue
		}
		if alone = false; o.perTask > 0 {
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
func (s *pass) finish(ctx context.Context, c *crew, task int, err error) {
	s.running, c.running = s.running-1, c.running-1
	switch {
	case err == nil:
		if c.finished++; c.finished == 1 {
			c.since = time.Now()
		} else {
			c.perTask = max(time.Since(c.since)/time.Duration(c.finished-1), 1)
		}
		s.done++
		if s.ended != nil {
			s.ended(task)
		}
	case deviceToBlame(err):
		// A device that is nearly full may still have room for fewer slots.
		s.again, s.lastErr, c.slots = append(s.again, task), err, c.slots-1
		c.failed = c.failed || c.slots == 0 || !errors.Is(err, ErrOutOfMemory)
	case ctx.Err() == nil:
		s.fatal = err
		s.stop(nil)
	}
}
