package conformance

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"unsafe"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

func TestLargeTransfers(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		var wg sync.WaitGroup
		// Around the sizes where a transfer is cut into chunks, and all at once.
		for _, n := range []int{1<<16 - 1, 1 << 16, 1<<16 + 4, 1<<20 - 1, 1 << 20, 1<<20 + 1, 7<<20 + 12345} {
			wg.Go(func() {
				want := iota32(n)
				b := Must(cleat.Upload(r.dev, want))
				defer b.Close()
				part := Must(b.Slice(3, n))
				Equal(r, read(r, part), want[3:]...)
				Check(r, part.Write(r.ctx, want[:n-3]))
				Equal(r, read(r, b), slices.Concat(want[:3], want[:n-3])...)
			})
		}
		wg.Wait()
	})
}

// Large slices take other ways than small ones: a driver works in them, or
// they go through buffers that are reused.
func TestLargeSlices(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		const n, step = 1 << 20, 1 << 16
		k := r.kernel(`kernel void k(global int *in, global int *out, global int *both, global const int *c) {
			int i = get_global_id(0) << 16;
			out[i] += ++in[i];
			both[i] += c[i];
		}`)
		in, both, out := iota32(n+1), iota32(n), make([]int32, n)
		wantBoth, wantOut := iota32(n), make([]int32, n)
		for round, ctx := range []context.Context{r.ctx, r.ctx, context.Background(), context.Background()} {
			c := in[round%2:][:n] // unaligned and overlapping, every other time
			for i := range out {
				out[i] = -1
			}
			Check(r, k.Run(ctx, cleat.Grid(n/step), cleat.In(in[:n]), cleat.Out(out), both, c))
			for i := 0; i < n; i += step {
				wantOut[i], wantBoth[i] = int32(i+1), wantBoth[i]+c[i]
			}
			// Where c is the same slice as in, it sees the kernel's change.
			for i := 0; i < n && round%2 == 0; i += step {
				wantBoth[i]++
			}
			Equal(r, in, iota32(n+1)...)
			Equal(r, out, wantOut...)
			Equal(r, both, wantBoth...)
		}
	})
}

func TestPinned(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, q := r.kernel(addSource), Must(r.dev.NewQueue())
		p, other := Must(cleat.AllocPinned[int32](r.dev, 4)), Must(cleat.AllocPinned[int32](r.dev, 4))
		b := Must(cleat.Alloc[int32](r.dev, 4))
		Equal(r, read(r, p), 0, 0, 0, 0)
		Check(r, p.Map(r.ctx, func(v []int32) error { copy(v, iota32(4)); return b.Write(r.ctx, v) }))
		Equal(r, read(r, b), 0, 1, 2, 3)
		r.run(k, cleat.Grid(2), Must(p.Slice(1, 3)), 10)
		Check(r, Must(p.Slice(3, 4)).Fill(r.ctx, 7))
		Equal(r, read(r, p), 0, 11, 12, 7)

		Check(r, errors.Join(q.Copy(b, p), q.Launch(k, cleat.Grid(4), b, 1), q.Copy(p, b), q.Launch(k, cleat.Grid(4), p, 1), q.Copy(other, p)))
		Check(r, p.Close())
		Equal(r, read(r, other), 2, 13, 14, 9)

		if r.info.Images {
			img := Must(cleat.AllocImage[int32](r.dev, cleat.ImageSpec{Width: 1, Height: 1}))
			Check(r, errors.Join(cleat.Copy(r.ctx, img, other), other.Write(r.ctx, iota32(4)), cleat.Copy(r.ctx, other, img)))
			Equal(r, read(r, other), 2, 13, 14, 9)
		}
		Equal(r, read(r, Must(cleat.AllocPinned[int32](r.dev, 0))))
	})
}

func TestPinnedOutlivesItsCommands(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		const n = 1 << 20
		k, q := r.kernel(slowSource), Must(r.dev.NewQueue())
		p, b := Must(cleat.AllocPinned[int32](r.dev, n)), Must(cleat.Alloc[int32](r.dev, n))
		Check(r, p.Write(r.ctx, iota32(n)))
		rounds := map[bool]int{true: 1000, false: 1 << 22}[r.simulated()]
		Check(r, errors.Join(q.Launch(k, cleat.Grid(1), Must(cleat.Alloc[uint32](r.dev, 1)), rounds), q.Copy(b, p), p.Close()))
		Equal(r, read(r, b), iota32(n)...)
	})
}

func TestSharedVirtualMemory(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		type node struct{ Next, Value uint64 }
		list, err := cleat.AllocShared[node](r.dev, 4)
		if r.info.Kind == cleat.Builtin {
			Is(r, err, errors.ErrUnsupported)
		}
		if errors.Is(err, errors.ErrUnsupported) {
			return
		}
		Check(r, err)
		Equal(r, read(r, list), node{}, node{}, node{}, node{})
		Check(r, list.Map(r.ctx, func(v []node) error {
			address := func(i int) uint64 { return uint64(uintptr(unsafe.Pointer(&v[i]))) }
			// The list does not end in null: Mesa's llvmpipe loads through that pointer after
			// the loop's condition has failed, and crashes.
			v[0], v[3], v[1], v[2] = node{address(3), 1}, node{address(1), 2}, node{address(2), 3}, node{address(2), 0}
			return nil
		}))
		digits := []uint64{0}
		r.run(r.kernel(`typedef struct { ulong next, value; } Node;
			kernel void k(global Node *n, global ulong *digits) {
				for (; n->value; n = (global Node *)n->next) *digits = *digits * 10 + n->value++;
			}`), cleat.Grid(1), list, digits)
		Equal(r, digits, 123)
		Equal(r, []uint64{read(r, list)[3].Value}, 3)
		Check(r, list.Close())
	})
}
