package algo

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
)

// onQueue returns a new queue, and the rig's engine on it.
func (r *rig) onQueue() (*cleat.Queue, *Engine) {
	q := must(r.e.dev.NewQueue())
	r.Cleanup(func() { q.Close() })
	return q, r.e.On(q)
}

// block holds up a queue of the built-in device until release is called.
func (r *rig) block(q *cleat.Queue, name string) (release func()) {
	gate := make(chan struct{})
	r.check(r.e.dev.Register(name, func(*cleat.Work) { <-gate }))
	k := must(must(r.e.dev.Compile(r.ctx, cleat.Text(""))).Kernel(name))
	r.check(q.Launch(k, cleat.Grid(1)))
	return func() { close(gate) }
}

func (r *rig) errorHas(err error, want string) {
	r.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		r.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestQueuedCallsAgree(t *testing.T) {
	onEveryTarget(t, func(r *rig) {
		const n = 5000
		q, e := r.onQueue()
		values := tabulate(n, func(int) uint8 { return uint8(r.rnd.IntN(256)) })
		x, counts := upload(r, values), dirty[int64](r, 256)
		r.check(Sort(r.ctx, e, x)) // with an odd number of passes, it ends in a copy
		r.check(Histogram(r.ctx, e, counts, x, 0, 255))
		least := must(Min(r.ctx, e, x))
		r.check(q.Wait(r.ctx))

		slices.Sort(values)
		want := make([]int64, 256)
		for _, v := range values {
			want[v]++
		}
		expectOne(r, "Min", n, least, values[0])
		expect(r, "Sort", download(r, x), values, equal)
		expect(r, "Histogram", download(r, counts), want, equal)
	})
}

func TestFaultsInDataComeFromWait(t *testing.T) {
	onEveryTarget(t, func(r *rig) {
		const want = "algo.Gather: index[1] is 18446744073709551615, but src has 3 elements"
		q, e := r.onQueue()
		other, elsewhere := r.onQueue()
		src, dst, fine := upload(r, []uint8{5, 6, 7}), dirty[uint8](r, 2), dirty[uint8](r, 2)
		good, bad := upload(r, []uint64{2, 0}), upload(r, []uint64{0, math.MaxUint64})

		r.check(Gather(r.ctx, e, dst, src, bad))
		r.errorHas(second(Min(r.ctx, e, dst)), want)
		// It belongs to that queue alone, even once its commands have ended.
		r.check(Gather(r.ctx, r.e, fine, src, good))
		r.check(errors.Join(Gather(r.ctx, elsewhere, fine, src, good), other.Wait(r.ctx)))
		r.errorHas(q.Wait(r.ctx), want)
		expect(r, "dst", download(r, dst), []uint8{77, 77}, equal)

		r.check(errors.Join(Gather(r.ctx, e, dst, src, good), q.Wait(r.ctx)))
		expect(r, "dst", download(r, dst), []uint8{7, 5}, equal)

		// A fault that nobody asked for does not haunt later calls.
		r.check(Gather(r.ctx, e, dst, src, bad))
		download(r, dst)
		q.Close()
		r.errorHas(Gather(r.ctx, r.e, dst, src, bad), want)
		r.check(Gather(r.ctx, r.e, dst, src, good))
		r.check(errors.Join(Gather(r.ctx, elsewhere, dst, src, good), other.Wait(r.ctx)))
	})
}

func TestQueuesKeepTheirWorkingMemory(t *testing.T) {
	r := onBuiltin(t)
	descending := tabulate(9000, func(i int) int32 { return int32(-i) })
	x, y := upload(r, descending), upload(r, descending)
	q, e := r.onQueue()
	release := r.block(q, "gate")
	r.check(Sort(r.ctx, e, x)) // none of these would return if it waited
	one := slices.Clone(r.e.idle)
	r.check(Sort(r.ctx, e, x))
	r.check(Transpose(r.ctx, e, x, upload(r, slices.Sorted(slices.Values(descending))), 90, 100))
	r.check(Sort(r.ctx, e, x))
	if !slices.Equal(r.e.idle, one) {
		t.Errorf("a queue's later calls took other memory than its first")
	}

	other, elsewhere := r.onQueue()
	r.check(errors.Join(Sort(r.ctx, elsewhere, y), other.Wait(r.ctx), Sort(r.ctx, r.e, y)))
	if len(r.e.idle) != 2*len(one) {
		t.Errorf("two queues have %d pieces of memory, and one had %d", len(r.e.idle), len(one))
	}
	release()
	r.check(q.Wait(r.ctx))
	expect(r, "Sort", download(r, x), download(r, y), equal)

	for range 20 {
		q, e := r.onQueue()
		r.check(errors.Join(Sort(r.ctx, e, x), q.Wait(r.ctx)))
	}
	if len(r.e.idle) != 2*len(one) {
		t.Errorf("queues that came and went have left %d pieces of memory", len(r.e.idle))
	}
}

func TestUnsuitableQueues(t *testing.T) {
	r := onBuiltin(t)
	x := dirty[int32](r, 4)
	closed, _ := r.onQueue()
	closed.Close()
	foreign, _ := onBuiltin(t).onQueue()
	r.errorHas(Sort(r.ctx, r.e.On(nil), x), "algo.Sort: the queue is nil")
	r.errorHas(Sort(r.ctx, r.e.On(closed), x), "use after Close")
	r.errorHas(Sort(r.ctx, r.e.On(foreign), x), "the queue is on another device")
	r.errorHas(Sort(r.ctx, (*Engine)(nil).On(foreign), x), "the engine or its device is nil")
}

func TestCallsAreRecorded(t *testing.T) {
	onEveryTarget(t, func(r *rig) {
		const n = 5000
		x, picked, index := dirty[uint8](r, n), dirty[uint8](r, 2), upload(r, []uint64{0, n - 1})
		s := must(r.e.dev.Record(func(q *cleat.Queue) error {
			e := r.e.On(q)
			// The second sort needs more working memory than the first.
			return errors.Join(Sort(r.ctx, e, picked), Sort(r.ctx, e, x), Gather(r.ctx, e, picked, x, index))
		}))
		defer s.Close()
		for range 2 {
			values := tabulate(n, func(int) uint8 { return uint8(1 + r.rnd.IntN(200)) })
			r.check(errors.Join(x.Write(r.ctx, values), s.Run(r.ctx)))
			expect(r, "the ends", download(r, picked), []uint8{slices.Min(values), slices.Max(values)}, equal)
			r.check(Sort(r.ctx, r.e, dirty[uint8](r, 3*n))) // it must not replace the sequence's memory
		}
		r.check(index.Write(r.ctx, []uint64{0, n}))
		r.errorHas(s.Run(r.ctx), "algo.Gather: index[1] is 5000")
		r.check(errors.Join(index.Fill(r.ctx, 0), s.Run(r.ctx)))
	})
}

func TestWhatCannotBeRecorded(t *testing.T) {
	r := onBuiltin(t)
	x := dirty[float32](r, 4)
	r.errorHas(second(r.e.dev.Record(func(q *cleat.Queue) error { return second(Sum(r.ctx, r.e.On(q), x)) })), "returns a value")
	r.errorHas(second(r.e.dev.Record(func(q *cleat.Queue) error { return Normal(r.ctx, r.e.On(q), x, &Philox{}) })), "the same numbers")
}

// Calls that wait also wait for queued work on their buffers, and fail with it. That
// must not extend to the buffers that an engine keeps for itself.
func TestCallsIgnoreOtherQueues(t *testing.T) {
	r := onBuiltin(t)
	r.check(r.e.dev.Register("fail", func(*cleat.Work) { panic("in another request") }))
	fail := must(must(r.e.dev.Compile(r.ctx, cleat.Text(""))).Kernel("fail"))
	transform := func(e *Engine) error {
		z := must(cleat.Alloc[complex64](e.dev, 23*32)) // it has tables of every kind
		return errors.Join(FFT(r.ctx, e, z, z, 23, 32), InverseRealFFT(r.ctx, e, dirty[float32](r, 23*62), z, 62))
	}
	record := func() *cleat.Sequence {
		return must(r.e.dev.Record(func(q *cleat.Queue) error { return transform(r.e.On(q)) }))
	}
	q, e := r.onQueue()
	r.check(errors.Join(q.Launch(fail, cleat.Grid(1)), transform(e), q.Replay(record())))

	other, elsewhere := r.onQueue()
	r.check(transform(r.e))
	r.check(record().Run(r.ctx))
	r.check(errors.Join(transform(elsewhere), other.Wait(r.ctx)))
	r.errorHas(q.Wait(r.ctx), "in another request")
}

func TestCallsAtOnceShareTheFaultsOfTheirQueue(t *testing.T) {
	r := onBuiltin(t)
	q, e := r.onQueue()
	x, dst := upload(r, []int32{5}), dirty[int32](r, 1)
	r.check(Gather(r.ctx, e, dst, x, x))

	underWay := begin(r.ctx, e, "Gather") // as if on another goroutine
	underWay.faults("none")
	r.errorHas(second(Sum(r.ctx, e, dst)), "index[0] is 5")
	r.check(Gather(r.ctx, e, dst, x, upload(r, []int32{0})))
	r.check(underWay.end())
	for range 2 {
		r.errorHas(second(Sum(r.ctx, e, dst)), "index[0] is 5")
	}
	r.errorHas(q.Wait(r.ctx), "index[0] is 5")

	r.check(Gather(r.ctx, e, dst, x, x))
	underWay = begin(r.ctx, e, "Sum")
	r.check(e.Close())
	underWay.heedQueuedFaults()
	r.errorHas(underWay.end(), "use after Close")
}
