//go:build linux

package faulty

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cleat-go/cleat"
)

// A soaker is what many goroutines use and close under each other's feet.
type soaker struct {
	devices [2]atomic.Pointer[cleat.Device]
	pool    atomic.Pointer[cleat.Pool]
	jobs    []job

	succeeded, cancelled, closed atomic.Int64
}

func (s *soaker) reopen(i int) {
	if i == len(s.devices) {
		s.pool.Swap(openPool()).Close()
		return
	}
	s.devices[i].Swap(must(cleat.Open(cleat.Select([]string{"builtin", "pocl"}[i])))).Close()
}

// step does one random thing, perhaps with a context that soon ends.
func (s *soaker) step(ctx context.Context, rng *rand.Rand) error {
	if rng.IntN(4) == 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(rng.ExpFloat64()*float64(2*time.Millisecond)))
		defer cancel()
	}
	dev := s.devices[rng.IntN(2)].Load()
	switch n := rng.IntN(1000); {
	case n < 2:
		s.reopen(rng.IntN(len(s.devices) + 1))
		return nil
	case n < 10:
		return build(ctx, s.devices[0].Load(), rng.Int())
	case n < 12:
		return build(ctx, dev, rng.IntN(3)) // PoCL's own cache makes these short
	case n < 400:
		return s.jobs[rng.IntN(len(s.jobs))](ctx, s.pool.Load())
	}
	return launch(ctx, dev, rng)
}

func build(ctx context.Context, dev *cleat.Device, n int) error {
	prog, err := dev.Compile(ctx, cleat.Text(source), cleat.Define("UNUSED", n))
	if err != nil {
		return err
	}
	defer prog.Close()
	k, err := prog.Kernel("stir")
	if err != nil || dev.Info().Kind != cleat.Builtin {
		return errors.Join(err, k.Close())
	}
	defer k.Close()
	return k.Run(ctx, stirGrid, noise(items), noise(items), noise(items), 1)
}

// launch queues kernels, and closes or forgets their objects at any moment.
func launch(ctx context.Context, dev *cleat.Device, rng *rand.Rand) error {
	k, err0 := compiled(ctx, dev)
	v, err1 := cleat.Upload(dev, noise(items))
	old, err2 := cleat.Alloc[uint32](dev, items)
	q, err3 := dev.NewQueue()
	if rng.IntN(8) != 0 {
		defer func() { v.Close(); old.Close(); q.Close() }()
	}
	if err := errors.Join(err0, err1, err2, err3); err != nil {
		return err
	}
	got := make([]uint32, items)
	return inTurn(
		func() error { return k.stir.Run(ctx, stirGrid, v, noise(items), old, 1) },
		func() error {
			e, err := q.LaunchEvent(k.stir, stirGrid, v, noise(items), old, 1)
			return errors.Join(err, e.Close(), old.Close(), q.Close())
		},
		func() error { return v.Read(ctx, got) },
		func() error { return same(got, stirred(items, 2)) },
	)
}

// round runs 64 goroutines for a while, and closes everything.
func (s *soaker) round(t *testing.T, seed int, length time.Duration) {
	for i := range len(s.devices) + 1 {
		s.reopen(i)
	}
	end := time.Now().Add(length)
	var wg sync.WaitGroup
	for g := range 64 {
		wg.Go(func() {
			for rng := rand.New(rand.NewPCG(uint64(seed), uint64(g))); time.Now().Before(end) && !t.Failed(); {
				switch err := s.step(t.Context(), rng); {
				case err == nil:
					s.succeeded.Add(1)
				case errors.Is(err, context.DeadlineExceeded):
					s.cancelled.Add(1)
				case errors.Is(err, cleat.ErrClosed):
					s.closed.Add(1)
				default:
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	if status := s.pool.Load().Status()[0]; status.Failed > 0 {
		t.Errorf("a healthy driver failed: %v", status.LastError)
	}
	check(t, errors.Join(s.pool.Load().Close(), s.devices[0].Load().Close(), s.devices[1].Load().Close()))
}

// A footprint is what the process holds between rounds.
type footprint struct{ heapKiB, mallocKiB, residentKiB, files int }

func measure(f fixture) footprint {
	runtime.GC()
	debug.FreeOSMemory()
	f.call("trim")
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	var size, pages int
	fmt.Sscan(string(must(os.ReadFile("/proc/self/statm"))), &size, &pages)
	return footprint{int(m.HeapAlloc >> 10), int(f.call("malloced") >> 10), pages * os.Getpagesize() >> 10, len(must(os.ReadDir("/proc/self/fd")))}
}

func TestSoak(t *testing.T) {
	onFixtureAs(t, "gpu", func(t *testing.T, f fixture) {
		s := &soaker{jobs: []job{onSlices(items), onQueue, onImage, inTiles(24, 20, 3000, nil), inPlace, onSlices(1 << 16)}}
		large, rounds, goroutines := onSlices(1<<20), min(max(3, int(*soak/(5*time.Second))), 20), runtime.NumGoroutine()
		var prints []footprint
		for i := range rounds {
			pool := openPool()
			check(t, errors.Join(large(t.Context(), pool), pool.Close()))
			s.round(t, i, *soak/time.Duration(rounds))
			f.wantObjects(t, 0, fmt.Sprint("round ", i))
			if !eventually(func() bool { return runtime.NumGoroutine() <= goroutines }) {
				t.Fatalf("round %d: %d goroutines, from %d", i, runtime.NumGoroutine(), goroutines)
			}
			prints = append(prints, measure(f))
			t.Logf("round %d: %+v", i, prints[i])
		}
		t.Logf("%d steps succeeded, %d were cancelled, %d met a Close", s.succeeded.Load(), s.cancelled.Load(), s.closed.Load())
		// The first rounds fill caches. Resident memory is only logged: it also
		// counts what the race detector keeps.
		first, last := prints[rounds/3], prints[rounds-1]
		if last.heapKiB > first.heapKiB+2048 || last.files > first.files || last.mallocKiB > first.mallocKiB+8192 {
			t.Errorf("the process grew from %+v to %+v", first, last)
		}
		if s.succeeded.Load() == 0 {
			t.Error("nothing succeeded")
		}
	})
}
