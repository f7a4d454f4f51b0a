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

// A report is a faultRecord on the device, and its last user as in a loan.
type report struct {
	*cleat.Buffer[faultRecord]
	user  weak.Pointer[cleat.Queue]
	dirty bool // it may hold a fault that nobody will ask for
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

// takeReport removes the first idle report that suits, and returns it or nil.
func (s *shared) takeReport(suits func(*report) bool) *report {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.reports, suits)
	if i < 0 {
		return nil
	}
	r := s.reports[i]
	s.reports = slices.Delete(s.reports, i, i+1)
	return r
}

func (s *shared) returnReport(r *report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		_ = r.Close()
		return
	}
	s.reports = append(s.reports, r)
}

// borrowReport returns a report with no faults but those of the call's queue.
func (c *call) borrowReport() (*report, error) {
	r := c.takeReport(func(r *report) bool { return r.user == c.user })
	if r == nil {
		r = c.takeReport(func(r *report) bool { return cleat.Reclaim(r.Buffer) })
	}
	if r == nil {
		b, err := cleat.Alloc[faultRecord](c.dev, 1)
		if err != nil {
			return nil, fmt.Errorf("working memory: %w", err)
		}
		return &report{Buffer: b, user: c.user}, nil
	}
	// Its last queue may have been closed without a Wait.
	if r.dirty || r.user != c.user {
		if err := r.Write(c.ctx, []faultRecord{{}}); err != nil {
			c.returnReport(r)
			return nil, err
		}
	}
	r.user, r.dirty = c.user, false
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
	defer c.returnReport(r)
	if c.q != nil {
		c.fail(cleat.Verify(c.q, r.Buffer, c.shared.faultIn))
		return nil
	}
	fault = c.readReport(r)
	r.dirty = fault != nil || c.err != nil
	return fault
}

// heedQueuedFaults fails the call if an earlier one in its queue has found a fault, so
// that no value is returned which came of bad data. The queue's Wait reports it too.
func (c *call) heedQueuedFaults() {
	if c.q == nil || c.err != nil {
		return
	}
	r := c.takeReport(func(r *report) bool { return r.user == c.user && !cleat.Reclaim(r.Buffer) })
	if r != nil {
		defer c.returnReport(r)
		c.fail(c.readReport(r))
	}
}
