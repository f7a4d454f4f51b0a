package cleat

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/pool"
)

// A Sequence is commands that [Device.Record] has checked once, to be run many times.
// It works on the buffers and images that it was given, with their contents at the
// time. If one of those or of its kernels is closed, running it is [ErrClosed].
type Sequence struct {
	handle
	own *sequenceParts

	// These do not change once it is recorded.
	steps    []driver.Step
	uses     [][]pool.Use // for each step, on a device of a pool
	objects  []*handle    // all that must be open
	memories []*memory    // those of them that are memory
	reports  []*report

	running turn
}

// sequenceParts are what is freed with a sequence.
type sequenceParts struct {
	drv     driver.Sequence
	buffers []driver.Buffer // for slices among the arguments
}

func (p *sequenceParts) close() {
	if p.drv != nil {
		p.drv.Close()
	}
	for _, b := range p.buffers {
		b.Close()
	}
}

// Run runs the commands in order, waits once, and returns the first failure; the
// commands after that may be dropped. It allocates nothing. Like [Kernel.Run] it first
// waits for queued work on its buffers, and returns at once if ctx ends. Calls from
// several goroutines take turns.
func (s *Sequence) Run(ctx context.Context) error {
	if err := s.begin(ctx); err != nil {
		return wrap("sequence", err)
	}
	defer s.end()
	if err := s.running.take(ctx); err != nil {
		return wrap("sequence", err)
	}
	defer s.running.leave()
	for _, m := range s.memories {
		if err := m.settle(ctx); err != nil {
			return wrap("sequence", err)
		}
	}
	if err := s.announce(ctx); err != nil {
		return wrap("sequence", err)
	}
	// What a replay or a cancelled Run has left in a report is not this run's.
	for _, r := range s.reports {
		if r.unread.Load() {
			_ = r.inspect(ctx, 0, true)
		}
	}
	s.markUnread()
	since := findings.Load()
	first := wrap("sequence", s.own.drv.Run(ctx))
	for _, r := range s.reports {
		first = cmp.Or(first, r.inspect(ctx, since, false))
	}
	return first
}

func (s *Sequence) markUnread() {
	for _, r := range s.reports {
		r.unread.Store(true)
	}
}

// Replay queues the commands of a sequence. It does not order them after a replay on
// another queue, or after a [Sequence.Run] that is under way.
func (q *Queue) Replay(s *Sequence) error { return q.outcome(wrap("sequence", q.replay(s))) }

func (q *Queue) replay(s *Sequence) error {
	if q == nil {
		return errors.New("the queue is nil")
	}
	if err := q.acquire(); err != nil {
		return err
	}
	defer q.release()
	if err := s.begin(context.Background()); err != nil {
		return err
	}
	defer s.end()
	if s.dev != q.dev {
		return errOtherQueue
	}
	since := findings.Load()
	if r, ok := q.recorder.(*recording); ok {
		if err := r.include(s); err != nil {
			return err
		}
	} else if err := q.enqueueSteps(s); err != nil {
		return err
	}
	for _, r := range s.reports {
		q.reportList().add(r, since)
	}
	return nil
}

func (q *Queue) enqueueSteps(s *Sequence) error {
	if err := s.announce(context.Background()); err != nil {
		return err
	}
	// These are noted once, after the last step that was taken.
	defer s.markUnread()
	defer q.state.enqueued(s.memories...)
	for i := range s.steps {
		if err := s.steps[i].AddTo(q.state.drv); err != nil {
			return err
		}
		q.state.enqueued()
	}
	return nil
}

// begin acquires the sequence and all that it uses.
func (s *Sequence) begin(ctx context.Context) error {
	if s == nil {
		return errors.New("it is nil")
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := s.acquire(); err != nil {
		return err
	}
	if err := s.acquireObjects(); err != nil {
		s.release()
		return err
	}
	return nil
}

// announce tells a pool what the steps are about to use.
func (s *Sequence) announce(ctx context.Context) error {
	for _, uses := range s.uses {
		if err := s.dev.guard.Call(ctx, uses, func() error { return nil }); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sequence) end() {
	releaseAll(s.objects)
	s.release()
}

func (s *Sequence) acquireObjects() error {
	for i, h := range s.objects {
		if err := h.acquire(); err != nil {
			releaseAll(s.objects[:i])
			return fmt.Errorf("a kernel, buffer, image or sequence in it: %w", err)
		}
	}
	return nil
}

func releaseAll(objects []*handle) {
	for _, h := range objects {
		h.release()
	}
}

// Close frees the sequence, and leaves what it uses open. Its queued replays still run.
func (s *Sequence) Close() error {
	if s == nil {
		return nil
	}
	return s.close()
}
