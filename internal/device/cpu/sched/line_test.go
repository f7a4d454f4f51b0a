package sched

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// paceOf returns the pace of a kernel whose launches of two items are that much work.
func paceOf(work time.Duration) *Pace {
	p := new(Pace)
	p.record(2, float64(work))
	p.record(2, float64(work))
	return p
}

// A bench is two cores, of which a launch has taken both.
type bench struct {
	*testing.T
	release context.CancelFunc // ends that launch
	callers sync.WaitGroup
	order   []int
}

func newBench(t *testing.T) *bench {
	withCores(t, 2)
	b := &bench{T: t}
	var ctx context.Context
	ctx, b.release = context.WithCancel(t.Context())
	b.callers.Go(func() { _ = Run(ctx, nil, &job{units: 2, unit: endless}, 2, paceOf(time.Hour)) })
	await(func() bool { return len(line.running) == 1 })
	t.Cleanup(func() { b.release(); b.callers.Wait() })
	return b
}

func await(condition func() bool) {
	for met := false; !met; runtime.Gosched() {
		watcher.Lock()
		met = condition()
		watcher.Unlock()
	}
}

// launch notes id in the order. It is expected to be so long that none stops counting before it.
func (b *bench) launch(ctx context.Context, id int, during func()) error {
	return Run(ctx, nil, &job{units: 2, unit: func(_ *job, unit int64) error {
		if unit == 0 {
			b.order = append(b.order, id)
			during()
		}
		return nil
	}}, 2, paceOf(time.Minute))
}

// join starts a caller, and waits until it stands in the line.
func (b *bench) join(caller func()) {
	var before int
	await(func() bool { before = len(line.waiting); return true })
	b.callers.Go(caller)
	await(func() bool { return len(line.waiting) > before })
}

func (b *bench) expectOrder(want ...int) {
	b.Helper()
	b.release()
	b.callers.Wait()
	if !slices.Equal(b.order, want) {
		b.Errorf("the order is %v, want %v", b.order, want)
	}
}

func TestLaunchesTakeTurns(t *testing.T) {
	b := newBench(t)
	for id := range 5 {
		ctx := t.Context()
		if id == 1 { // it needs half a minute, and so goes last
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, 40*time.Second)
			defer cancel()
		}
		b.join(func() { _ = b.launch(ctx, id, func() {}) })
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancelled := make(chan error)
	b.join(func() { cancelled <- b.launch(ctx, -1, func() {}) })
	cancel()
	if err := <-cancelled; !errors.Is(err, context.Canceled) {
		t.Errorf("a waiting launch that was cancelled returned %v", err)
	}
	b.expectOrder(0, 2, 3, 4, 1)
}

func TestQuickLaunchesDoNotWait(t *testing.T) {
	b := newBench(t)
	b.join(func() { _ = b.launch(t.Context(), 0, func() {}) })
	disturbed := paceOf(quickLaunch / 2)
	disturbed.record(2, float64(time.Minute))
	for _, pace := range []*Pace{paceOf(quickLaunch / 2), disturbed, new(Pace)} {
		for _, units := range []int64{1, 2} {
			_ = Run(t.Context(), nil, &job{units: units, unit: func(*job, int64) error { return nil }}, units, pace)
		}
	}
	await(func() bool {
		if len(line.waiting) != 1 || line.running[0].turn.weight == 0 {
			t.Errorf("the line has moved")
		}
		return true
	})
	b.expectOrder(0)
}

func TestEndlessLaunchStopsCounting(t *testing.T) {
	newBench(t)
	for range 20 {
		if err := Run(t.Context(), nil, &job{units: 2, unit: func(*job, int64) error { return nil }}, 2, paceOf(2*quickLaunch)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCallersKeepTheirPlaceAFewTimes(t *testing.T) {
	watcher.Lock()
	defer watcher.Unlock()
	ours, other := make(chan struct{}), make(chan struct{})
	// With an endless launch under way, whoever is in the line stays there.
	holder := &run{turn: turn{weight: 1 << 20, started: now() + time.Hour}}
	line.running, line.waiting = []*run{holder}, []*run{{turn: turn{caller: other}}}
	defer func() { line.running, line.waiting = nil, nil; clear(line.left[:]) }()

	p := placeFor(ours)
	first := p.ticket
	for round := 1; round <= maxReturns+1; round++ {
		r := &run{turn: turn{place: p, started: 1, caller: ours}}
		line.running = append(line.running, r)
		leaveLine(r)
		line.left[line.leavers].at += time.Hour // however slowly this test runs
		if placeFor(other).ticket == first {
			t.Fatalf("another caller has taken the place")
		}
		if p = placeFor(ours); (p.ticket == first) != (round <= maxReturns) {
			t.Errorf("return %d has ticket %d, and the first was %d", round, p.ticket, first)
		}
	}
}

// A launch that waits may be cancelled, and must then have written nothing.
func TestLaunchThatHasBegunDoesNotWait(t *testing.T) {
	b := newBench(t)
	pace := new(Pace)
	pace.record(2, float64(shortLaunch/2)) // so the caller starts alone
	pace.scouting.Store(true)
	var ended atomic.Bool
	b.callers.Go(func() {
		_ = Run(t.Context(), nil, &job{units: 2, unit: func(*job, int64) error { time.Sleep(2 * shortLaunch); return nil }}, 2, pace)
		ended.Store(true)
	})
	await(func() bool {
		if len(line.waiting) > 0 {
			t.Errorf("it waits with half of its work done")
		}
		return ended.Load() || t.Failed()
	})
}
