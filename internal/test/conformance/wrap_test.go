package conformance

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"
	"unsafe"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// pageAligned returns 0, 1, 2 and so on, at an address that every driver can work in.
func pageAligned(n int) []int32 {
	s := make([]int32, n+1024)
	s = s[-uintptr(unsafe.Pointer(&s[0]))%4096/4:][:n]
	copy(s, iota32(n))
	return s
}

func TestWrap(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, q := r.kernel(addSource), Must(r.dev.NewQueue())
		for _, first := range []int{0, 1} { // a driver must copy the second
			data := pageAligned(100)[first:]
			want := slices.Clone(data)
			b := Must(cleat.Wrap(r.dev, data))
			inPlace := r.info.Kind == cleat.Builtin || r.info.Kind == cleat.CPU && first == 0 && !r.traits().Remote
			Check(r, b.Map(r.ctx, func(v []int32) error {
				if inPlace && &v[0] != &data[0] {
					r.Errorf("the data was copied")
				}
				return nil
			}))
			for range 50 {
				Check(r, q.Launch(k, cleat.Grid(len(data)), b, 2))
			}
			Check(r, b.Close()) // nothing else waits for the queue
			for i := range want {
				want[i] += 100
			}
			Equal(r, data, want...)
			Is(r, b.Fill(r.ctx, 0), cleat.ErrClosed)
			Check(r, b.Close())
		}
		Check(r, Must(cleat.Wrap[int32](r.dev, nil)).Close())
		Refused(r, Second(cleat.Wrap(r.dev, []*int{nil})), "pointer")
		Is(r, Second(cleat.Wrap(nil, []int32{1})), cleat.ErrNoDevice)
	})
}

func TestWrapCloseWaitsForCalls(t *testing.T) {
	r := builtinRig(t)
	data, started := []int32{0}, make(chan struct{})
	b := Must(cleat.Wrap(r.dev, data))
	Check(r, r.dev.Register("late", func(_ *cleat.Work, v []int32) {
		close(started)
		for Second(b.Slice(0, 0)) == nil { // until Close has begun
			runtime.Gosched() // WebAssembly has no preemption
		}
		for range 10_000 { // a second Close that did not wait would have returned by now
			runtime.Gosched()
		}
		v[0] = 5
	}))
	var group sync.WaitGroup
	group.Go(func() { Check(r, Must(r.program("").Kernel("late")).Run(r.ctx, cleat.Grid(1), b)) })
	<-started
	for range 2 {
		group.Go(func() {
			Check(r, b.Close())
			Equal(r, data, 5)
		})
	}
	group.Wait()
}

func TestOffsets(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		whole := Must(cleat.Upload(r.dev, iota32(6)))
		b, two := Must(whole.Slice(1, 5)), make([]int32, 2)
		Check(r, errors.Join(b.WriteAt(r.ctx, []int32{-1, -2}, 2), b.ReadAt(r.ctx, two, 1), b.ReadAt(r.ctx, nil, 4)))
		Equal(r, two, 2, -1)
		for _, offset := range []int{-1, 3, math.MaxInt, math.MinInt} {
			Refused(r, b.WriteAt(r.ctx, two, offset), "out of range")
			Refused(r, b.ReadAt(r.ctx, two, offset), "out of range")
		}
		Equal(r, read(r, whole), 0, 1, 2, -1, -2, 5)
		Check(r, b.Close())
		Is(r, b.ReadAt(r.ctx, two, 0), cleat.ErrClosed)
	})
}

func TestGrowable(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, q, all := r.kernel(addSource), Must(r.dev.NewQueue()), iota32(500)
		g := Must(cleat.NewGrowable[int32](r.dev, 0))
		Check(r, g.Append(r.ctx, -10, -9, -8))
		early := Must(g.View())
		Check(r, q.Launch(k, cleat.Grid(3), early, 10)) // the move must wait for it

		// Every view is a whole prefix, whatever is being appended.
		var group sync.WaitGroup
		Check(r, g.Append(r.ctx, 3))
		group.Go(func() {
			for range 20 {
				v := Must(g.View())
				Equal(r, read(r, v), all[:v.Len()]...)
				Check(r, v.Close())
			}
		})
		for chunk := range slices.Chunk(all[4:], 31) {
			Check(r, g.Append(r.ctx, chunk...))
		}
		group.Wait()

		cancelled, cancel := context.WithCancel(r.ctx)
		cancel()
		Is(r, g.Append(cancelled, all...), context.Canceled)
		last := Must(g.View())
		Equal(r, []int{g.Len()}, len(all))
		Check(r, g.Close())
		Is(r, g.Append(r.ctx, 1), cleat.ErrClosed)
		Is(r, Second(g.View()), cleat.ErrClosed)
		Equal(r, read(r, early), 0, 1, 2)
		Equal(r, read(r, last), all...)

		// The last view frees the memory, and so closes what was sliced from it.
		part := Must(early.Slice(0, 1))
		Check(r, early.Close())
		Is(r, part.Fill(r.ctx, 0), cleat.ErrClosed)
	})
}
