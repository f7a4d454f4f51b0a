package sched

import (
	"sync"
	"time"
)

const (
	tick = 4 * time.Millisecond
	// After a fault, batches that have started get this long to find an earlier
	// one, so that a launch reports the same fault every time.
	graceTicks = 12
)

// The watcher polls the contexts of the launches in progress. That spares each
// launch the allocations and locks of context.AfterFunc. It ends after a tick
// with no launch.
var watcher struct {
	sync.Mutex
	runs    []*run
	running bool
	used    bool // since the last tick
}

func watch(r *run) {
	watcher.Lock()
	watchLocked(r)
	watcher.Unlock()
}

func watchLocked(r *run) {
	r.watched, watcher.used = true, true
	watcher.runs = append(watcher.runs, r)
	if !watcher.running {
		watcher.running = true
		go poll()
	}
}

// unwatch ensures that the watcher never touches r's job again.
func unwatch(r *run) {
	watcher.Lock()
	watcher.runs, r.watched = without(watcher.runs, r), false
	if r.seen.Load() != 0 {
		r.seen.Store(0)
	}
	if r.turn.ticket != 0 {
		leaveLine(r)
	}
	watcher.Unlock()
}

// fail records the error of the batch that starts at unit.
func fail(r *run, unit int64, err error) {
	watcher.Lock()
	defer watcher.Unlock()
	r.limit.Store(min(r.limit.Load(), unit))
	if r.err == nil || unit < r.errUnit {
		r.err, r.errUnit = err, unit
	}
	if unit == 0 {
		r.job.Stop()
	} else if !r.watched {
		watchLocked(r)
	}
}

func poll() {
	for running := true; running; {
		time.Sleep(tick)
		watcher.Lock()
		t := int64(now())
		for _, r := range watcher.runs {
			r.seen.CompareAndSwap(0, t)
			if r.err != nil {
				r.ticks++
			}
			if r.ticks > graceTicks || r.interrupted() != nil {
				r.limit.Store(0)
				r.job.Stop()
				dismiss(r)
			}
		}
		moveLine()
		running = watcher.used || len(watcher.runs) > 0
		watcher.running, watcher.used = running, false
		watcher.Unlock()
	}
}
