// Package trace records what devices do, and writes it as a table or in the
// Trace Event Format of Chrome and Perfetto.
package trace

import (
	"sync"
	"time"

	"github.com/cleat-go/cleat/internal/sys/clock"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// A Kind is a sort of command.
type Kind string

// The kinds of command.
const (
	Kernel Kind = "kernel"
	Write  Kind = "write" // from the host to the device
	Read   Kind = "read"
	Copy   Kind = "copy"
	Fill   Kind = "fill"
	Map    Kind = "map"
	Unmap  Kind = "unmap"
	Build  Kind = "build"
)

// A Lane is where a command ran. Those from NewQueue follow the named ones.
type Lane int

// The lanes that every device has.
const (
	Builds    Lane = iota
	Calls          // blocking launches and copies
	Transfers      // blocking transfers
	firstQueue
)

// A Command describes what is timed.
type Command struct {
	_ [0]func() // so no equality function is linked

	Lane  Lane
	Kind  Kind
	Name  string // of a kernel or a source
	Bytes int
	// A launch's sizes; Local is zeros if the device chose.
	Dims          int
	Global, Local [3]int
}

type span struct {
	Command
	device     *Device
	start, end time.Duration
	hostClock  bool
}

// MaxSpans bounds the timeline, and so a Recorder's memory. Totals go on.
const MaxSpans = 250_000

// A Recorder holds the commands of any number of devices. Its zero value is
// ready for use, by many goroutines.
type Recorder struct {
	mu      sync.Mutex
	devices []*Device
	spans   []span
	dropped int
	totals  map[totalKey]*total
}

type totalKey struct {
	device string
	kind   Kind
	name   string
}

type total struct {
	totalKey
	count            int
	bytes            int64
	sum, least, most time.Duration
}

// A Device is one open device's part of a Recorder. Where tracing is off it is
// nil, which Time and NewQueue allow.
type Device struct {
	r    *Recorder
	name string

	// Guarded by r.mu:
	queues  int
	collect func()
	// offset is the host's clock less the device's. A command is queued after
	// the host asks for it, so each gives a lower bound, and the highest is best.
	offset time.Duration
	synced bool
}

// AddDevice returns the part for a device that has been opened.
func (r *Recorder) AddDevice(name string) *Device { return &Device{r: r, name: name} }

// NewQueue returns the lane for a new queue.
func (d *Device) NewQueue() Lane {
	if d == nil {
		return 0
	}
	d.r.mu.Lock()
	defer d.r.mu.Unlock()
	d.queues++
	return firstQueue + Lane(d.queues-1)
}

// Collect names a function that adds the ended commands which the back end has
// not yet added. It is called before each output, until it is replaced by nil.
func (d *Device) Collect(f func()) {
	d.r.mu.Lock()
	defer d.r.mu.Unlock()
	d.r.devices = lists.DeleteFunc(d.r.devices, func(other *Device) bool { return other == d })
	if d.collect = f; f != nil {
		d.r.devices = append(d.r.devices, d)
	}
}

// Now reads the host's clock.
func Now() time.Duration { return clock.Now() }

// Add records a command by the device's clock. The host asked for it at asked,
// by its own.
func (d *Device) Add(c Command, asked, queued, start, end time.Duration) {
	d.r.mu.Lock()
	defer d.r.mu.Unlock()
	if !d.synced || asked-queued > d.offset {
		d.offset, d.synced = asked-queued, true
	}
	d.r.add(span{c, d, start, max(start, end), false})
}

// A Timer times a command that the host runs itself.
type Timer struct {
	d     *Device
	start time.Duration
}

// Time starts a Timer.
//
//go:noinline
func (d *Device) Time() Timer {
	if d == nil {
		return Timer{}
	}
	return Timer{d, Now()}
}

// Stop records a command that has just ended.
//
//go:noinline
func (t Timer) Stop(lane Lane, kind Kind, name string, bytes int) {
	if t.d != nil {
		t.Record(Command{Lane: lane, Kind: kind, Name: name, Bytes: bytes})
	}
}

// Record is Stop for any command, and for a Timer of a Device that is not nil.
func (t Timer) Record(c Command) {
	end := Now()
	t.d.r.mu.Lock()
	defer t.d.r.mu.Unlock()
	t.d.r.add(span{c, t.d, t.start, end, true})
}

func (r *Recorder) add(s span) {
	key, elapsed := totalKey{s.device.name, s.Kind, s.Name}, s.end-s.start
	t := r.totals[key]
	if t == nil {
		if r.totals == nil {
			r.totals = map[totalKey]*total{}
		}
		t = &total{totalKey: key, least: elapsed}
		r.totals[key] = t
	}
	t.count, t.bytes, t.sum = t.count+1, t.bytes+int64(s.Bytes), t.sum+elapsed
	t.least, t.most = min(t.least, elapsed), max(t.most, elapsed)
	if len(r.spans) < MaxSpans {
		r.spans = append(r.spans, s)
	} else {
		r.dropped++
	}
}

// catchUp has each back end add what has ended.
func (r *Recorder) catchUp() {
	var all []func()
	r.mu.Lock()
	for _, d := range r.devices {
		all = append(all, d.collect)
	}
	r.mu.Unlock()
	for _, collect := range all {
		collect()
	}
}
