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

// ErrDivergent is what [Item.Barrier] panics with when some of the group will never reach
// it. So does a function that all of a sub-group must call.
var ErrDivergent = errors.New("only some items of the group reach this barrier")

// Run calls f for each item of the group, and waits for all the calls. They are made in
// a loop, unless one waits for others or the race detector is on: then each has a goroutine.
// If one panics, those that wait for it are released, and Run panics with the same value.
func (g Group) Run(f func(Item)) {
	r := &running{Group: g, f: f, team: team{items: 1}}
	for dim := range g.Size {
		r.Size[dim], r.Count[dim] = max(g.Size[dim], 1), max(g.Count[dim], 1)
		r.items *= r.Size[dim]
	}
	for first := 0; first < r.items; first += subGroupSize {
		r.subGroups = append(r.subGroups, team{items: min(r.items-first, subGroupSize)})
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
	looping   bool // one goroutine makes all the calls
	calls     sync.WaitGroup
	variables atomic.Pointer[variable]

	mu        sync.Mutex
	team      // the whole group
	subGroups []team
	panicked  any
}

// A team is the items that wait for each other: a group, or a sub-group.
type team struct {
	items   int
	meeting *meeting // the place at which items wait, or nil
	broken  bool     // they can meet no more
}

// A meeting is one passage of a place where a team waits.
type meeting struct {
	place   place
	arrived int
	offers  []any // by lane, if it is a sub-group's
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
		i := first
		defer func() { r.leave(min(i, r.items-1), recover()) }()
		for ; i < r.items; i++ {
			r.f(Item{r, [3]int{i % r.Size[0], i / r.Size[0] % r.Size[1], i / r.Size[0] / r.Size[1]}})
			if !r.looping {
				return
			}
			r.broken, r.subGroups[i/subGroupSize].broken = true, true // this item has ended without waiting
		}
	})
}

// leave notes that an item has ended, perhaps with a panic.
func (r *running) leave(item int, panicked any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.panicked == nil {
		r.panicked = panicked
	}
	r.breakUp()
	r.subGroups[item/subGroupSize].breakUp()
}

// breakUp fails the meeting at which items wait, and every later one. The caller holds mu.
func (t *team) breakUp() {
	t.broken = true
	if t.meeting != nil {
		close(t.meeting.over)
		t.meeting = nil
	}
}

func (r *running) barrier(item int, at place) {
	r.prepare(item, &r.team)
	r.mu.Lock()
	r.subGroups[item/subGroupSize].arrive(at, 0, nil) // none of which may be waiting for it elsewhere
	m := r.arrive(at, 0, nil)
	r.mu.Unlock()
	r.await(m)
}

// exchange makes an item's offer to its sub-group, and returns those of all its lanes.
func (r *running) exchange(item int, at place, offer any) []any {
	own := &r.subGroups[item/subGroupSize]
	r.prepare(item, own)
	r.mu.Lock()
	m := own.arrive(at, item%subGroupSize, offer)
	r.mu.Unlock()
	r.await(m)
	return m.offers
}

// prepare comes before an item waits for a team.
func (r *running) prepare(item int, t *team) {
	r.endIfDone()
	if r.looping && !t.broken {
		// This is the team's first item, and the loop cannot go on without the others.
		r.looping = false
		r.spread(item + 1)
	}
}

// await returns once a meeting, which may be nil, has passed.
func (r *running) await(m *meeting) {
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

// arrive adds an item to the meeting at a place. It returns nil if there can be none.
// The caller holds mu.
func (t *team) arrive(at place, lane int, offer any) *meeting {
	if t.meeting != nil && !slices.Equal(t.meeting.place, at) {
		t.breakUp()
	}
	if t.broken {
		return nil
	}
	if t.meeting == nil {
		t.meeting = &meeting{place: at, over: make(chan struct{})}
	}
	m := t.meeting
	if offer != nil {
		if m.offers == nil {
			m.offers = make([]any, t.items)
		}
		m.offers[lane] = offer
	}
	m.arrived++
	if m.arrived == t.items {
		m.passed, t.meeting = true, nil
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
