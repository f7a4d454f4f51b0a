package trace

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"
)

// An event is a record of the Trace Event Format. A device stands as a process,
// and each row of a lane as a thread. Times are in microseconds.
type event struct {
	Phase    string    `json:"ph"`
	Name     string    `json:"name"`
	Category Kind      `json:"cat,omitempty"`
	Process  int       `json:"pid"`
	Thread   int       `json:"tid,omitempty"`
	Start    *float64  `json:"ts,omitempty"`
	Duration *float64  `json:"dur,omitempty"`
	Args     eventArgs `json:"args,omitzero"`
}

type eventArgs struct {
	Name   string `json:"name,omitempty"`
	Bytes  int    `json:"bytes,omitempty"`
	Global string `json:"global,omitempty"`
	Local  string `json:"local,omitempty"`
}

func (l Lane) String() string {
	if l < firstQueue {
		return [...]string{Builds: "builds", Calls: "calls", Transfers: "transfers"}[l]
	}
	return fmt.Sprint("queue ", int(l-firstQueue)+1)
}

// timeline returns the spans by the host's clock, in order.
func (r *Recorder) timeline() (spans []*span, dropped int) {
	r.catchUp()
	r.mu.Lock()
	dropped = r.dropped
	for _, s := range r.spans {
		if !s.hostClock {
			s.start, s.end = s.start+s.device.offset, s.end+s.device.offset
		}
		spans = append(spans, &s)
	}
	r.mu.Unlock()
	slices.SortStableFunc(spans, func(a, b *span) int { return cmp.Compare(a.start, b.start) })
	return spans, dropped
}

// WriteJSON writes the timeline, which starts at zero.
func (r *Recorder) WriteJSON(out io.Writer) error {
	spans, dropped := r.timeline()
	w := chromeWriter{out: bufio.NewWriter(out), processes: map[*Device]int{}, rows: map[laneKey][]*row{}}
	fmt.Fprintf(w.out, `{"otherData":{"version":1,"dropped":%d},"displayTimeUnit":"ns","traceEvents":[`, dropped)
	for _, s := range spans {
		e := event{
			Phase: "X", Name: cmp.Or(s.Name, string(s.Kind)), Category: s.Kind, Process: w.process(s.device),
			Start: microseconds(s.start - spans[0].start), Duration: microseconds(s.end - s.start),
			Args: eventArgs{Bytes: s.Bytes, Global: sizeText(s.Global[:s.Dims]), Local: sizeText(s.Local[:s.Dims])},
		}
		e.Thread = w.thread(s)
		w.write(e)
	}
	fmt.Fprint(w.out, "\n]}\n")
	return w.out.Flush()
}

func microseconds(d time.Duration) *float64 { return new(float64(d) / float64(time.Microsecond)) }

func sizeText(sizes []int) (text string) {
	if len(sizes) == 0 || sizes[0] == 0 {
		return ""
	}
	for _, n := range sizes {
		text += fmt.Sprint("x", n)
	}
	return text[1:]
}

type chromeWriter struct {
	out       *bufio.Writer // keeps the first error for Flush
	separator string
	processes map[*Device]int
	rows      map[laneKey][]*row
	threads   int
}

type laneKey struct {
	device *Device
	lane   Lane
}

type row struct {
	thread int
	end    time.Duration
}

func (w *chromeWriter) write(e event) {
	text, _ := json.Marshal(e) // it holds only strings and finite numbers
	fmt.Fprintf(w.out, "%s\n%s", w.separator, text)
	w.separator = ","
}

// newID numbers processes and threads alike, since viewers take a thread with
// its process's number for the main one.
func (w *chromeWriter) newID() int {
	w.threads++
	return w.threads
}

func (w *chromeWriter) process(d *Device) int {
	if w.processes[d] == 0 {
		w.processes[d] = w.newID()
		w.write(event{Phase: "M", Name: "process_name", Process: w.processes[d], Args: eventArgs{Name: d.name}})
	}
	return w.processes[d]
}

// thread returns the first row of the span's lane that is free. Viewers drop
// spans that overlap in part on one row, as those of concurrent calls would.
func (w *chromeWriter) thread(s *span) int {
	key := laneKey{s.device, s.Lane}
	i := slices.IndexFunc(w.rows[key], func(r *row) bool { return r.end <= s.start })
	if i < 0 {
		i = len(w.rows[key])
		w.rows[key] = append(w.rows[key], &row{thread: w.newID()})
		w.write(event{Phase: "M", Name: "thread_name", Process: w.process(s.device), Thread: w.threads, Args: eventArgs{Name: s.Lane.String()}})
	}
	w.rows[key][i].end = s.end
	return w.rows[key][i].thread
}
