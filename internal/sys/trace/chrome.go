package trace

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/cleat-go/cleat/internal/sys/jsondoc"
)

// newEvent starts a record of the Trace Event Format. A device stands as a process,
// and each row of a lane as a thread. Times are in microseconds.
func newEvent(phase, name string, category Kind, process, thread int) *jsondoc.Value {
	e := jsondoc.Object()
	e.Add("ph", jsondoc.Text(phase))
	e.Add("name", jsondoc.Text(name))
	e.AddNonzero("cat", jsondoc.Text(string(category)))
	e.Add("pid", jsondoc.Int(process))
	e.AddNonzero("tid", jsondoc.Int(thread))
	return e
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
		args := jsondoc.Object()
		args.AddNonzero("bytes", jsondoc.Int(s.Bytes))
		args.AddNonzero("global", jsondoc.Text(sizeText(s.Global[:s.Dims])))
		args.AddNonzero("local", jsondoc.Text(sizeText(s.Local[:s.Dims])))
		e := newEvent("X", cmp.Or(s.Name, string(s.Kind)), s.Kind, w.process(s.device), w.thread(s))
		e.Add("ts", microseconds(s.start-spans[0].start))
		e.Add("dur", microseconds(s.end-s.start))
		e.AddNonzero("args", args)
		w.write(e)
	}
	fmt.Fprint(w.out, "\n]}\n")
	return w.out.Flush()
}

func microseconds(d time.Duration) *jsondoc.Value {
	return jsondoc.Float(float64(d) / float64(time.Microsecond))
}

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

func (w *chromeWriter) write(e *jsondoc.Value) {
	fmt.Fprintf(w.out, "%s\n%s", w.separator, e.Bytes())
	w.separator = ","
}

// label writes an event that names a process or a thread.
func (w *chromeWriter) label(what, name string, process, thread int) {
	args := jsondoc.Object()
	args.Add("name", jsondoc.Text(name))
	e := newEvent("M", what, "", process, thread)
	e.Add("args", args)
	w.write(e)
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
		w.label("process_name", d.name, w.processes[d], 0)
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
		w.label("thread_name", s.Lane.String(), w.process(s.device), w.threads)
	}
	w.rows[key][i].end = s.end
	return w.rows[key][i].thread
}
