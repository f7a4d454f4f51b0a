package sched

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cleat-go/cleat/internal/ir/launch"
)

type job struct {
	units   int64
	unit    func(j *job, i int64) error
	stopped atomic.Bool
}

func (j *job) Units() int64 { return j.units }
func (j *job) Stop()        { j.stopped.Store(true) }
func (j *job) Release()     {}

func (j *job) Run(lo, hi int64) error {
	for i := lo; i < hi && !j.stopped.Load(); i++ {
		if err := j.unit(j, i); err != nil {
			return err
		}
	}
	return nil
}

func endless(j *job, _ int64) error {
	for !j.stopped.Load() {
		runtime.Gosched()
	}
	return nil
}

func withCores(t *testing.T, n int) {
	old := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(old) })
}

func TestEveryUnitRunsOnce(t *testing.T) {
	withCores(t, 4)
	var callers sync.WaitGroup
	for caller := range 2 * len(offers) {
		callers.Go(func() {
			var pace Pace
			for round := range 200 {
				counts := make([]int, 1+(round*round*31+caller)%3000)
				j := &job{units: int64(len(counts)), unit: func(_ *job, i int64) error { counts[i]++; return nil }}
				if err := Run(t.Context(), nil, j, j.units, &pace); err != nil || slices.Min(counts) != 1 || slices.Max(counts) != 1 {
					t.Errorf("%d units ran %d to %d times: %v", j.units, slices.Min(counts), slices.Max(counts), err)
					return
				}
			}
		})
	}
	callers.Wait()
}

// Each unit waits for all the others, so the launch ends only on four goroutines.
func TestAllCoresTakePartAndThenRest(t *testing.T) {
	withCores(t, 4)
	for round := range 100 {
		var meeting sync.WaitGroup
		meeting.Add(4)
		j := &job{units: 4, unit: func(*job, int64) error { meeting.Done(); meeting.Wait(); return nil }}
		if err := Run(t.Context(), nil, j, 4, new(Pace)); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(round) * linger / 50)
	}
	for resting := false; !resting; time.Sleep(tick) {
		watcher.Lock()
		resting = !watcher.running && workers.Load() == 0
		watcher.Unlock()
	}
}

func TestCancel(t *testing.T) {
	for _, units := range []int64{1, 1 << 40} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		err := Run(ctx, nil, &job{units: units, unit: endless}, units, new(Pace))
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%d units: %v", units, err)
		}
	}
}

func TestFaults(t *testing.T) {
	withCores(t, 4)
	var later atomic.Bool
	tests := map[string]func(*job, int64) error{
		"unit 1": func(_ *job, i int64) error { // which faults after unit 2
			for i == 1 && !later.Load() {
				runtime.Gosched()
			}
			if i == 0 {
				return nil
			}
			defer later.Store(true)
			return fmt.Errorf("unit %d", i)
		},
		"unit 2": func(j *job, i int64) error { // while the others never end
			if i == 2 {
				return errors.New("unit 2")
			}
			return endless(j, i)
		},
		"internal error: bug": func(*job, int64) error { panic("bug") },
	}
	for want, unit := range tests {
		if err := Run(context.Background(), nil, &job{units: 3, unit: unit}, 3, new(Pace)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func BenchmarkOverhead(b *testing.B) {
	for _, units := range []int64{1, 4, 64} {
		b.Run(fmt.Sprint(units), func(b *testing.B) {
			j := &job{units: units, unit: func(*job, int64) error { return nil }}
			var pace Pace
			b.ReportAllocs()
			for b.Loop() {
				Run(b.Context(), nil, j, units, &pace)
			}
		})
	}
}

// Each unit waits for all the others, and answers the scheduler's calls meanwhile.
func TestUnitsThatWaitForLaterOnes(t *testing.T) {
	for units, want := range map[int64]error{1: nil, MaxWaiting(): nil, MaxWaiting() + 1: ErrStuck} {
		var pulse launch.Pulse
		var arrived atomic.Int64
		meet := func(j *job, _ int64) error {
			arrived.Add(1)
			for answered := uint32(0); arrived.Load() < units && !j.stopped.Load(); time.Sleep(tick) {
				if call := pulse.Call.Load(); call != answered {
					answered = call
					pulse.Answers.Add(1)
				}
			}
			return nil
		}
		if err := RunWaiting(t.Context(), nil, &job{units: units, unit: meet}, &pulse, false); !errors.Is(err, want) {
			t.Errorf("%d units: got %v, want %v", units, err, want)
		}
	}
}
