package cleat

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/cleat-go/cleat/internal/pool"
	"github.com/cleat-go/cleat/internal/pool/tiles"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// A Pool runs jobs on the first of several devices that can do them, and in
// the end on the built-in device.
type Pool struct{ devices pool.Pool }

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
	return newPool(c, builtin, driverCandidates(c))
}

func newPool(c config, builtin candidate, drivers func() []candidate) (*Pool, error) {
	var members []*pool.Member
	add := func(found candidate, tier int, reserve bool) {
		if !lists.Any(members, func(m *pool.Member) bool { return m.Index == found.index }) {
			members = append(members, &pool.Member{
				Info: found.info, Index: found.index, Tier: tier, Reserve: reserve, LastResort: found.index == builtin.index,
				Open: func() (pool.Device, error) { return openPooled(found, c) },
			})
		}
	}
	for _, term := range selectionTerms(c.Selection) {
		found := named(term, builtin, drivers)
		if term == "" {
			found = slices.DeleteFunc(found, func(f candidate) bool { return f.rank() >= builtin.rank() })
		} else if found == nil {
			c.Log.Warn("no device matches", "selection", term)
		}
		// A tier is the devices of one rank that one term matches.
		var tier int
		for i, f := range found {
			if i == 0 || f.rank() != found[i-1].rank() {
				tier = len(members)
			}
			add(f, tier, false)
		}
	}
	add(builtin, len(members), true)
	p := &Pool{pool.Pool{Members: members}}
	if err := p.devices.Start(c.Log); err != nil {
		return nil, err
	}
	return p, nil
}

// Do calls job with the most preferred device that is not set aside; among
// equals, that is the least busy. If job fails for the device's reasons, Do
// calls it again with the next device. Those reasons are [ErrOutOfMemory],
// [ErrDeviceLost], [errors.ErrUnsupported], a limit of the device, a driver's
// own error and a [*BuildError]. Any other error is returned at once, and so
// is the last device's.
//
// Declare the slices that job changes: before each call, one from [InOut] has
// its first values and one from [Out] is zeroed. A [Buffer] is refused. If a
// device has changed any other slice, a later call that reads it gets an error.
//
// The device stays the pool's, and its Close does nothing. The job closes what
// it makes on it, and keeps nothing for later except through [OncePerDevice].
func (p *Pool) Do(ctx context.Context, job func(context.Context, *Device) error, changes ...AnyMem) error {
	if p == nil {
		return pool.ErrClosed
	}
	if job == nil {
		return errors.New("pool: the job is nil")
	}
	var declared []pool.Use
	for _, s := range changes {
		u, err := sliceUse(s)
		if err != nil {
			return wrap("pool", err)
		}
		if u.Writes {
			declared = append(declared, u)
		}
	}
	return p.devices.Do(ctx, declared, func(ctx context.Context, dev pool.Device) error {
		return job(ctx, dev.(pooledDevice).Device)
	})
}

// sliceUse describes a slice from In, Out or InOut.
func sliceUse(s AnyMem) (pool.Use, error) {
	var a operand
	if s != nil {
		a = s.arg()
	}
	if a.kind != argSlice {
		return pool.Use{}, errs.Errorf("%s is not a slice from In, Out or InOut", a.typeName())
	}
	return pool.Use{Host: a.bytes(), Reads: a.dir != dirOut, Writes: a.dir != dirIn}, a.typ.err
}

// overLimit returns the error for a request that another device may be able to meet.
func overLimit(format string, args ...any) error {
	return pool.LimitError{Err: errs.Errorf(format, args...)}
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
	status := make([]PoolStatus, len(p.devices.Members))
	for i, m := range p.devices.Members {
		s, setAside := m.Status()
		status[i] = PoolStatus{newDeviceInfo(m.Info, m.Index), s.Running, s.Done, s.Failed, s.LastError, setAside}
	}
	return status
}

// Close turns new jobs away. Each device is closed when its jobs have returned.
func (p *Pool) Close() error {
	if p != nil {
		p.devices.Close()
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
			r.value, r.err = build(tiles.Unguarded(ctx), dev) // it outlasts a stream's trial
			_, unbuilt := errors.AsType[*BuildError](r.err)
			r.known = r.err == nil || unbuilt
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
