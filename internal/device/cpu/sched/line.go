package sched

import (
	"runtime"
	"slices"
	"time"
)

// If more long launches ran at once than there are cores for, they would all end late
// together, and none within its deadline. So they stand in a line, first come first
// served, with these exceptions:
//
//   - A launch that is expected to be quick never joins it.
//   - A caller that comes straight back with another launch keeps its place, a few times.
//     Otherwise each request of several launches would end only after all had begun.
//   - One that can hardly meet its deadline lets others go first.
//   - A launch that takes far longer than the next one would, as an endless kernel
//     does, stops counting. The line then goes on beside it.
const (
	quickLaunch = 2 * time.Millisecond // of work on one core

	maxReturns = 8
	// A caller is known by its context, and has this long to come back.
	returnWithin = 50 * time.Millisecond
	// If others have the same context, only its promptness tells it from them.
	returnWithinIfShared = 2 * time.Millisecond

	// A launch holds up the next for a multiple of that one's length, within these bounds.
	// The least doubles with each launch that has stopped counting, so that launches of
	// unknown length do not pile up on each other.
	holdUpTimes = 4
	leastHoldUp = 100 * time.Millisecond
	maxDoubling = 4
	mostHoldUp  = time.Minute
)

// The line is guarded by the watcher's lock. The watcher also moves it on as time passes.
var line struct {
	waiting []*run // by ticket
	running []*run // that have waited their turn
	tickets int64
	left    [8]leaver // the latest, as a ring
	leavers int
}

// A turn is a launch's standing in the line.
type turn struct {
	place
	caller  <-chan struct{} // its context's Done
	length  time.Duration   // as expected, with the cores to itself; 0 if unknown
	weight  int64           // its share of the machine, in half cores; 0 once it has stopped counting
	latest  time.Duration   // after this it can hardly meet its deadline; 0 if it has none
	started time.Duration   // 0 until it has its turn
}

// A place passes from a caller's launch to its next one.
type place struct {
	ticket  int64
	returns int
}

// A leaver is the caller of a launch that has just ended.
type leaver struct {
	place
	done <-chan struct{} // of its context
	at   time.Duration
}

// awaitTurn waits until r may run, or has been stopped. The launch is expected to be
// that much work, or an unknown amount if that is 0.
func (r *run) awaitTurn(work float64) {
	cores := int64(runtime.GOMAXPROCS(0))
	width := min(r.units, cores)
	t := turn{length: time.Duration(min(work/float64(width), float64(time.Hour))), weight: 2 * width}
	if work > 0 && t.length < briefLaunch {
		t.weight = width // two at once fill the gaps at each other's start and end
	}
	if deadline, ok := r.ctx.Deadline(); ok {
		t.latest = max(now()+min(-time.Since(deadline), time.Hour)-2*t.length, 1)
	}
	t.caller = r.ctx.Done()

	watcher.Lock()
	if !r.watched {
		watchLocked(r)
	}
	t.place = placeFor(t.caller)
	r.turn = t
	i := len(line.waiting)
	line.waiting = append(line.waiting, r)
	for ; i > 0 && line.waiting[i-1].turn.ticket > t.ticket; i-- {
		line.waiting[i-1], line.waiting[i] = r, line.waiting[i-1]
	}
	moveLine()
	watcher.Unlock()
	<-r.done
}

// placeFor returns the place of a caller that has come back, or else one at the end.
func placeFor(done <-chan struct{}) place {
	within := returnWithin
	if slices.ContainsFunc(line.waiting, func(r *run) bool { return r.turn.caller == done }) {
		within = returnWithinIfShared
	}
	for i := range line.left {
		if l := &line.left[i]; l.ticket != 0 && l.done == done && now()-l.at < within {
			p := place{l.ticket, l.returns + 1}
			*l = leaver{}
			return p
		}
	}
	line.tickets++
	return place{ticket: line.tickets}
}

// leaveLine ends r's turn.
func leaveLine(r *run) {
	line.running = without(line.running, r)
	if len(line.waiting) > 0 && r.turn.returns < maxReturns {
		line.leavers = (line.leavers + 1) % len(line.left)
		line.left[line.leavers] = leaver{r.turn.place, r.turn.caller, now()}
	}
	r.turn = turn{}
	moveLine()
}

// dismiss wakes a launch that has been stopped, if it is waiting.
func dismiss(r *run) {
	if r.turn.ticket != 0 && r.turn.started == 0 {
		line.waiting, r.turn = without(line.waiting, r), turn{}
		r.done <- struct{}{}
	}
}

// moveLine starts as many launches as there is room for.
func moveLine() {
	for len(line.waiting) > 0 {
		t := now()
		inTime := func(r *run) bool { return r.turn.latest == 0 || t < r.turn.latest }
		next := line.waiting[max(slices.IndexFunc(line.waiting, inTime), 0)]
		if !hasRoom(next, t) {
			return
		}
		line.waiting, line.running = without(line.waiting, next), append(line.running, next)
		next.turn.started = max(t, 1)
		next.done <- struct{}{}
	}
}

// hasRoom reports whether the launches that count at time t leave a core for next.
func hasRoom(next *run, t time.Duration) bool {
	overdue := 0
	for _, r := range line.running {
		if r.turn.weight == 0 {
			overdue++
		}
	}
	holdUp := min(max(holdUpTimes*next.turn.length, leastHoldUp<<min(overdue, maxDoubling)), mostHoldUp)
	var load int64
	for _, r := range line.running {
		if t-r.turn.started > holdUp {
			r.turn.weight = 0
		}
		load += r.turn.weight
	}
	return load < 2*int64(runtime.GOMAXPROCS(0))
}

//go:noinline
func without(list []*run, r *run) []*run {
	i := slices.Index(list, r)
	return slices.Delete(list, i, i+1)
}
