package sched

import (
	"math/bits"
	"sync/atomic"
	"time"
)

// Waking a sleeping thread takes tens of microseconds, and each wakes the next.
// So a worker looks for another launch before it ends: for linger, or for up to
// patience while others finish the last one. A caller waits as long for its
// helpers before it sleeps.
const (
	linger   = 150 * time.Microsecond
	patience = time.Millisecond
)

// Bits of run.helpers, above the count.
const (
	open    = 1 << 30 // helpers may join
	drained = 1 << 29 // but would find no batch
)

var (
	offers  [8]atomic.Pointer[run] // launches that want help
	workers atomic.Int64           // goroutines in work
	sharing atomic.Int64           // launches that have asked for help and not ended
	seats   atomic.Uint64          // the numbers that workers have taken, less one, as bits
	busy    atomic.Int64           // those of them that are helping
)

// offer asks for up to n workers. It returns the slot in offers that it took, or
// -1 if all are taken.
func offer(r *run, n int64) int {
	for slot := range offers {
		if offers[slot].Load() != nil {
			continue
		}
		r.helpers.Or(open)
		if !offers[slot].CompareAndSwap(nil, r) {
			continue
		}
		for {
			have := workers.Load()
			if have >= min(n+busy.Load(), r.cores-1) {
				return slot
			}
			if workers.CompareAndSwap(have, have+1) {
				go work()
			}
		}
	}
	return -1
}

// takeSeat returns the lowest number, from 1, that no other worker has. Beyond
// 64 workers it is shared, which costs only locality.
func takeSeat() int {
	for {
		taken := seats.Load()
		if free := bits.TrailingZeros64(^taken); seats.CompareAndSwap(taken, taken|1<<free) {
			return free + 1
		}
	}
}

func work() {
	seat := takeSeat()
	for worked, needed := now(), now(); ; {
		if help(seat) {
			worked = now()
		}
		t := now()
		if t-worked < patience && sharing.Load() > 0 {
			needed = t
		} else if t-max(worked, needed) > linger {
			break
		}
	}
	seats.And(^(1 << (seat - 1)))
	workers.Add(-1)
	// A launch that was offered just now has counted on this worker.
	for slot := range offers {
		if r := offers[slot].Load(); r != nil && r.join() {
			again := r.wantsHelp() && workers.Load() < r.cores-1
			r.leave()
			if again {
				workers.Add(1)
				go work()
				return
			}
		}
	}
}

// help works on the launches on offer, and reports whether there was any work.
func help(seat int) (worked bool) {
	for slot := range offers {
		r := offers[slot].Load()
		if r == nil || r.exhausted() || !r.join() {
			continue
		}
		busy.Add(1)
		r.eachBatch(seat, func(lo, hi int64) {
			r.batch(lo, hi)
			worked = true
		})
		r.helpers.Or(drained)
		busy.Add(-1)
		r.leave()
	}
	return worked
}

func (r *run) exhausted() bool { return r.helpers.Load()&drained != 0 }

// join makes the launch wait for the caller to leave. Until it succeeds, r may
// be in use for another launch or for none, and only its helpers may be read.
func (r *run) join() bool {
	for {
		n := r.helpers.Load()
		if n&open == 0 {
			return false
		}
		if r.helpers.CompareAndSwap(n, n+1) {
			return true
		}
	}
}

func (r *run) leave() {
	if r.helpers.Add(-1)&^drained == 0 {
		r.done <- struct{}{}
	}
}

// close admits no more helpers and waits for those there are.
func (r *run) close() {
	if r.helpers.And(^open)&^(open|drained) != 0 {
		for deadline := now() + patience; len(r.done) == 0 && now() < deadline; {
			continue
		}
		<-r.done
	}
	r.helpers.Store(0)
}
