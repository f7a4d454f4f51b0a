package sched

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/cleat-go/cleat/internal/ir/launch"
)

// MaxWaiting returns the most units that run at once because each waits for a later one.
func MaxWaiting() int64 { return max(64, 4*int64(runtime.GOMAXPROCS(0))) }

// giveUp is how long that many may all be stuck. The host may yet write what they wait for.
const giveUp = 2 * time.Second

// ErrStuck reports that all running units wait, and no more can start.
var ErrStuck = errors.New("all running units wait")

// RunWaiting is [Run] for a job whose units may wait for each other. They start
// one by one and in order, so that none is held up behind a later one. Whenever
// the pulse shows that all which run are stuck, as many again are started.
//
// Once all have started it waits for ever, unless it is told that a unit may be waiting
// for a part of itself which cannot run.
func RunWaiting(ctx, life context.Context, job launch.Job, pulse *launch.Pulse, selfBlocking bool) error {
	r := begin(ctx, life, job)
	var next atomic.Int64
	left := func() int64 { return r.limit.Load() - next.Load() }
	ended, running := make(chan struct{}), int64(0)
	start := func(n int64) {
		for range min(n, left()) {
			running++
			go func() {
				for unit := next.Add(1) - 1; unit < r.limit.Load(); unit = next.Add(1) - 1 {
					r.batch(unit, unit+1)
					pulse.Moved.Store(1)
				}
				ended <- struct{}{}
			}()
		}
	}
	pulse.Call.Store(1)
	start(int64(runtime.GOMAXPROCS(0)))

	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	started, lastStart, lastMove := int64(0), now(), now()
	for running > 0 {
		select {
		case <-ended:
			running--
			continue
		case <-ticker.C:
		}
		if next.Load() != started {
			started, lastStart = next.Load(), now()
		}
		if left() <= 0 && !selfBlocking || int64(pulse.Answers.Load()) < running {
			continue // some unit is busy, or has not had a core yet
		}
		moved := pulse.Moved.Swap(0) != 0
		if moved {
			lastMove = now()
		}
		canStart := running < MaxWaiting() && left() > 0
		switch {
		case canStart && (!moved || now()-lastStart > giveUp/2): // a wait that counts its tries seems to move
			start(min(running, MaxWaiting()-running))
		case now()-lastMove > giveUp:
			fail(r, 0, ErrStuck)
		}
		pulse.Answers.Store(0)
		pulse.Call.Add(1)
	}
	return r.end()
}
