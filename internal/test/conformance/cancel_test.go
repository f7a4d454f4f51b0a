package conformance

import (
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

const (
	briefly = 10 * time.Millisecond
	aWhile  = 300 * time.Millisecond
)

// slowKernel returns slowSource's kernel, and the rounds that take it about d.
func (r *rig) slowKernel(d time.Duration) (*cleat.Kernel, uint32) {
	k, out := r.kernel(slowSource), Must(cleat.Alloc[uint32](r.dev, 1))
	r.run(k, cleat.Grid(1), out, 1)
	last := time.Hour
	for rounds := 1000.0; ; rounds = min(rounds*4, 1<<31) {
		took := time.Hour
		for range 3 {
			start := time.Now()
			r.run(k, cleat.Grid(1), out, rounds)
			took = min(took, time.Since(start))
		}
		// On a busy machine, a time of a few of the scheduler's slices is noise,
		// and so is one that does not follow the rounds.
		if took > 25*time.Millisecond && took > 2*last && took < 8*last || took > d {
			return k, uint32(min(rounds*d.Seconds()/took.Seconds(), 1<<31))
		}
		last = took
	}
}

func soon(r *rig) context.Context {
	ctx, cancel := context.WithTimeout(r.ctx, 5*time.Millisecond)
	r.Cleanup(cancel)
	return ctx
}

func TestCancelledBeforehand(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, v := r.kernel(addSource), []int32{1}
		b := Must(cleat.Upload(r.dev, v))
		ctx, cancel := context.WithCancel(r.ctx)
		cancel()
		for _, err := range []error{
			k.Run(ctx, cleat.Grid(1), b, 1), b.Read(ctx, v), b.Write(ctx, []int32{2}), b.Fill(ctx, 2),
			Must(r.dev.NewQueue()).Wait(ctx), Second(r.dev.Compile(ctx, cleat.Text(addSource))),
		} {
			Is(r, err, context.Canceled)
		}
		Equal(r, read(r, b), 1)
	})
}

func TestCancelLeavesSlicesAlone(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, rounds := r.slowKernel(aWhile)
		v := []uint32{0}
		Is(r, k.Run(soon(r), cleat.Grid(1), v, rounds), context.DeadlineExceeded)
		v[0] = 42
		runtime.GC()
		// On a driver this comes after the cancelled kernel.
		w := []uint32{1}
		r.run(k, cleat.Grid(1), w, 3)
		Equal(r, w, slowResult(1, 3))
		Equal(r, v, 42)
	})
}

func TestCancelledKernelDoesNotOvertake(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, rounds := r.slowKernel(aWhile)
		b, five := Must(cleat.Alloc[uint32](r.dev, 1)), Must(cleat.Upload(r.dev, []uint32{5}))
		q := Must(r.dev.NewQueue())
		Is(r, k.Run(soon(r), cleat.Grid(1), b, rounds), context.DeadlineExceeded)
		Check(r, q.Copy(b, five))
		Equal(r, read(r, b), 5)

		Is(r, k.Run(soon(r), cleat.Grid(1), b, rounds), context.DeadlineExceeded)
		Check(r, b.Write(r.ctx, []uint32{6}))
		r.run(k, cleat.Grid(1), five, 0)
		Equal(r, read(r, b), 6)
	})
}

func TestCancelledWaitsLeaveWorkRunning(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		if r.simulated() {
			r.Skip("the simulator takes one call at a time")
		}
		k, rounds := r.slowKernel(aWhile)
		b, q, v := Must(cleat.Alloc[uint32](r.dev, 1)), Must(r.dev.NewQueue()), []uint32{7}
		e := Must(q.LaunchEvent(k, cleat.Grid(1), b, rounds))
		Is(r, q.Wait(soon(r)), context.DeadlineExceeded)
		Is(r, e.Wait(soon(r)), context.DeadlineExceeded)
		Is(r, b.Read(soon(r), v), context.DeadlineExceeded)
		Check(r, q.Wait(r.ctx))
		Equal(r, read(r, b), slowResult(0, rounds))
		Equal(r, v, 7)
	})
}

func TestCloseAfterCancel(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, rounds := r.slowKernel(aWhile)
		b := Must(cleat.Alloc[uint32](r.dev, 1))
		Is(r, k.Run(soon(r), cleat.Grid(1), b, rounds), context.DeadlineExceeded)
		Check(r, r.dev.Close())
		// The kernel ends, and its objects are freed, while the next device works.
		r.dev = r.open()
		v := []uint32{0}
		r.run(r.kernel(slowSource), cleat.Grid(1), v, rounds)
		Equal(r, v, slowResult(0, rounds))
	})
}

func TestCancelCompile(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		ctx, cancel := context.WithCancel(r.ctx)
		go cancel()
		// The define is new to a driver's cache.
		if _, err := r.dev.Compile(ctx, cleat.Text(addSource), cleat.Define("NOW", time.Now().UnixNano())); err != nil {
			Is(r, err, context.Canceled)
		}
		Check(r, r.dev.Close())
		r.dev = r.open()
		v := []int32{1}
		r.run(r.kernel(addSource), cleat.Grid(1), v, 1)
		Equal(r, v, 2)
	})
}

// A driver that shares the host's memory could work in a large slice itself, and
// then could not be left.
func TestDeadlineHoldsAfterBriefLaunches(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, rounds := r.slowKernel(aWhile)
		v := make([]uint32, 1<<18)
		for range 3 {
			r.run(k, cleat.Grid(1), v, 0)
		}
		Is(r, k.Run(soon(r), cleat.Grid(1), v, rounds), context.DeadlineExceeded)
		r.run(k, cleat.Grid(1), []uint32{0}, 0) // on a driver this comes after the cancelled kernel
		Equal(r, v[:1], 0)
	})
}
