package sched

import (
	"sync/atomic"
	"time"
)

// Waking a sleeping thread takes tens of microseconds, so a worker looks for
// the next launch for this long before it ends, and a caller for its helpers
// before it sleeps.
const linger = 100 * time.Microsecond

// Bits of run.helpers, above the count.
const (
	open    = 1 << 30 // helpers may join
	drained = 1 << 29 // but would find no batch
)

var (
	offers  [8]atomic.Pointer[run] // launches that want help
	workers atomic.Int64           // goroutines in work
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

func work() {
	for deadline := now() + linger; now() < deadline; {
		if help() {
			deadline = now() + linger
		}
	}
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
func help() (worked bool) {
	for slot := range offers {
		r := offers[slot].Load()
		if r == nil || r.exhausted() || !r.join() {
			continue
		}
		busy.Add(1)
		for lo, hi := r.take(); lo < hi; lo, hi = r.take() {
			r.batch(lo, hi)
			worked = true
		}
		r.helpers.Or(drained)
		busy.Add(-1)
		r.leave()
	}
	return worked
}

func (r *run) exhausted() bool { return r.helpers.Load()&drained != 0 }
func (r *run) wantsHelp() bool { return r.next.Load() < r.units && !r.ended.Load() }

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
		for deadline := now() + linger; len(r.done) == 0 && now() < deadline; {
			continue
		}
		<-r.done
	}
	r.helpers.Store(0)
}
