package conformance

import (
	"errors"
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

var large = flag.Bool("large", false, "run the tests that take gigabytes or a million launches")

func TestBufferIsACopy(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		v := iota32(1 << 16)
		b := Must(cleat.Upload(r.dev, v))
		clear(v)
		Equal(r, read(r, b), iota32(1<<16)...)
		Check(r, b.Write(r.ctx, v))
		v[9] = 1
		Equal(r, read(r, b), make([]int32, 1<<16)...)
		Refused(r, b.Read(r.ctx, v[:5]), "65536", "5")
		Refused(r, b.Write(r.ctx, append(v, 0)), "65536", "65537")
	})
}

func TestAllocIsZeroed(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		for _, n := range []int{1, 7, 4096, 4099} {
			// The next allocation is likely to get this memory.
			Check(r, Must(cleat.Upload(r.dev, slices.Repeat([]uint8{255}, n))).Close())
			Equal(r, read(r, Must(cleat.Alloc[uint8](r.dev, n))), make([]uint8, n)...)
		}
	})
}

func TestAllocRefuses(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		Refused(r, Second(cleat.Alloc[int32](r.dev, -1)), "negative")
		Refused(r, Second(cleat.Alloc[struct{ Name string }](r.dev, 1)), "field Name", "pointers")
		Refused(r, r.kernel(addSource).Run(r.ctx, cleat.Grid(1), Must(cleat.Upload(r.dev, []uint{1})), 1), "int32")
		Refused(r, Second(cleat.Alloc[struct{}](r.dev, 1)), "no size")
		Is(r, Second(cleat.Alloc[int32](nil, 1)), cleat.ErrNoDevice)
		for _, n := range []int64{r.info.MaxAlloc/8 + 1, math.MaxInt} {
			err := Second(cleat.Alloc[float64](r.dev, int(n)))
			Is(r, err, cleat.ErrOutOfMemory)
			Refused(r, err, "limit")
		}
	})
}

func TestBufferOver4GiB(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		var size int64 = 1<<32 + 1<<20
		if !*large || r.info.MaxAlloc < size {
			r.Skip("needs -large, and a device that allows such a buffer")
		}
		n := int(size)
		b := Must(cleat.Alloc[uint8](r.dev, n))
		tail := Must(b.Slice(n-4, n))
		Check(r, tail.Write(r.ctx, []uint8{1, 2, 3, 4}))
		k := r.kernel(`kernel void k(global uchar *v, ulong at) { v[at + get_global_id(0)] += 10; }`)
		r.run(k, cleat.Grid(2), b, n-2)
		r.run(k, cleat.Grid(1), tail, 0)
		Equal(r, read(r, tail), 11, 2, 13, 14)
		Equal(r, read(r, Must(b.Slice(1<<20-4, 1<<20))), 0, 0, 0, 0)
	})
}

func TestViews(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, q := r.kernel(addSource), Must(r.dev.NewQueue())
		want := iota32(100 << 10)
		b := Must(cleat.Upload(r.dev, want))
		starts := []int{0, 1, 3, 33}
		for i := range 100 { // aligned, and more than a driver's buffer keeps
			starts = append(starts, i<<10)
		}
		for _, lo := range starts {
			view := Must(b.Slice(lo, lo+4))
			r.run(k, cleat.Grid(4), view, 1000)
			Check(r, q.Launch(k, cleat.Grid(4), view, 1))
			Check(r, view.Close())
			for i := range 4 {
				want[lo+i] += 1001
			}
		}
		Equal(r, read(r, b), want...)

		inner := Must(Must(b.Slice(10, 20)).Slice(1, 3))
		Check(r, inner.Write(r.ctx, []int32{-1, -2}))
		Equal(r, read(r, Must(b.Slice(10, 14))), 10, -1, -2, 13)
		Refused(r, Second(inner.Slice(1, 3)), "[1:3]", "2 elements")
		Refused(r, Second(b.Slice(-1, 3)), "out of range")
		Check(r, b.Close())
		Is(r, inner.Read(r.ctx, make([]int32, 2)), cleat.ErrClosed)
	})
}

func TestViewsThatOverlapEarlierOnes(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k := r.kernel(addSource)
		for round := range 12 {
			want := iota32(64 << 10)
			b := Must(cleat.Upload(r.dev, want))
			for i, n := range []int{1, 3, 2, 6, 31, 93, 256, 768, 1025, 3075, 4096, 16385, 40000} {
				lo := round / 2 % 2 * 1024 * (i + 1)
				r.run(k, cleat.Grid(1), Must(b.Slice(lo, lo+n)), 1)
				if want[lo]++; round%2 == 1 {
					r.run(k, cleat.Grid(1), b, 1)
					want[0]++
				}
			}
			Equal(r, read(r, b), want...)
			Check(r, b.Close())
		}
	})
}

func TestOverlappingUnalignedViews(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, b := r.kernel(saxpySource), Must(cleat.Upload(r.dev, []float32{1, 2, 3, 4}))
		r.run(k, cleat.Grid(2), 1, Must(b.Slice(1, 3)), Must(b.Slice(1, 3)), 2)
		Equal(r, read(r, b), 1, 4, 6, 4)
		if err := k.Run(r.ctx, cleat.Grid(1), 1, b, Must(b.Slice(1, 3)), 1); err != nil {
			Refused(r, err, "parameter y", "alignment of")
			return
		}
		Equal(r, read(r, b), 1, 5, 6, 4)
	})
}

func testFill[T comparable](r *rig, value T, n int) {
	r.Helper()
	b := Must(cleat.Alloc[T](r.dev, n))
	Check(r, Must(b.Slice(1, n-1)).Fill(r.ctx, value))
	want := slices.Repeat([]T{value}, n)
	clear(want[:1])
	clear(want[n-1:])
	Equal(r, read(r, b), want...)
}

func TestFill(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		testFill(r, uint8(7), 101)
		testFill(r, float32(1.5), 101)
		testFill(r, cleat.Long16{1, 15: 2}, 5)
		testFill(r, [3]int32{1, 2, 3}, 30000)
		testFill(r, [64]int32{1, 63: 2}, 3)
	})
}

func TestCopy(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		a, b := Must(cleat.Upload(r.dev, iota32(8))), Must(cleat.Alloc[cleat.Int4](r.dev, 2))
		Check(r, cleat.Copy(r.ctx, b, a))
		Equal(r, read(r, b), cleat.Int4{0, 1, 2, 3}, cleat.Int4{4, 5, 6, 7})
		Check(r, cleat.Copy(r.ctx, Must(a.Slice(1, 4)), Must(a.Slice(5, 8))))
		Equal(r, read(r, a), 0, 5, 6, 7, 4, 5, 6, 7)

		Refused(r, cleat.Copy(r.ctx, Must(a.Slice(1, 4)), Must(a.Slice(3, 6))), "overlap")
		Refused(r, cleat.Copy(r.ctx, a, Must(b.Slice(0, 1))), "16 bytes", "32")
		Refused(r, cleat.Copy(r.ctx, a, Must(cleat.Alloc[float32](r.dev, 8))), "float32", "int32")
		Refused(r, cleat.Copy(r.ctx, a, Must(cleat.Alloc[int32](r.open(), 8))), "different devices")
		Refused(r, cleat.Copy(r.ctx, a, nil), "nil")
	})
}

func TestMap(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		b := Must(cleat.Upload(r.dev, iota32(4)))
		Check(r, Must(r.dev.NewQueue()).Launch(r.kernel(addSource), cleat.Grid(4), b, 10))
		mine := errors.New("mine")
		Is(r, Must(b.Slice(1, 3)).Map(r.ctx, func(v []int32) error {
			Equal(r, v, 11, 12)
			v[1] = -1
			return mine
		}), mine)
		Equal(r, read(r, b), 10, 11, -1, 13)
	})
}
