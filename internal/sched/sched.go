// Package sched runs the units of a launch on all cores.
//
// The calling goroutine always takes part, so a launch never waits for a worker
// to start. Units are handed out in order and in shrinking batches: neighbours
// stay together, and uneven units even out at the end. A launch that is too
// short to repay a worker's waking runs on the caller alone.
package sched

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cleat-go/cleat/internal/launch"
)

const (
	shortLaunch = 20 * time.Microsecond // less work than this is not shared
	shortBatch  = 2 * time.Microsecond  // the least work worth a trip to the counter
	// A batch is what is left, divided by this and by the number of cores.
	batchesPerCore = 4
)

var epoch = time.Now()

func now() time.Duration { return time.Since(epoch) }

// Pace remembers how long a kernel's work-items took in its last launch. The
// zero value knows nothing.
type Pace struct{ picoseconds atomic.Int64 }

func (p *Pace) predict(items int64) float64 {
	return float64(p.picoseconds.Load()) * float64(items) / 1000
}

func (p *Pace) record(items int64, nanoseconds float64) {
	p.picoseconds.Store(int64(1000*nanoseconds/float64(items)) + 1)
}

// Run runs all of job, which has the given number of work-items, and does not
// release it. If ctx ends first, it stops the job and returns ctx.Err().
//
// Of several faults it returns that of the first unit, provided that the units
// before the one that faults soonest end within a grace period.
func Run(ctx context.Context, job launch.Job, items int64, pace *Pace) error {
	r := runs.Get().(*run)
	r.ctx, r.job, r.units = ctx, job, job.Units()
	if ctx.Done() != nil {
		watch(r)
	}
	if r.units == 1 {
		r.batch(0, 1)
	} else if r.units > 1 {
		r.lead(items, pace)
	}
	if r.watched {
		unwatch(r)
	}
	err := r.err
	if err == nil && r.ended.Load() {
		err = ctx.Err()
	}
	r.ctx, r.job, r.err, r.ticks = nil, nil, nil, 0
	r.ended.Store(false)
	runs.Put(r)
	return err
}

// run is a launch in progress.
type run struct {
	ctx   context.Context
	job   launch.Job
	units int64
	cores int64
	grain int64       // the smallest batch
	ended atomic.Bool // by a fault or by ctx: no more batches start

	// These are guarded by the watcher's lock.
	watched bool
	ticks   int // since the first fault
	err     error
	errUnit int64

	_       [64]byte // keeps the counter's traffic off the fields above
	next    atomic.Int64
	helpers atomic.Int32  // with the bit open while more may join
	done    chan struct{} // the last helper to leave a closed run sends
}

var runs = sync.Pool{New: func() any { return &run{done: make(chan struct{}, 1)} }}

// lead is the caller's part of a launch of several units.
func (r *run) lead(items int64, pace *Pace) {
	start, work := now(), pace.predict(items)
	var own int64
	if work > 0 && work < float64(shortLaunch) {
		// The arguments may have changed, so look at the clock now and then.
		for size := int64(1); own < r.units && !r.ended.Load(); size *= 8 {
			size = min(size, r.units-own)
			r.batch(own, own+size)
			own += size
			elapsed := now() - start
			work = float64(elapsed) * float64(r.units) / float64(own)
			if elapsed > shortLaunch {
				break
			}
		}
	}
	if own < r.units {
		r.cores, r.grain = int64(runtime.GOMAXPROCS(0)), 1
		if work > 0 {
			r.grain += int64(min(float64(shortBatch)/work, 1) * float64(r.units-1))
		}
		r.next.Store(own)
		own += r.share()
		work = float64(now()-start) * float64(r.units) / float64(max(own, 1))
		r.close()
	}
	pace.record(items, work)
}

// share runs batches beside the workers, and returns the units that it ran.
func (r *run) share() (own int64) {
	slot := -1
	for {
		lo, hi := r.take()
		if lo == hi {
			break
		}
		if slot < 0 && r.cores > 1 && hi < r.units {
			slot = offer(r, min(r.cores-1, r.units-hi))
		}
		r.batch(lo, hi)
		own += hi - lo
	}
	if slot >= 0 {
		offers[slot].Store(nil)
	}
	return own
}

// take claims the next batch, which is empty if there is none.
func (r *run) take() (lo, hi int64) {
	for !r.ended.Load() {
		lo = r.next.Load()
		left := r.units - lo
		hi = lo + min(left, max(left/(batchesPerCore*r.cores), r.grain))
		if left == 0 || r.next.CompareAndSwap(lo, hi) {
			return lo, hi
		}
	}
	return 0, 0
}

func (r *run) batch(lo, hi int64) {
	// On a worker's goroutine, an engine's bug would end the user's process.
	defer func() {
		if p := recover(); p != nil {
			fail(r, lo, fmt.Errorf("internal error: %v\n%s", p, debug.Stack()))
		}
	}()
	if err := r.job.Run(lo, hi); err != nil {
		fail(r, lo, err)
	}
}
