package algo

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"weak"

	"github.com/cleat-go/cleat"
)

// Some mistakes lie in the data, where only a kernel sees them. It writes the first
// to a report, as kernels/fault.cl describes. A call that waits reads the report at
// its end. The calls in a queue share one, which the queue's Wait reads.

// A faultRecord is the Fault of fault.cl.
type faultRecord struct {
	Code   int32 // 0, or one more than an index into the engine's faults
	_      int32
	Values [3]int64
}

// A report is a faultRecord on the device. The engine's lock guards its other fields.
type report struct {
	*cleat.Buffer[faultRecord]
	queue weak.Pointer[cleat.Queue] // whose faults it may hold, or zero
	calls int                       // that have it now
	clean bool                      // it is known to be all zeros
}

// A faultText is the message for one code.
type faultText struct{ call, format string }

// faults returns the two arguments for a kernel's FAULT_PARAMS. Its FAULT(k, a, b, c)
// is then the error formats[k], which has a %d for each of a, b and c that it uses,
// or %u for one that is unsigned.
func (c *call) faults(formats ...string) (record *cleat.Buffer[faultRecord], firstCode int32) {
	if c.err == nil && c.report == nil {
		c.report, c.err = c.borrowReport()
	}
	if c.err != nil {
		return nil, 0
	}
	return c.report.Buffer, c.codeFor(formats)
}

// codeFor returns the first of consecutive codes for the call's formats.
func (c *call) codeFor(formats []string) int32 {
	c.mu.Lock()
	defer c.mu.Unlock()
	same := func(t faultText, format string) bool { return t == faultText{c.name, format} }
	for i := 0; i+len(formats) <= len(c.faultTexts); i++ {
		if slices.EqualFunc(c.faultTexts[i:i+len(formats)], formats, same) {
			return int32(i + 1)
		}
	}
	first := len(c.faultTexts)
	for _, format := range formats {
		c.faultTexts = append(c.faultTexts, faultText{c.name, format})
	}
	return int32(first + 1)
}

// faultIn returns the error that the one record stands for, or nil.
func (s *shared) faultIn(records []faultRecord) error {
	r := records[0]
	if r.Code == 0 {
		return nil
	}
	s.mu.Lock()
	t := s.faultTexts[r.Code-1]
	s.mu.Unlock()
	pieces := strings.SplitN(t.format, "%", len(r.Values)+1)
	text := pieces[0]
	for i, piece := range pieces[1:] {
		number := strconv.FormatInt(r.Values[i], 10)
		if piece[0] == 'u' {
			number = strconv.FormatUint(uint64(r.Values[i]), 10)
		}
		text += number + piece[1:]
	}
	return fmt.Errorf("algo.%s: %s", t.call, text)
}

// takeReport returns the first report that suits, with one more call, or nil.
// The caller holds the lock.
func (s *shared) takeReport(suits func(*report) bool) *report {
	i := slices.IndexFunc(s.reports, suits)
	if i < 0 {
		return nil
	}
	s.reports[i].calls++
	return s.reports[i]
}

func (s *shared) returnReport(r *report, clean bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r.calls--
	r.clean = clean
}

// queueReport takes the report of the call's queue, if that has one.
func (c *call) queueReport() *report {
	if c.q == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.takeReport(func(r *report) bool { return r.queue == c.user })
}

// borrowReport returns a report with no faults but those of the call's queue.
func (c *call) borrowReport() (*report, error) {
	if r := c.queueReport(); r != nil {
		return r, nil
	}
	r, err := c.cleanReport()
	if err != nil || c.q == nil {
		return r, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	// A call on another goroutine may have given the queue one meanwhile.
	if first := c.takeReport(func(r *report) bool { return r.queue == c.user }); first != nil {
		r.calls--
		return first, nil
	}
	r.queue = c.user
	return r, nil
}

// cleanReport returns a report that is all zeros, and that no other call or queue has.
func (c *call) cleanReport() (*report, error) {
	c.mu.Lock()
	r := c.takeReport(func(r *report) bool { return r.calls == 0 && r.clean })
	if r == nil {
		r = c.takeReport(func(r *report) bool { return r.calls == 0 && cleat.Reclaim(r.Buffer) })
	}
	if r == nil {
		c.mu.Unlock()
		return c.newReport()
	}
	clean := r.clean
	r.queue, r.clean = weak.Pointer[cleat.Queue]{}, false
	c.mu.Unlock()
	if clean {
		return r, nil
	}
	// Its last call may have been cancelled, or its last queue closed without a Wait.
	if err := r.Write(c.ctx, []faultRecord{{}}); err != nil {
		c.returnReport(r, false)
		return nil, err
	}
	return r, nil
}

func (c *call) newReport() (*report, error) {
	b, err := cleat.Alloc[faultRecord](c.dev, 1)
	if err != nil {
		return nil, fmt.Errorf("working memory: %w", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		_ = b.Close()
		return nil, cleat.ErrClosed
	}
	r := &report{Buffer: b, calls: 1}
	c.reports = append(c.reports, r)
	return r, nil
}

// readReport waits for the kernels that have r, and returns their fault.
func (c *call) readReport(r *report) (fault error) {
	records := make([]faultRecord, 1)
	if c.err == nil {
		c.err = r.Read(c.ctx, records)
	}
	return c.faultIn(records)
}

// endReport returns the fault that a call which waits has found, and leaves that of
// a queued call for its queue.
func (c *call) endReport() (fault error) {
	r := c.report
	if r == nil {
		return nil
	}
	if c.q != nil {
		c.fail(cleat.Verify(c.q, r.Buffer, c.shared.faultIn))
		c.returnReport(r, false)
		return nil
	}
	fault = c.readReport(r)
	c.returnReport(r, fault == nil && c.err == nil)
	return fault
}

// heedQueuedFaults fails the call if an earlier one in its queue has found a fault, so
// that no value is returned which came of bad data. The queue's Wait reports it too.
func (c *call) heedQueuedFaults() {
	r := c.queueReport()
	if r == nil {
		return
	}
	defer c.returnReport(r, false)
	if waitedFor := cleat.Reclaim(r.Buffer); !waitedFor {
		c.fail(c.readReport(r))
	}
}
