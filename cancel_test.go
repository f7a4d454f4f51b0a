package cleat_test

import (
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/cleat-go/cleat"
)

const (
	briefly = 10 * time.Millisecond
	aWhile  = 300 * time.Millisecond
)

// slowKernel returns slowSource's kernel, and the rounds that take it about d.
func (r *rig) slowKernel(d time.Duration) (*cleat.Kernel, uint32) {
	k, out := r.kernel(slowSource), must(cleat.Alloc[uint32](r.dev, 1))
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
		b := must(cleat.Upload(r.dev, v))
		ctx, cancel := context.WithCancel(r.ctx)
		cancel()
		for _, err := range []error{
			k.Run(ctx, cleat.Grid(1), b, 1), b.Read(ctx, v), b.Write(ctx, []int32{2}), b.Fill(ctx, 2),
			must(r.dev.NewQueue()).Wait(ctx), second(r.dev.Compile(ctx, cleat.Text(addSource))),
		} {
			is(r, err, context.Canceled)
		}
		equal(r, read(r, b), 1)
	})
}

func TestCancelLeavesSlicesAlone(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, rounds := r.slowKernel(aWhile)
		v := []uint32{0}
		is(r, k.Run(soon(r), cleat.Grid(1), v, rounds), context.DeadlineExceeded)
		v[0] = 42
		runtime.GC()
		// On a driver this comes after the cancelled kernel.
		w := []uint32{1}
		r.run(k, cleat.Grid(1), w, 3)
		equal(r, w, slowResult(1, 3))
		equal(r, v, 42)
	})
}

func TestCancelledKernelDoesNotOvertake(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, rounds := r.slowKernel(aWhile)
		b, five := must(cleat.Alloc[uint32](r.dev, 1)), must(cleat.Upload(r.dev, []uint32{5}))
		q := must(r.dev.NewQueue())
		is(r, k.Run(soon(r), cleat.Grid(1), b, rounds), context.DeadlineExceeded)
		check(r, q.Copy(b, five))
		equal(r, read(r, b), 5)

		is(r, k.Run(soon(r), cleat.Grid(1), b, rounds), context.DeadlineExceeded)
		check(r, b.Write(r.ctx, []uint32{6}))
		r.run(k, cleat.Grid(1), five, 0)
		equal(r, read(r, b), 6)
	})
}

func TestCancelledWaitsLeaveWorkRunning(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		if r.simulated() {
			r.Skip("the simulator takes one call at a time")
		}
		k, rounds := r.slowKernel(aWhile)
		b, q, v := must(cleat.Alloc[uint32](r.dev, 1)), must(r.dev.NewQueue()), []uint32{7}
		e := must(q.LaunchEvent(k, cleat.Grid(1), b, rounds))
		is(r, q.Wait(soon(r)), context.DeadlineExceeded)
		is(r, e.Wait(soon(r)), context.DeadlineExceeded)
		is(r, b.Read(soon(r), v), context.DeadlineExceeded)
		check(r, q.Wait(r.ctx))
		equal(r, read(r, b), slowResult(0, rounds))
		equal(r, v, 7)
	})
}

func TestCloseAfterCancel(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, rounds := r.slowKernel(aWhile)
		b := must(cleat.Alloc[uint32](r.dev, 1))
		is(r, k.Run(soon(r), cleat.Grid(1), b, rounds), context.DeadlineExceeded)
		check(r, r.dev.Close())
		// The kernel ends, and its objects are freed, while the next device works.
		r.dev = r.open()
		v := []uint32{0}
		r.run(r.kernel(slowSource), cleat.Grid(1), v, rounds)
		equal(r, v, slowResult(0, rounds))
	})
}

func TestCancelCompile(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		ctx, cancel := context.WithCancel(r.ctx)
		go cancel()
		// The define is new to a driver's cache.
		if _, err := r.dev.Compile(ctx, cleat.Text(addSource), cleat.Define("NOW", time.Now().UnixNano())); err != nil {
			is(r, err, context.Canceled)
		}
		check(r, r.dev.Close())
		r.dev = r.open()
		v := []int32{1}
		r.run(r.kernel(addSource), cleat.Grid(1), v, 1)
		equal(r, v, 2)
	})
}
