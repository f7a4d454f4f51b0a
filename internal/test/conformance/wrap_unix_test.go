//go:build unix

package conformance

import (
	"encoding/binary"
	"errors"
	"image"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// mapFile maps size bytes of a new file that holds the values, for reading only.
func mapFile[T int32 | float32](r *rig, values []T, size int) []T {
	path := filepath.Join(r.TempDir(), "values")
	Check(r, os.WriteFile(path, Must(binary.Append(nil, binary.NativeEndian, values)), 0o600))
	f := Must(os.Open(path))
	defer f.Close()
	data := Must(unix.Mmap(int(f.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED))
	r.Cleanup(func() { Check(r, unix.Munmap(data)) })
	return unsafe.Slice((*T)(unsafe.Pointer(&data[0])), size/4)
}

func TestWrapReadOnlyFile(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, q := r.kernel(saxpySource), Must(r.dev.NewQueue())
		x, y := Must(cleat.Wrap(r.dev, mapFile(r, []float32{1, 2, 3}, 12))), Must(cleat.Alloc[float32](r.dev, 3))
		r.run(k, cleat.Grid(3), 2, x, y, 3)
		Equal(r, read(r, y), 2, 4, 6)

		corner := image.Rect(0, 0, 1, 1)
		for _, err := range []error{
			k.Run(r.ctx, cleat.Grid(3), 2, y, x, 3), q.Launch(k, cleat.Grid(2), 2, y, Must(x.Slice(1, 3)), 2),
			x.Write(r.ctx, make([]float32, 3)), x.WriteAt(r.ctx, []float32{0}, 1), x.Fill(r.ctx, 0), x.QueueFill(q, 0),
			cleat.Copy(r.ctx, x, y), q.Copy(x, y),
			x.Rect(3, corner).Write(r.ctx, []float32{0}), cleat.CopyRect(r.ctx, x.Rect(3, corner), y.Rect(3, corner)),
			x.Map(r.ctx, func(v []float32) error { v[1] = 0; return nil }),
		} {
			Is(r, err, cleat.ErrReadOnly)
		}
		Check(r, x.Map(r.ctx, func(v []float32) error { Equal(r, v, 1, 2, 3); return nil }))
		Check(r, errors.Join(q.Copy(y, x), x.Close()))
		Equal(r, read(r, y), 1, 2, 3)
	})
}

func TestGoKernelsTakeReadOnlyMemory(t *testing.T) {
	for _, r := range []*rig{builtinRig(t), goDeviceRig(t)} {
		k, sums := Must(newProbes(r.ctx, r.dev)), Must(cleat.Alloc[int32](r.dev, 1))
		x := Must(cleat.Wrap(r.dev, mapFile(r, []int32{3, 4}, 8)))
		s := r.record(func(q *cleat.Queue) error {
			return k.QueueGroupSums(q, cleat.Grid(2).Local(2), cleat.Local[int32](2), x, sums)
		})
		Check(r, s.Run(r.ctx))
		Equal(r, read(r, sums), 202007)
		Is(r, k.Overrun(r.ctx, cleat.Grid(2), x), cleat.ErrReadOnly)
		Check(r, x.Close())
		Is(r, s.Run(r.ctx), cleat.ErrClosed)
	}
}

func TestWrapUnusualMappings(t *testing.T) {
	onBothEngines(t, func(r *rig) {
		page := os.Getpagesize()
		x := Must(cleat.Wrap(r.dev, mapFile(r, make([]float32, page/4), page)))
		for _, write := range []string{"*p = 1", "atomic_inc(p)", "p[get_global_id(0)] += 1"} {
			k := r.kernel("kernel void k(global const float *x) { global int *p = (global int *)x; " + write + "; }")
			if f, ok := errors.AsType[*cleat.Fault](k.Run(r.ctx, cleat.Grid(page/4), x)); !ok || f.Kind != cleat.ReadOnlyWrite {
				r.Errorf("%s: got %v, want a fault", write, f)
			}
		}
		Check(r, x.Close())
		Refused(r, Second(cleat.Wrap(r.dev, mapFile(r, []float32{1}, 2*page))), "cannot be accessed")

		if runtime.GOOS != "linux" {
			return // elsewhere only the ends are looked at
		}
		pages := Must(unix.Mmap(-1, 0, 3*page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON))
		defer unix.Munmap(pages)
		Check(r, unix.Mprotect(pages[page:2*page], unix.PROT_READ))
		Is(r, Must(cleat.Wrap(r.dev, pages)).Fill(r.ctx, 1), cleat.ErrReadOnly)
		Check(r, Must(cleat.Wrap(r.dev, pages[:page])).Fill(r.ctx, 1))
		Check(r, unix.Mprotect(pages[page:2*page], unix.PROT_NONE))
		Refused(r, Second(cleat.Wrap(r.dev, pages)), "cannot be accessed")
	})
}
