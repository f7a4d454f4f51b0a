package cleat

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
)

// This file is for libraries whose calls go into the caller's queue: they have
// no later moment of their own at which to look at a result, or to take back
// their working memory.

// Verify has the next [Queue.Wait] read a small buffer, in which the kernels
// queued so far may have reported something, and pass it to check. If check returns
// an error, Wait sets the buffer to zeros and returns that error.
//
// Calls with the same buffer before one Wait count as one, with the last check. In a
// [Sequence], it applies to every run.
func Verify[T any](q *Queue, report *Buffer[T], check func([]T) error) error {
	if q == nil || report == nil || check == nil {
		return errors.New("verify: the queue, the buffer or the function is nil")
	}
	if err := q.acquireWith(&report.v); err != nil {
		return q.outcome(wrap("verify", err))
	}
	defer q.releaseWith(&report.v)
	q.reportList().add(&report.v, &typedReport[T]{buffer: report, check: check})
	return nil
}

// Reclaim reports whether s is free for any queue to use. It is if all queued commands
// that use any part of its buffer have been waited for, or have ended on a queue that is
// closed, no [Verify] is pending on it, and no open [Sequence] has it. Later calls on s
// then do not report the failures of those commands. Reclaim never waits.
func Reclaim(s Storage) bool {
	if s == nil || s.storage() == nil || s.storage().mem == nil {
		return false
	}
	m := s.storage().mem
	m.mu.Lock()
	defer m.mu.Unlock()
	m.holders = slices.DeleteFunc(m.holders, (*resource).unused)
	if len(m.holders) > 0 || slices.ContainsFunc(m.uses, queuedUse.mayRun) {
		return false
	}
	clear(m.uses)
	m.uses = m.uses[:0]
	return true
}

func (u queuedUse) mayRun() bool {
	select {
	case <-u.queue.drained:
		return false
	default:
		return !u.done()
	}
}

// hold keeps the memory from being reclaimed until letGo, or until by is closed.
func (m *memory) hold(by *resource) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.holders = append(slices.DeleteFunc(m.holders, (*resource).unused), by)
}

func (m *memory) letGo(by *resource) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := slices.Index(m.holders, by); i >= 0 {
		m.holders = slices.Delete(m.holders, i, i+1)
	}
}

// A report is a buffer and its check.
type report interface {
	inspect(ctx context.Context) error
}

type typedReport[T any] struct {
	buffer *Buffer[T]
	check  func([]T) error

	mu   sync.Mutex // a sequence's report may be in several queues
	host []T        // kept for the next inspection
}

func (r *typedReport[T]) inspect(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.host == nil {
		r.host = make([]T, r.buffer.Len())
	}
	if err := r.buffer.Read(ctx, r.host); err != nil {
		return err
	}
	found := r.check(r.host)
	if found == nil {
		return nil
	}
	// If this fails the buffer is reported once more, which is better than never.
	clear(r.host)
	_ = r.buffer.Write(context.WithoutCancel(ctx), r.host)
	return found
}

// A reportList is the reports that a queue has yet to inspect.
type reportList struct {
	queue *queueState

	mu      sync.Mutex
	pending []pendingReport
	// inspecting lets one Wait at a time read and clear the buffers.
	inspecting sync.Mutex
}

type pendingReport struct {
	report
	view *view
	seq  uint64 // the last command that may write to it
}

// An inspector is a reportList. As an interface, it is linked only into programs with reports.
type inspector interface {
	inspectAll(ctx context.Context, ended uint64) error
}

func (q *Queue) reportList() *reportList {
	if q.reports.Load() == nil {
		q.reports.CompareAndSwap(nil, &reportList{queue: q.state})
	}
	return q.reports.Load().(*reportList)
}

func (l *reportList) add(v *view, r report) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := pendingReport{r, v, l.queue.queued.Load()}
	for i := range l.pending {
		if l.pending[i].view == v {
			l.pending[i] = p
			return
		}
	}
	v.mem.hold(l.queue.res)
	l.pending = append(l.pending, p)
}

func (l *reportList) all() []pendingReport {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.pending)
}

// inspectAll returns the first error among the reports, and drops those whose commands have ended.
func (l *reportList) inspectAll(ctx context.Context, ended uint64) (first error) {
	l.inspecting.Lock()
	defer l.inspecting.Unlock()
	for i := 0; ; {
		l.mu.Lock()
		if i == len(l.pending) {
			l.mu.Unlock()
			return first
		}
		p := l.pending[i]
		l.mu.Unlock()

		err := p.inspect(ctx)
		if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
			return cmp.Or(first, wrap("queue", ctx.Err())) // the rest are left for the next Wait
		}
		first = cmp.Or(first, err)

		l.mu.Lock()
		if l.pending[i].seq <= ended {
			l.pending = slices.Delete(l.pending, i, i+1)
			p.view.mem.letGo(l.queue.res)
		} else {
			i++ // another goroutine has queued more for it meanwhile
		}
		l.mu.Unlock()
	}
}
