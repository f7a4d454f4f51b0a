package cleat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cleat-go/cleat/cl"
)

// A Pool runs jobs on the first of several devices that can do them, and in
// the end on the built-in device.
type Pool struct {
	config  config
	members []*member // in order of preference
	closed  atomic.Bool

	mu sync.Mutex // guards the members' state
}

// OpenPool opens every device that [Select] or CLEAT_DEVICE matches, in that
// order, and then the built-in device. Without a selection it takes the devices
// that [Open] prefers to the built-in one. A term that matches nothing, or a
// device that does not open, is no error.
func OpenPool(options ...Option) (*Pool, error) {
	c := newConfig(options)
	builtin, err := builtinCandidate(c)
	if err != nil {
		return nil, err
	}
	p := newPool(c, builtin, driverCandidates)
	for _, m := range p.members {
		if m.index == builtin.index && m.lastErr != nil {
			_ = p.Close()
			return nil, m.lastErr
		}
	}
	return p, nil
}

func newPool(c config, builtin candidate, drivers func() []candidate) *Pool {
	p := &Pool{config: c}
	add := func(found candidate, tier int, reserve bool) {
		if !slices.ContainsFunc(p.members, func(m *member) bool { return m.index == found.index }) {
			p.members = append(p.members, &member{candidate: found, pool: p, tier: tier, reserve: reserve})
		}
	}
	for _, term := range selectionTerms(c.Selection) {
		found := []candidate{builtin}
		if term != "builtin" {
			found = matching(allCandidates(builtin, drivers), term)
		}
		if term == "" {
			found = slices.DeleteFunc(found, func(f candidate) bool { return f.rank() >= builtin.rank() })
		} else if found == nil {
			c.Log.Warn("no device matches", "selection", term)
		}
		var tier int
		for i, f := range found {
			if i == 0 || f.rank() != found[i-1].rank() {
				tier = len(p.members)
			}
			add(f, tier, false)
		}
	}
	add(builtin, len(p.members), true)
	for _, m := range p.members {
		m.connect()
	}
	return p
}

func sliceOperand(s AnyMem) (operand, error) {
	var a operand
	if s != nil {
		a = s.arg()
	}
	if a.kind != argSlice {
		return a, fmt.Errorf("%s is not a slice from In, Out or InOut", a.typeName())
	}
	return a, a.typ.err
}

// Do calls job with the most preferred device that is not set aside; among
// equals, that is the least busy. If job fails for the device's reasons, Do
// calls it again with the next device. Those reasons are [ErrOutOfMemory],
// [ErrDeviceLost], [errors.ErrUnsupported], a limit of the device, a driver's
// own error and a [*BuildError]. Any other error is returned at once, and so
// is the last device's.
//
// Declare the slices that job changes: before each call, one from [InOut] has
// its first values and one from [Out] is zeroed. A [Buffer] is refused.
//
// The device stays the pool's, and its Close does nothing. The job closes what
// it makes on it, and keeps nothing for later except through [OncePerDevice].
func (p *Pool) Do(ctx context.Context, job func(context.Context, *Device) error, changes ...AnyMem) error {
	if job == nil {
		return errors.New("pool: the job is nil")
	}
	var saved []savedSlice
	for _, s := range changes {
		a, err := sliceOperand(s)
		if err != nil {
			return wrap("pool", err)
		}
		if a.dir != dirIn {
			saved = append(saved, savedSlice{data: a.bytes(), zero: a.dir == dirOut})
		}
	}
	var tried []*member
	var last error
	for {
		if err := p.check(ctx); err != nil {
			return err
		}
		l := p.borrow(tried)
		if l == nil {
			return cmp.Or(last, wrap("pool", ErrClosed))
		}
		tried = append(tried, l.member)
		resetSlices(saved, len(tried) < len(p.members))
		if last = l.run(ctx, job); !deviceToBlame(last) {
			return last
		}
	}
}

func (p *Pool) check(ctx context.Context) error {
	if p == nil || p.members == nil || p.closed.Load() {
		return wrap("pool", ErrClosed)
	}
	return wrap("pool", ctx.Err())
}

// A savedSlice is one that a job changes.
type savedSlice struct {
	data, first []byte
	zero        bool
}

// resetSlices readies the slices for an attempt. They may overlap, so all are
// saved before any is zeroed.
func resetSlices(saved []savedSlice, mayRetry bool) {
	for i := range saved {
		if s := &saved[i]; s.first != nil {
			copy(s.data, s.first)
		} else if mayRetry && !s.zero {
			s.first = slices.Clone(s.data)
		}
	}
	for _, s := range saved {
		if s.zero {
			clear(s.data)
		}
	}
}

// A limitError is a request beyond one device's limits, which another may meet.
type limitError struct{ error }

func (e limitError) Unwrap() error { return e.error }

func overLimit(format string, args ...any) error { return limitError{fmt.Errorf(format, args...)} }

func has[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// unsuited reports a job that a healthy device cannot do.
func unsuited(err error) bool {
	return has[limitError](err) || has[*BuildError](err) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, cl.INVALID_BUILD_OPTIONS)
}

// deviceToBlame reports whether a job might succeed on another device. Launches
// are checked before a driver sees them, so what it refuses is its own affair;
// only the size of a type that cleat could not read is left for it to check.
func deviceToBlame(err error) bool {
	return unsuited(err) || errors.Is(err, ErrOutOfMemory) || errors.Is(err, ErrDeviceLost) ||
		has[cl.Error](err) && !errors.Is(err, cl.INVALID_ARG_SIZE)
}

// A PoolStatus says what has happened on one device of a pool. A tile counts as
// a job.
type PoolStatus struct {
	Device    DeviceInfo
	Running   int   // jobs that have the device now
	Done      int   // jobs that succeeded
	Failed    int   // jobs that failed for the device's reasons, and failures to open it
	LastError error // the latest such failure, or nil
	SetAside  bool  // it gets no jobs, but for a trial now and then
}

// Status describes the pool's devices, in order of preference.
func (p *Pool) Status() []PoolStatus {
	p.mu.Lock()
	defer p.mu.Unlock()
	status := make([]PoolStatus, len(p.members))
	for i, m := range p.members {
		status[i] = PoolStatus{newDeviceInfo(m.info, m.index), m.running, m.done, m.failed, m.lastErr, m.rest > 0}
	}
	return status
}

// Close turns new jobs away. Each device is closed when its jobs have returned.
func (p *Pool) Close() error {
	if p == nil {
		return nil
	}
	p.closed.Store(true)
	for _, m := range p.members {
		m.disconnect(nil)
	}
	return nil
}

// OncePerDevice returns a function that calls build once for each device, and
// then returns the same result: a kernel, say, or a table. After a failure
// other than a [*BuildError], build is called again.
func OncePerDevice[T any](build func(context.Context, *Device) (T, error)) func(context.Context, *Device) (T, error) {
	type result struct {
		turn  chan struct{} // a lock that a cancelled caller need not wait for
		known bool
		value T
		err   error
	}
	var results sync.Map // *Device to *result
	return func(ctx context.Context, dev *Device) (none T, _ error) {
		if err := dev.use(); err != nil {
			return none, err
		}
		defer dev.release()
		entry, ok := results.Load(dev)
		if !ok {
			if entry, ok = results.LoadOrStore(dev, &result{turn: make(chan struct{}, 1)}); !ok {
				forgetClosed(&results)
			}
		}
		r := entry.(*result)
		select {
		case r.turn <- struct{}{}:
			defer func() { <-r.turn }()
		case <-ctx.Done():
			return none, ctx.Err()
		}
		if !r.known {
			r.value, r.err = build(ctx, dev)
			r.known = r.err == nil || has[*BuildError](r.err)
		}
		return r.value, r.err
	}
}

func forgetClosed(devices *sync.Map) {
	for dev := range devices.Range {
		if dev.(*Device).life.Err() != nil {
			devices.Delete(dev)
		}
	}
}
