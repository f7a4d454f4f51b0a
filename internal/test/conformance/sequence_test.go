package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

func (r *rig) record(commands func(q *cleat.Queue) error) *cleat.Sequence {
	r.Helper()
	s, err := r.dev.Record(commands)
	Check(r, err)
	return s
}

func TestQueuedFill(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		const n = 30_000 // several times the seed that a driver doubles
		q := Must(r.dev.NewQueue())
		for _, alloc := range []func(*cleat.Device, int) (*cleat.Buffer[[3]int32], error){cleat.Alloc[[3]int32], cleat.AllocPinned[[3]int32]} {
			odd, want := Must(alloc(r.dev, n)), slices.Repeat([][3]int32{{1, 2, 3}}, n)
			want[0], want[n-1] = [3]int32{}, [3]int32{}
			Check(r, Must(odd.Slice(1, n-1)).QueueFill(q, want[1]))
			Equal(r, read(r, odd), want...)
		}
		b := Must(cleat.Alloc[int32](r.dev, 3))
		Check(r, errors.Join(b.QueueFill(q, 7), Must(b.Slice(1, 2)).QueueFill(q, 8), Must(b.Slice(1, 1)).QueueFill(q, 9)))
		Equal(r, read(r, b), 7, 8, 7)
		Refused(r, b.QueueFill(Must(r.open().NewQueue()), 1), "another device")
		Refused(r, b.QueueFill(nil, 1), "nil")
	})
}

func positiveIsWrong(report []int32) error {
	if report[0] > 0 {
		return fmt.Errorf("the report has %d", report[0])
	}
	return nil
}

func TestVerifyAndReclaim(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, q, report := r.kernel(addSource), Must(r.dev.NewQueue()), Must(cleat.Alloc[int32](r.dev, 1))
		free := func(want bool) {
			r.Helper()
			Equal(r, []bool{cleat.Reclaim(report)}, want)
		}
		free(true)
		for range 2 {
			Check(r, q.Launch(k, cleat.Grid(1), report, 2))
			free(false)
			Check(r, cleat.Verify(q, report, positiveIsWrong))
		}
		Equal(r, read(r, report), 4)
		free(false)
		cancelled, cancel := context.WithCancel(r.ctx)
		cancel()
		Is(r, q.Wait(cancelled), context.Canceled)
		Refused(r, q.Wait(r.ctx), "the report has 4")
		free(true)
		Equal(r, read(r, report), 0)
		Check(r, errors.Join(report.Fill(r.ctx, 1), q.Wait(r.ctx))) // it was for one Wait

		s := r.record(func(q *cleat.Queue) error {
			return errors.Join(q.Launch(k, cleat.Grid(1), report, 2), cleat.Verify(q, report, positiveIsWrong))
		})
		Refused(r, s.Run(r.ctx), "the report has 3")
		Check(r, errors.Join(report.Fill(r.ctx, -2), s.Run(r.ctx), q.Replay(s)))
		Refused(r, q.Wait(r.ctx), "the report has 2")
		free(false)
		Check(r, s.Close())
		free(true)
	})
}

func TestSequenceRepeats(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		add, saxpy, slow := r.kernel(addSource), r.kernel(saxpySource), r.kernel(slowSource)
		count, copied := Must(cleat.Alloc[int32](r.dev, 3)), Must(cleat.Alloc[int32](r.dev, 3))
		x, y := []float32{1, 2}, Must(cleat.Alloc[float32](r.dev, 2))
		s := r.record(func(q *cleat.Queue) error {
			return errors.Join(
				q.Launch(add, cleat.Grid(3), count, 1),
				q.Launch(add, cleat.Grid(2), Must(count.Slice(1, 3)), 10), // no driver can align it
				q.Launch(add, cleat.Grid(0), count, 100),
				q.Copy(copied, count),
				Must(copied.Slice(2, 3)).QueueFill(q, -1),
				q.Launch(saxpy, cleat.Grid(2), 2, x, y, 2))
		})
		clear(x)
		Equal(r, read(r, count), 0, 0, 0)
		Check(r, s.Run(r.ctx))
		Equal(r, read(r, copied), 1, 11, -1)

		q := Must(r.dev.NewQueue())
		twice := r.record(func(q *cleat.Queue) error { return errors.Join(q.Replay(s), q.Replay(s)) })
		Check(r, errors.Join(q.Replay(s), q.Replay(twice), twice.Run(r.ctx)))
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() { Check(r, s.Run(r.ctx)) })
		}
		group.Wait()
		Check(r, errors.Join(q.Replay(s), s.Close()))
		Equal(r, read(r, copied), 11, 121, -1)
		Equal(r, read(r, y), 22, 44)
		Is(r, s.Run(r.ctx), cleat.ErrClosed)
		Is(r, twice.Run(r.ctx), cleat.ErrClosed)
		Check(r, r.record(func(*cleat.Queue) error { return nil }).Run(r.ctx))

		state := Must(cleat.Alloc[uint32](r.dev, 1))
		s = r.record(func(q *cleat.Queue) error { return q.Launch(slow, cleat.Grid(1), state, 3) })
		Check(r, errors.Join(s.Run(r.ctx), state.Close()))
		Is(r, s.Run(r.ctx), cleat.ErrClosed)
		Is(r, q.Replay(s), cleat.ErrClosed)
	})
}

func TestSequenceStartsFromItsSlices(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, out := r.kernel("kernel void k(global int *in, global int *out) { *out = ++*in; }"), Must(cleat.Alloc[int32](r.dev, 1))
		s := r.record(func(q *cleat.Queue) error { return q.Launch(k, cleat.Grid(1), cleat.In([]int32{5}), out) })
		Check(r, errors.Join(s.Run(r.ctx), s.Run(r.ctx)))
		Equal(r, read(r, out), 6)
	})
}

func TestRecordingRefuses(t *testing.T) {
	r := builtinRig(t)
	k, b := r.kernel(addSource), Must(cleat.Alloc[int32](r.dev, 1))
	event := Must(Must(r.dev.NewQueue()).Mark())
	elsewhere := builtinRig(t).record(func(*cleat.Queue) error { return nil })
	for _, c := range []struct {
		want    string
		command func(q *cleat.Queue) error
	}{
		{"parameter add", func(q *cleat.Queue) error { return q.Launch(k, cleat.Grid(1), b, 0.5) }},
		{"use a Buffer", func(q *cleat.Queue) error { return q.Launch(k, cleat.Grid(1), []int32{1}, 1) }},
		{"overlap", func(q *cleat.Queue) error { return q.Copy(b, b) }},
		{"no events", func(q *cleat.Queue) error { return Second(q.LaunchEvent(k, cleat.Grid(1), b, 1)) }},
		{"no events", func(q *cleat.Queue) error { return Second(q.Mark()) }},
		{"no events", func(q *cleat.Queue) error { return q.After(event) }},
		{"cannot be waited for", func(q *cleat.Queue) error { return q.Wait(r.ctx) }},
		{"another device", func(q *cleat.Queue) error { return q.Replay(elsewhere) }},
		{"nil", func(q *cleat.Queue) error { return q.Replay(nil) }},
	} {
		_, err := r.dev.Record(func(q *cleat.Queue) error {
			Refused(r, c.command(q), c.want)
			return nil // Record does not depend on being told
		})
		Refused(r, err, c.want)
	}
	var kept *cleat.Queue
	r.record(func(q *cleat.Queue) error { kept = q; return nil })
	Is(r, kept.Launch(k, cleat.Grid(1), b, 1), cleat.ErrClosed)
	Is(r, Second(r.dev.Record(func(*cleat.Queue) error { return context.Canceled })), context.Canceled)
	Refused(r, Second(r.dev.Record(nil)), "nil")
	Equal(r, read(r, b), 0)
}

func TestSequenceReportsPanicsAndAllocatesNothing(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k := Must(newProbes(r.ctx, r.dev))
		x, count := Must(cleat.Upload(r.dev, []int32{0, 1})), Must(cleat.Alloc[int32](r.dev, 1))
		report := Must(cleat.Alloc[int32](r.dev, 1))
		s := r.record(func(q *cleat.Queue) error {
			return errors.Join(k.QueueOverrun(q, cleat.Grid(1), count), k.QueueMishap(q, cleat.Grid(1), 1, 0, x),
				k.QueueOverrun(q, cleat.Grid(1), count), cleat.Verify(q, report, positiveIsWrong))
		})
		q := Must(r.dev.NewQueue())
		for _, run := range []func() error{
			func() error { return s.Run(r.ctx) },
			func() error { return errors.Join(q.Replay(s), q.Wait(r.ctx)) },
		} {
			Check(r, x.Fill(r.ctx, 0))
			if f, ok := errors.AsType[*cleat.Fault](run()); !ok || f.Kernel != "mishap" || f.Kind != cleat.Panic {
				r.Fatalf("got %v, want mishap's division by zero", f)
			}
			Check(r, errors.Join(x.Fill(r.ctx, 1), count.Fill(r.ctx, 0), run()))
			Equal(r, read(r, count), 2)
		}
		if !raceDetector && !r.simulated() && !r.traits().Remote {
			Equal(r, []float64{testing.AllocsPerRun(200, func() { Check(r, s.Run(r.ctx)) })}, 0)
		}
	})
}

func TestCancelSequence(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, rounds := r.slowKernel(aWhile)
		b := Must(cleat.Alloc[uint32](r.dev, 1))
		s := r.record(func(q *cleat.Queue) error {
			return errors.Join(q.Launch(k, cleat.Grid(1), b, rounds), b.QueueFill(q, 9))
		})
		Is(r, s.Run(soon(r)), context.DeadlineExceeded)
		Check(r, b.Write(r.ctx, []uint32{6})) // on a driver this comes after the cancelled steps
		Equal(r, read(r, b), 6)
		Check(r, s.Run(r.ctx))
		Equal(r, read(r, b), 9)
	})
}
