// Package pool runs jobs on the first of several devices that can do them.
//
// member.go keeps track of each device's health. ledger.go sees that a job
// which runs again does not start from what its failed attempt left behind.
// Package tiles builds streams on top of this one.
package pool

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cleat-go/cleat/cl"
	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/sys/errs"
)

// A Device is an open device, which the caller's jobs know how to use.
type Device interface {
	// NewMemory makes a [driver.Unshared] buffer.
	NewMemory(size int) (Memory, error)
	Close()
}

// A Memory is an allocation on a Device.
type Memory interface {
	// Hold calls do once the work that is queued on the memory has ended. If the
	// memory is closed, the error is [driver.ErrClosed].
	Hold(ctx context.Context, do func(driver.Memory) error) error
	Close()
}

// A Use is memory that a job touches: a slice, or a region of a Memory.
type Use struct {
	Host          []byte
	Memory        Memory
	Offset, Size  int
	Reads, Writes bool
}

// A Pool is a list of devices. The zero Pool is closed.
type Pool struct {
	Members []*Member // in order of preference

	log  driver.Log
	open atomic.Bool
	mu   sync.Mutex // guards the members' state
}

// Start opens the members' devices. One that fails is set aside, but the pool
// cannot do without its last resort.
func (p *Pool) Start(log driver.Log) error {
	p.log = log
	p.open.Store(true)
	for _, m := range p.Members {
		m.pool = p
		m.connect()
		if m.LastResort && m.current == nil {
			p.Close()
			return m.status.LastError
		}
	}
	return nil
}

// Close turns new jobs away. Each device is closed when its jobs have returned.
func (p *Pool) Close() {
	p.open.Store(false)
	for _, m := range p.Members {
		m.disconnect(nil)
	}
}

// ErrClosed is the error for a job that finds no device to try.
var ErrClosed = errs.Errorf("pool: %w", driver.ErrClosed)

// Err says why a job cannot start, if it cannot.
func (p *Pool) Err(ctx context.Context) error {
	if !p.open.Load() {
		return ErrClosed
	}
	if err := ctx.Err(); err != nil {
		return errs.Errorf("pool: %w", err)
	}
	return nil
}

var errUndeclared = errors.New("the job cannot run again on the next device, since it may have changed a slice " +
	"that it does not declare; give that slice to Pool.Do as InOut or Out")

// Do calls job on one device after another, for as long as it fails for the
// device's reasons. The declared slices are those that the job writes. Before
// each call they have their first values, or zeros if the job does not read them.
func (p *Pool) Do(ctx context.Context, declared []Use, job func(context.Context, Device) error) error {
	ledger := &Ledger{Refusal: errUndeclared, declared: declared}
	first := make([][]byte, len(declared))
	var tried []*Member
	var last error
	for {
		if err := p.Err(ctx); err != nil {
			return err
		}
		l := p.borrow(tried)
		if l == nil {
			return errs.First(last, ErrClosed)
		}
		tried = append(tried, l.Member)
		ledger.last = len(tried) == len(p.Members)
		reset(declared, first, !ledger.last)
		last = l.Run(true, func() error {
			defer l.Release()
			return ledger.Attempt(ctx, l.Device, func(ctx context.Context) error { return job(ctx, l.Device) })
		})
		if !DeviceToBlame(last) {
			return last
		}
	}
}

// reset readies the declared slices for an attempt, and keeps their first values
// if another may follow. They may overlap, so all are saved before any is zeroed.
func reset(declared []Use, first [][]byte, mayRetry bool) {
	for i, u := range declared {
		if first[i] != nil {
			copy(u.Host, first[i])
		} else if mayRetry && u.Reads {
			first[i] = slices.Clone(u.Host)
		}
	}
	for _, u := range declared {
		if !u.Reads {
			clear(u.Host)
		}
	}
}

// A LimitError is a request beyond one device's limits, which another may meet.
type LimitError struct{ Err error }

func (e LimitError) Error() string { return e.Err.Error() }
func (e LimitError) Unwrap() error { return e.Err }

// unsuited reports a job that a healthy device cannot do.
func unsuited(err error) bool {
	_, overLimit := errors.AsType[LimitError](err)
	_, unbuilt := errors.AsType[*lang.BuildError](err)
	return overLimit || unbuilt || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, cl.INVALID_BUILD_OPTIONS)
}

// DeviceToBlame reports whether a job might succeed on another device.
func DeviceToBlame(err error) bool {
	// Launches are checked before a driver sees them, so what it refuses is its own
	// affair. Only the size of a type that cleat could not read is left to it.
	code, fromDriver := errors.AsType[cl.Error](err)
	driversFault := fromDriver && code != cl.INVALID_ARG_SIZE
	return driversFault || unsuited(err) || errors.Is(err, driver.ErrOutOfMemory) || errors.Is(err, driver.ErrDeviceLost)
}
