package cleat_test

import (
	"testing"

	"github.com/cleat-go/cleat"
)

func TestQueueOrder(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, q := r.kernel(slowSource), must(r.dev.NewQueue())
		a, b := must(cleat.Alloc[uint32](r.dev, 1)), must(cleat.Alloc[uint32](r.dev, 1))
		var want uint32
		for i := range uint32(200) {
			check(r, q.Launch(k, cleat.Grid(1), a, i))
			want = slowResult(want, i)
		}
		check(r, q.Copy(b, a))
		check(r, q.Wait(r.ctx))
		equal(r, read(r, b), want)
	})
}

func TestBlockingCallsSeeQueuedWork(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, rounds := r.slowKernel(briefly)
		want := slowResult(0, rounds)
		queued := func() (*cleat.Buffer[uint32], *cleat.Queue) {
			b, q := must(cleat.Alloc[uint32](r.dev, 1)), must(r.dev.NewQueue())
			check(r, q.Launch(k, cleat.Grid(1), b, rounds))
			return b, q
		}
		b, _ := queued()
		equal(r, read(r, b), want)

		b, _ = queued()
		check(r, b.Write(r.ctx, []uint32{5}))
		equal(r, read(r, b), 5)

		b, _ = queued()
		r.run(k, cleat.Grid(1), b, 3)
		equal(r, read(r, b), slowResult(want, 3))

		b, q := queued()
		check(r, q.Close())
		dst := must(cleat.Alloc[uint32](r.dev, 1))
		check(r, cleat.Copy(r.ctx, dst, b))
		equal(r, read(r, dst), want)
	})
}

func TestEvents(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, rounds := r.slowKernel(briefly)
		first, later := must(r.dev.NewQueue(cleat.Profiling())), must(r.dev.NewQueue())
		a, b := must(cleat.Alloc[uint32](r.dev, 1)), must(cleat.Alloc[uint32](r.dev, 1))
		e := must(first.LaunchEvent(k, cleat.Grid(1), a, rounds))
		check(r, later.After(e))
		check(r, later.Copy(b, a))
		mark := must(later.Mark())
		check(r, mark.Wait(r.ctx))
		equal(r, read(r, b), slowResult(0, rounds))

		if times := must(e.Times(r.ctx)); times.Queued > times.Start || times.Elapsed() <= 0 {
			r.Errorf("the times are out of order: %+v", times)
		}
		refused(r, second(mark.Times(r.ctx)), "Profiling")
		foreign := must(r.open().NewQueue())
		refused(r, foreign.After(e), "another device")
		refused(r, foreign.Launch(k, cleat.Grid(1), a, 1), "another device")
		refused(r, foreign.Copy(b, a), "another device")
	})
}

func TestQueuedSlices(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		slow, rounds := r.slowKernel(briefly)
		k, q, x := r.kernel(saxpySource), must(r.dev.NewQueue()), []float32{1, 2}
		y := must(cleat.Alloc[float32](r.dev, 2))
		check(r, q.Launch(slow, cleat.Grid(1), cleat.In([]uint32{0}), rounds))
		check(r, q.Launch(k, cleat.Grid(2), 2, x, y, 2))
		clear(x)
		equal(r, read(r, y), 2, 4)
		refused(r, q.Launch(k, cleat.Grid(2), 2, y, x, 2), "parameter y", "Buffer")
	})
}
