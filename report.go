package cleat

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
)

// A report is the buffer and the check of a [Verify].
//
// All runs of a sequence have the same reports, and whoever inspects one first clears it.
// So it remembers its last finding, for each run that began before that was made.
type report struct {
	view   *view
	read   func(ctx context.Context) (found, err error)
	unread atomic.Bool // a run may have written to it since it was inspected

	inspecting turn
	found      error
	foundAt    uint64 // a time, by findings
}

// findings counts what inspections have found, and so serves as their clock.
var findings atomic.Uint64

func newReport[T any](buffer *Buffer[T], check func([]T) error) *report {
	host := make([]T, buffer.Len())
	read := func(ctx context.Context) (found, err error) {
		if err := buffer.Read(ctx, host); err != nil {
			return nil, err
		}
		if found = check(host); found != nil {
			// If this fails the buffer is reported once more, which is better than never.
			clear(host)
			_ = buffer.Write(context.WithoutCancel(ctx), host)
		}
		return found, nil
	}
	return &report{view: &buffer.v, read: read, inspecting: newTurn()}
}

// inspect reads the report, and returns the first finding made after the time since.
// With remember set, it keeps what it finds for the queues that have yet to look.
func (r *report) inspect(ctx context.Context, since uint64, remember bool) error {
	if err := r.inspecting.take(ctx); err != nil {
		return err
	}
	defer r.inspecting.leave()
	r.unread.Store(false)
	found, err := r.read(ctx)
	if err != nil {
		r.unread.Store(true)
		return err
	}
	var earlier error
	if r.foundAt > since {
		earlier = r.found
	}
	if found != nil && remember {
		r.found, r.foundAt = found, findings.Add(1)
	}
	return cmp.Or(earlier, found)
}

// A reportList is the reports that a queue has yet to inspect.
type reportList struct {
	queue      *queueState
	inspecting turn // only its holder removes reports

	mu      sync.Mutex
	pending []pendingReport
}

type pendingReport struct {
	*report
	since uint64 // the time before the first command that may write to it
	seq   uint64 // the last such command
}

// An inspector is a reportList. As an interface, it is linked only into programs with reports.
type inspector interface {
	inspectAll(ctx context.Context, ended uint64) error
}

func (q *Queue) reportList() *reportList {
	if q.reports.Load() == nil {
		q.reports.CompareAndSwap(nil, &reportList{queue: q.state, inspecting: newTurn()})
	}
	return q.reports.Load().(*reportList)
}

func (l *reportList) add(r *report, since uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	seq := l.queue.queued.Load()
	for i := range l.pending {
		if p := &l.pending[i]; p.view == r.view {
			p.report, p.seq = r, seq
			return
		}
	}
	r.view.mem.hold(l.queue.res)
	l.pending = append(l.pending, pendingReport{r, since, seq})
}

func (l *reportList) all() (reports []*report) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range l.pending {
		reports = append(reports, p.report)
	}
	return reports
}

// inspectAll returns the first error among the reports, and drops those whose commands have ended.
func (l *reportList) inspectAll(ctx context.Context, ended uint64) (first error) {
	if err := l.inspecting.take(ctx); err != nil {
		return wrap("queue", err)
	}
	defer l.inspecting.leave()
	for i := 0; ; {
		l.mu.Lock()
		if i == len(l.pending) {
			l.mu.Unlock()
			return first
		}
		p := l.pending[i]
		l.mu.Unlock()

		err := p.inspect(ctx, p.since, true)
		if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
			return cmp.Or(first, wrap("queue", ctx.Err())) // the rest are left for the next Wait
		}
		first = cmp.Or(first, err)

		l.mu.Lock()
		if l.pending[i].seq <= ended {
			l.pending = slices.Delete(l.pending, i, i+1)
			p.view.mem.letGo(l.queue.res)
		} else {
			// Another goroutine has queued more for it meanwhile.
			if err != nil {
				l.pending[i].since = findings.Load() // so that this is not returned twice
			}
			i++
		}
		l.mu.Unlock()
	}
}
