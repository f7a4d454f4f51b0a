package cleat

import (
	"errors"
	"slices"
)

// This file is for libraries whose calls go into the caller's queue: they have
// no later moment of their own at which to look at a result, or to take back
// their working memory.

// Verify has the next [Queue.Wait] read a small buffer, in which the kernels
// queued so far may have reported something, and pass it to check. If check returns
// an error, Wait sets the buffer to zeros and returns that error. The buffer must
// stay open until then.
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
	q.reportList().add(newReport(report, check), findings.Load())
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
