package conformance

import (
	"context"
	"errors"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// All runs of a sequence have the same report, and whoever looks first clears it.
func TestEachReplayIsToldOfItsMistake(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		input, report := Must(cleat.Alloc[int32](r.dev, 1)), Must(cleat.Alloc[int32](r.dev, 1))
		q, other := Must(r.dev.NewQueue()), Must(r.dev.NewQueue())
		s := r.record(func(q *cleat.Queue) error {
			return errors.Join(q.Copy(report, input), cleat.Verify(q, report, positiveIsWrong))
		})
		outer := r.record(func(q *cleat.Queue) error { return q.Replay(s) })

		for _, run := range []*cleat.Sequence{s, outer} {
			Check(r, errors.Join(input.Fill(r.ctx, 1), q.Replay(s), input.Fill(r.ctx, 0), run.Run(r.ctx), q.Replay(s)))
			Refused(r, q.Wait(r.ctx), "the report has 1")

			Check(r, errors.Join(q.Replay(s), input.Fill(r.ctx, 2)))
			Refused(r, run.Run(r.ctx), "the report has 2")
			Check(r, q.Wait(r.ctx))
		}

		Check(r, errors.Join(q.Replay(s), other.After(Must(q.Mark())), other.Replay(s)))
		Refused(r, q.Wait(r.ctx), "the report has 2")
		Refused(r, other.Wait(r.ctx), "the report has 2")
		Check(r, errors.Join(input.Fill(r.ctx, 0), other.Replay(s), other.Wait(r.ctx)))
	})
}

func TestRunIgnoresAnAbandonedReplay(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		report, q := Must(cleat.Alloc[int32](r.dev, 1)), Must(r.dev.NewQueue())
		s := r.record(func(q *cleat.Queue) error { return cleat.Verify(q, report, positiveIsWrong) })
		Check(r, errors.Join(report.QueueFill(q, 1), q.Replay(s), q.Close()))
		Check(r, s.Run(r.ctx))
	})
}

// An impatient context is cancelled the second time that it is waited for.
type impatient struct {
	context.Context
	waits  int
	cancel func()
}

func (c *impatient) Done() <-chan struct{} {
	if c.waits++; c.waits > 1 { // the first wait is for the commands
		c.cancel()
	}
	return c.Context.Done()
}

func TestWaitIsCancelledBehindAnotherCheck(t *testing.T) {
	dev := Must(cleat.Open(cleat.Select("builtin")))
	defer dev.Close()
	q, checking, finish, first := Must(dev.NewQueue()), make(chan struct{}), make(chan struct{}), make(chan error)
	Check(t, cleat.Verify(q, Must(cleat.Alloc[int32](dev, 1)), func([]int32) error {
		close(checking)
		<-finish
		return nil
	}))
	go func() { first <- q.Wait(t.Context()) }()
	<-checking
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	Is(t, q.Wait(&impatient{Context: ctx, cancel: cancel}), context.Canceled)
	close(finish)
	Check(t, <-first)
}
