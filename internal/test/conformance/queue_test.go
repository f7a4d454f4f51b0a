package conformance

import (
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

func TestQueueOrder(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, q := r.kernel(slowSource), Must(r.dev.NewQueue())
		a, b := Must(cleat.Alloc[uint32](r.dev, 1)), Must(cleat.Alloc[uint32](r.dev, 1))
		var want uint32
		for i := range uint32(200) {
			Check(r, q.Launch(k, cleat.Grid(1), a, i))
			want = slowResult(want, i)
		}
		Check(r, q.Copy(b, a))
		Check(r, q.Wait(r.ctx))
		Equal(r, read(r, b), want)
	})
}

func TestBlockingCallsSeeQueuedWork(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, rounds := r.slowKernel(briefly)
		want := slowResult(0, rounds)
		queued := func() (*cleat.Buffer[uint32], *cleat.Queue) {
			b, q := Must(cleat.Alloc[uint32](r.dev, 1)), Must(r.dev.NewQueue())
			Check(r, q.Launch(k, cleat.Grid(1), b, rounds))
			return b, q
		}
		b, _ := queued()
		Equal(r, read(r, b), want)

		b, _ = queued()
		Check(r, b.Write(r.ctx, []uint32{5}))
		Equal(r, read(r, b), 5)

		b, _ = queued()
		r.run(k, cleat.Grid(1), b, 3)
		Equal(r, read(r, b), slowResult(want, 3))

		b, q := queued()
		Check(r, q.Close())
		dst := Must(cleat.Alloc[uint32](r.dev, 1))
		Check(r, cleat.Copy(r.ctx, dst, b))
		Equal(r, read(r, dst), want)
	})
}

func TestEvents(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, rounds := r.slowKernel(briefly)
		first, later := Must(r.dev.NewQueue(cleat.Profiling())), Must(r.dev.NewQueue())
		a, b := Must(cleat.Alloc[uint32](r.dev, 1)), Must(cleat.Alloc[uint32](r.dev, 1))
		e := Must(first.LaunchEvent(k, cleat.Grid(1), a, rounds))
		Check(r, later.After(e))
		Check(r, later.Copy(b, a))
		mark := Must(later.Mark())
		Check(r, mark.Wait(r.ctx))
		Equal(r, read(r, b), slowResult(0, rounds))

		if times := Must(e.Times(r.ctx)); times.Queued > times.Start || times.Elapsed() <= 0 {
			r.Errorf("the times are out of order: %+v", times)
		}
		Refused(r, Second(mark.Times(r.ctx)), "Profiling")
		foreign := Must(r.open().NewQueue())
		Refused(r, foreign.After(e), "another device")
		Refused(r, foreign.Launch(k, cleat.Grid(1), a, 1), "another device")
		Refused(r, foreign.Copy(b, a), "another device")
	})
}

func TestQueuedSlices(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		slow, rounds := r.slowKernel(briefly)
		k, q, x := r.kernel(saxpySource), Must(r.dev.NewQueue()), []float32{1, 2}
		y := Must(cleat.Alloc[float32](r.dev, 2))
		Check(r, q.Launch(slow, cleat.Grid(1), cleat.In([]uint32{0}), rounds))
		Check(r, q.Launch(k, cleat.Grid(2), 2, x, y, 2))
		clear(x)
		Equal(r, read(r, y), 2, 4)
		Refused(r, q.Launch(k, cleat.Grid(2), 2, y, x, 2), "parameter y", "Buffer")
	})
}
