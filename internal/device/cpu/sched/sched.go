// Package sched runs the units of a launch on all cores.
//
// The calling goroutine always takes part, so a launch never waits for a worker
// to start. Units are handed out in order and in shrinking batches: neighbours
// stay together, and uneven units even out at the end. A brief launch is first
// cut into a stretch for each core, so that a core meets the same data in
// every launch and helps others only when it is done. A launch that is too
// short to repay a worker's waking runs on the caller alone. Long launches
// take turns, as line.go describes.
package sched

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cleat-go/cleat/internal/ir/launch"
	"github.com/cleat-go/cleat/internal/sys/clock"
)

const (
	shortLaunch = 20 * time.Microsecond // less work than this is not shared
	shortBatch  = 2 * time.Microsecond  // the least work worth a trip to the counter
	briefLaunch = 10 * time.Millisecond // on each core; well within the grace after a fault
	// A batch is what is left, divided by this and by the cores that share it.
	batchesPerCore = 4
)

func now() time.Duration { return clock.Now() }

// Pace remembers how long a kernel's work-items took in its last launches. The
// zero value knows nothing.
type Pace struct {
	// MayBlock is for a kernel that is the host's own code, which may wait for
	// anything, even another launch. It neither takes turns nor holds others up.
	MayBlock bool

	picoseconds, before atomic.Int64 // in the last launch, and in the one before it
	scouting            atomic.Bool  // a launch has gone ahead of the line, to measure it
}

func (p *Pace) predict(items int64) float64 {
	return float64(p.picoseconds.Load()) * float64(items) / 1000
}

func (p *Pace) record(items int64, nanoseconds float64) {
	p.before.Store(p.picoseconds.Swap(int64(1000*nanoseconds/float64(items)) + 1))
}

// atLeast is predict by the quicker of the last two launches, since one may have
// lost its core for a while. It is 0 until there have been two.
func (p *Pace) atLeast(items int64) float64 {
	return float64(min(p.picoseconds.Load(), p.before.Load())) * float64(items) / 1000
}

// Run runs all of job, which has the given number of work-items, and does not
// release it. If ctx ends first, it stops the job and returns ctx.Err(). If life,
// which may be nil, ends first, it stops the job and returns life's cause.
//
// Of several faults it returns that of the first unit, provided that the units
// before the one that faults soonest end within a grace period.
func Run(ctx, life context.Context, job launch.Job, items int64, pace *Pace) error {
	r := begin(ctx, life, job)
	if r.units == 1 {
		r.alone(items, pace)
	} else if r.units > 1 {
		r.lead(items, pace)
	}
	return r.end()
}

func begin(ctx, life context.Context, job launch.Job) *run {
	r := runs.Get().(*run)
	r.ctx, r.life, r.job, r.units = ctx, life, job, job.Units()
	r.limit.Store(r.units)
	if ctx.Done() != nil || life != nil {
		watch(r)
	}
	return r
}

// end returns the outcome of r, which is not to be used again.
func (r *run) end() error {
	if r.watched {
		unwatch(r)
	}
	err := r.err
	if err == nil && r.limit.Load() < r.units {
		err = r.interrupted()
	}
	r.ctx, r.life, r.job, r.err, r.ticks = nil, nil, nil, nil, 0
	runs.Put(r)
	return err
}

// run is a launch in progress.
type run struct {
	ctx, life context.Context
	job       launch.Job
	units     int64
	cores     int64
	grain     int64 // the smallest batch
	parts     int64 // into which what is left of a stretch is cut
	stretches []stretch
	limit     atomic.Int64 // no batch starts at or after it: a fault's unit, or 0 once ctx has ended
	seen      atomic.Int64 // when the watcher first came by, or 0

	// These are guarded by the watcher's lock.
	watched bool
	ticks   int // since the first fault
	err     error
	errUnit int64
	turn    turn

	_       [64]byte      // keeps the traffic below off the fields above
	helpers atomic.Int32  // with the bit open while more may join
	done    chan struct{} // the last helper to leave a closed run sends, and so does the line
}

// interrupted returns why the launch must stop, or nil.
func (r *run) interrupted() error {
	if err := r.ctx.Err(); err != nil || r.life == nil || r.life.Err() == nil {
		return err
	}
	return context.Cause(r.life)
}

// stretch is consecutive units, on a cache line of its own.
type stretch struct {
	next atomic.Int64
	end  int64
	_    [48]byte
}

var runs = sync.Pool{New: func() any { return &run{done: make(chan struct{}, 1)} }}

// alone runs a launch of one unit. Most are so short that they would feel a reading of
// the clock, so one is timed only if it is known to be long, or the watcher meets it.
func (r *run) alone(items int64, pace *Pace) {
	if pace.MayBlock || pace.predict(items) < float64(quickLaunch) {
		r.batch(0, 1)
		if seen := r.seen.Load(); seen != 0 {
			r.record(pace, items, float64(now())-float64(seen))
		}
		return
	}
	if work := pace.atLeast(items); work >= float64(quickLaunch) {
		r.awaitTurn(work)
	}
	if start := now(); r.limit.Load() > 0 {
		r.batch(0, 1)
		r.record(pace, items, float64(now()-start))
	}
}

// record notes the launch's work, unless it was cut short.
func (r *run) record(pace *Pace, items int64, work float64) {
	if r.limit.Load() == r.units {
		pace.record(items, work)
	}
}

// takeTurn waits in the line, unless the launch is quick. Of a kernel that is yet to be
// measured, one launch at a time is taken to be, so that a new small kernel need not wait.
func (r *run) takeTurn(items int64, pace *Pace) (scouting bool) {
	switch work := pace.atLeast(items); {
	case pace.MayBlock || work > 0 && work < float64(quickLaunch):
	case work == 0 && pace.scouting.CompareAndSwap(false, true):
		return true
	default:
		r.awaitTurn(work)
	}
	return false
}

// lead is the caller's part of a launch of several units.
func (r *run) lead(items int64, pace *Pace) {
	start, work := now(), pace.predict(items)
	var own int64
	if work > 0 && work < float64(shortLaunch) {
		// The arguments may have changed, so look at the clock now and then.
		for size := int64(1); own < r.limit.Load(); size *= 8 {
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
	if own < r.limit.Load() {
		arrived := now()
		// One that has begun goes on, so that none is cancelled in the line with half its work done.
		if own == 0 && r.takeTurn(items, pace) {
			defer pace.scouting.Store(false)
		}
		start += now() - arrived
		r.cores, r.grain = int64(runtime.GOMAXPROCS(0)), 1
		if work > 0 {
			r.grain += int64(min(float64(shortBatch)/work, 1) * float64(r.units-1))
		}
		r.divide(own, work > 0 && work < float64(briefLaunch)*float64(r.cores))
		sharing.Add(1)
		own += r.share()
		work = float64(now()-start) * float64(r.units) / float64(max(own, 1))
		r.close()
		sharing.Add(-1)
	}
	r.record(pace, items, work)
}

// divide makes the stretches of the units from first on.
func (r *run) divide(first int64, eachCore bool) {
	n, left := int64(1), r.units-first
	if eachCore {
		n = min(r.cores, left)
	}
	r.parts, r.stretches = batchesPerCore*r.cores/n, slices.Grow(r.stretches[:0], int(n))[:n]
	for i := range n {
		s := &r.stretches[i]
		s.next.Store(first)
		first += (left + i) / n
		s.end = first
	}
}

// share runs batches beside the workers, and returns the units that it ran.
func (r *run) share() (own int64) {
	slot, offered := -1, r.cores == 1
	r.eachBatch(0, func(lo, hi int64) {
		if !offered && r.wantsHelp() {
			slot = offer(r, min(r.cores-1, r.units-hi))
			offered = slot >= 0
		}
		r.batch(lo, hi)
		own += hi - lo
	})
	if slot >= 0 {
		offers[slot].Store(nil)
	}
	return own
}

// eachBatch claims batches until there are none, from the seat's own stretch first.
func (r *run) eachBatch(seat int, do func(lo, hi int64)) {
	for i := range r.stretches {
		s := &r.stretches[(seat+i)%len(r.stretches)]
		for lo := s.next.Load(); lo < min(s.end, r.limit.Load()); lo = s.next.Load() {
			if hi := min(s.end, lo+max((s.end-lo)/r.parts, r.grain)); s.next.CompareAndSwap(lo, hi) {
				do(lo, hi)
			}
		}
	}
}

func (r *run) wantsHelp() bool {
	for i := range r.stretches {
		if s := &r.stretches[i]; s.next.Load() < min(s.end, r.limit.Load()) {
			return true
		}
	}
	return false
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
