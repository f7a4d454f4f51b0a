package cleat_test

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"testing"
	"weak"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// twice runs a job, says that its device was lost, and so has it run again.
func twice(t *testing.T, job func(context.Context, *cleat.Device) error, changes ...cleat.AnyMem) error {
	return cleat.MockPool(t, "", 1).Do(t.Context(), func(ctx context.Context, dev *cleat.Device) error {
		if err := job(ctx, dev); err != nil || index(dev) == 0 {
			return err
		}
		return cleat.ErrDeviceLost
	}, changes...)
}

// A change works on v with a kernel that adds to its first argument.
type change func(ctx context.Context, dev *cleat.Device, add *cleat.Kernel, v []int32) error

func addAll(ctx context.Context, _ *cleat.Device, add *cleat.Kernel, v []int32) error {
	return add.Run(ctx, cleat.Grid(len(v)), v, 1)
}

// throughBuffer changes n elements of v, from at on.
func throughBuffer(at, n int) change {
	return func(ctx context.Context, dev *cleat.Device, add *cleat.Kernel, v []int32) error {
		b, err := cleat.Upload(dev, v)
		if err != nil {
			return err
		}
		defer b.Close()
		return cmp.Or(add.Run(ctx, cleat.Grid(n), Must(b.Slice(at, at+n)), 1), b.Read(ctx, v))
	}
}

const long = 50_000 // elements, of which a pool samples only some

func TestUndeclaredChangeIsRefused(t *testing.T) {
	kernel := poolKernel(addSource)
	for name, change := range map[string]change{
		"a launch":                 addAll,
		"a buffer":                 throughBuffer(0, long),
		"one element, in a buffer": throughBuffer(777, 1),
		"one element": func(ctx context.Context, _ *cleat.Device, add *cleat.Kernel, v []int32) error {
			return add.Run(ctx, cleat.Grid(1).Offset(777), v, 1)
		},
		"parts that differ by device": func(ctx context.Context, dev *cleat.Device, add *cleat.Kernel, v []int32) error {
			half := long/2 + index(dev)
			return cmp.Or(addAll(ctx, dev, add, v[:half]), addAll(ctx, dev, add, v[half:]))
		},
		"an image": func(ctx context.Context, dev *cleat.Device, add *cleat.Kernel, v []int32) error {
			img, err := cleat.UploadImage(dev, cleat.ImageSpec{Width: 125, Height: 100}, v)
			if err != nil {
				return err
			}
			defer img.Close()
			b := Must(cleat.Alloc[int32](dev, long))
			defer b.Close()
			return cmp.Or(cleat.Copy(ctx, b, img), add.Run(ctx, cleat.Grid(long), b, 1), b.Read(ctx, v))
		},
		"another context": func(_ context.Context, dev *cleat.Device, add *cleat.Kernel, v []int32) error {
			return addAll(context.Background(), dev, add, v)
		},
	} {
		t.Run(name, func(t *testing.T) {
			v := make([]int32, long)
			job := func(ctx context.Context, dev *cleat.Device) error { return change(ctx, dev, Must(kernel(ctx, dev)), v) }
			Refused(t, twice(t, job), "does not declare", "InOut")
			clear(v)
			Check(t, twice(t, job, cleat.InOut(v)))
			Equal(t, []int32{v[777], slices.Max(v)}, 1, 1)
		})
	}
}

// A buffer this large is not in Go's memory, and can have no weak pointer.
func TestUndeclaredChangeInMappedMemory(t *testing.T) {
	dev, kernel := Must(cleat.Open(cleat.Select("builtin"))), poolKernel(addSource)
	defer dev.Close()
	Refused(t, Must(cleat.AllocPinned[int32](dev, 16<<20)).Map(t.Context(), func(v []int32) error {
		v = v[:long]
		return twice(t, func(ctx context.Context, dev *cleat.Device) error { return addAll(ctx, dev, Must(kernel(ctx, dev)), v) })
	}), "does not declare")
}

func TestHarmlessSlicesAreNotRefused(t *testing.T) {
	kernel := poolKernel(addSource)
	for name, change := range map[string]change{
		"not const, but unchanged": func(ctx context.Context, dev *cleat.Device, add *cleat.Kernel, v []int32) error {
			if err := add.Run(ctx, cleat.Grid(long), v, 0); err != nil || index(dev) != 0 {
				return err
			}
			return addAll(ctx, dev, add, v)
		},
		"overwritten first": func(ctx context.Context, dev *cleat.Device, add *cleat.Kernel, v []int32) error {
			return cmp.Or(add.Run(ctx, cleat.Grid(long), cleat.Out(v), 5), add.Run(ctx, cleat.Grid(long), v, -4))
		},
		"reset by the job": func(ctx context.Context, dev *cleat.Device, add *cleat.Kernel, v []int32) error {
			clear(v)
			return addAll(ctx, dev, add, v)
		},
		"its own, at addresses that come round again": func(ctx context.Context, dev *cleat.Device, add *cleat.Kernel, v []int32) error {
			for i := range 20 {
				own := slices.Repeat([]int32{int32(i + index(dev))}, long)
				if err := addAll(ctx, dev, add, own); err != nil {
					return err
				}
				v[777] = own[0] - int32(i)
				if i%4 == 3 {
					runtime.GC()
				}
			}
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			v := make([]int32, long)
			Check(t, twice(t, func(ctx context.Context, dev *cleat.Device) error { return change(ctx, dev, Must(kernel(ctx, dev)), v) }))
			Equal(t, v[777:778], 1)
		})
	}
}

func TestTileDoesNotAddTwice(t *testing.T) {
	kernel := poolKernel(addSource)
	var mu sync.Mutex
	total := []int32{0}
	count := func(own bool) error {
		return tenTiles(t.Context(), cleat.MockPool(t, "", 1), func(ctx context.Context, tile *cleat.Tile) error {
			mu.Lock()
			defer mu.Unlock()
			n := total
			if own {
				n = []int32{0}
			}
			if err := addAll(ctx, tile.Device, Must(kernel(ctx, tile.Device)), n); err != nil {
				return err
			}
			if tile.X == 5 && index(tile.Device) != 0 {
				return cleat.ErrDeviceLost
			}
			if own {
				total[0] += n[0]
			}
			return nil
		})
	}
	Check(t, count(true))
	Equal(t, total, 10)
	Refused(t, count(false), "cannot run again", "a slice of its own")
}

func TestJobsPayLittle(t *testing.T) {
	kernel := poolKernel(addSource)
	Check(t, cleat.MockPool(t, "", 1).Do(t.Context(), func(ctx context.Context, dev *cleat.Device) error {
		add, v := Must(kernel(ctx, dev)), make([]int32, long)
		b := Must(cleat.Upload(dev, v))
		defer b.Close()
		allocs := testing.AllocsPerRun(100, func() {
			add.RunArgs(ctx, cleat.Grid(1), cleat.ArgOf(b), cleat.ArgOf(int32(1)))
			add.RunArgs(ctx, cleat.Grid(1), cleat.ArgOf(v), cleat.ArgOf(int32(1)))
			b.Read(ctx, v)
		})
		if allocs >= 1 && !testing.Short() { // the race detector, which runs with -short, empties pools
			t.Errorf("launches and a read allocate %v times", allocs)
		}
		first := weak.Make(&v[0])
		v = nil
		runtime.GC()
		if first.Value() != nil {
			t.Error("the pool keeps a slice alive")
		}
		return nil
	}))
}
