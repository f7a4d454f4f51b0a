package kern

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// A Group describes one group of a grid, so that plain Go can run its items. That
// tests a helper with no device and no bindings:
//
//	kern.Group{Size: [3]int{64}}.Run(func(it kern.Item) {
//		sums[it.Local(0)] = groupSum(it, x)
//	})
//
// A Size or Count of 0 stands for 1.
type Group struct {
	Size   [3]int // the items in a group
	Count  [3]int // the groups in the grid
	Index  [3]int // which of them this is
	Offset [3]int // the grid's offset

	// Done may be nil. Once it is closed, each item that comes to a barrier ends there.
	Done <-chan struct{}
}

// ErrDivergent is what [Item.Barrier] panics with when some of the group will never reach it.
var ErrDivergent = errors.New("only some items of the group reach this barrier")

// Run calls f for each item of the group, and waits for all the calls. They are made in
// a loop, unless f reaches a barrier or the race detector is on: then each has a goroutine.
// If one panics, those that wait for it are released, and Run panics with the same value.
func (g Group) Run(f func(Item)) {
	r := &running{Group: g, f: f, items: 1}
	for dim := range g.Size {
		r.Size[dim], r.Count[dim] = max(g.Size[dim], 1), max(g.Count[dim], 1)
		r.items *= r.Size[dim]
	}
	if raceDetector {
		r.spread(0)
	} else {
		r.looping = true
		r.start(0)
	}
	r.calls.Wait()
	if r.panicked != nil {
		panic(r.panicked)
	}
}

// running is a group during Run.
//
// The race detector takes every lock for an order between items. So an item takes mu
// only as it arrives at a barrier or ends, and never on its way out of a barrier.
type running struct {
	Group
	f         func(Item)
	items     int
	looping   bool // one goroutine makes all the calls
	calls     sync.WaitGroup
	variables atomic.Pointer[variable]

	mu       sync.Mutex
	meeting  *meeting // the barrier at which items wait, or nil
	broken   bool     // no barrier can be passed any more
	panicked any
}

// A meeting is one passage of a barrier.
type meeting struct {
	place   place
	arrived int
	over    chan struct{}
	passed  bool // set before over is closed
}

// spread gives each item from the first a goroutine.
func (r *running) spread(first int) {
	for i := first; i < r.items; i++ {
		r.start(i)
	}
}

// start runs an item on a new goroutine, and those after it while the group is looping.
// So all items have the same calls below f, and their places can be compared. An
// inlined copy of it would have calls of its own.
//
//go:noinline
func (r *running) start(first int) {
	r.calls.Go(func() {
		defer func() { r.leave(recover()) }()
		for i := first; i < r.items; i++ {
			r.f(Item{r, [3]int{i % r.Size[0], i / r.Size[0] % r.Size[1], i / r.Size[0] / r.Size[1]}})
			if !r.looping {
				return
			}
			r.broken = true // this item has ended without reaching a barrier
		}
	})
}

// leave notes that an item has ended, perhaps with a panic.
func (r *running) leave(panicked any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.panicked == nil {
		r.panicked = panicked
	}
	r.breakUp()
}

// breakUp fails the barrier at which items wait, and every later one. The caller holds mu.
func (r *running) breakUp() {
	r.broken = true
	if r.meeting != nil {
		close(r.meeting.over)
		r.meeting = nil
	}
}

func (r *running) barrier(at place) {
	r.endIfDone()
	if r.looping && !r.broken {
		// This is the first item, and the loop cannot go on without the others.
		r.looping = false
		r.spread(1)
	}
	m := r.arrive(at)
	if m != nil {
		<-m.over
	}
	if m == nil || !m.passed {
		r.endIfDone() // then that is why the others never came
		panic(ErrDivergent)
	}
}

func (r *running) endIfDone() {
	select {
	case <-r.Done:
		runtime.Goexit()
	default:
	}
}

// arrive joins the meeting at a place. It returns nil if there can be none.
func (r *running) arrive(at place) *meeting {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.meeting != nil && !slices.Equal(r.meeting.place, at) {
		r.breakUp()
	}
	if r.broken {
		return nil
	}
	if r.meeting == nil {
		r.meeting = &meeting{place: at, over: make(chan struct{})}
	}
	m := r.meeting
	m.arrived++
	if m.arrived == r.items {
		m.passed, r.meeting = true, nil
		close(m.over)
	}
	return m
}

// A place is the whole chain of calls that led somewhere. Devices inline every call, so
// that is what tells one barrier, or one shared variable, from another.
type place []uintptr

func callers() place {
	for depth := 16; ; depth *= 4 {
		p := make(place, depth)
		if n := runtime.Callers(2, p); n < depth {
			return p[:n]
		}
	}
}

// A variable is a link in the list of what Shared has made.
type variable struct {
	place   place
	pointer any
	next    *variable
}

// variable returns the variable of a place, which the first item to get there creates.
func (r *running) variable(at place, create func() any) any {
	for {
		head := r.variables.Load()
		for v := head; v != nil; v = v.next {
			if slices.Equal(v.place, at) {
				return v.pointer
			}
		}
		r.variables.CompareAndSwap(head, &variable{at, create(), head})
	}
}
