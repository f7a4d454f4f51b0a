//go:build linux

package profiles

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/algo"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// These tests show each fault quickly, or one that the suites do not provoke.

func TestDefaultBuild(t *testing.T) {
	on(t, "amd", func(t *testing.T, _ fixture) {
		dev, v := open(t), []int32{1}
		Check(t, kernel(t, dev, addSource).Run(t.Context(), cleat.Grid(1), v, 6))
		Equal(t, v, 7)
		_, err := dev.Compile(t.Context(), cleat.Text(addSource), cleat.DriverFlags("-cl-uniform-work-group-size"))
		Refused(t, err, "refuses the flags", "the flag needs OpenCL C 2.0")
		Is(t, err, errors.ErrUnsupported)
	})
}

func TestZerosAndTimes(t *testing.T) {
	on(t, "apple", func(t *testing.T, f fixture) {
		dev, v := open(t), []int32{9}
		k, b := kernel(t, dev, addSource), Must(cleat.Alloc[int32](dev, 1))
		Check(t, k.Run(t.Context(), cleat.Grid(1), cleat.Out(v), 5))
		Equal(t, v, 5)
		e := Must(Must(dev.NewQueue(cleat.Profiling())).LaunchEvent(k, cleat.Grid(1), b, 2))
		Check(t, b.Read(t.Context(), v))
		Equal(t, v, 2)

		const tick = 42 * time.Nanosecond
		if got, want := Must(e.Times(t.Context())).Elapsed(), time.Duration(f.get("elapsed")); (got - want).Abs() > 2*tick {
			t.Errorf("the kernel took %v, and is said to take %v", want, got)
		}
	})
}

func TestReset(t *testing.T) {
	on(t, "intel", func(t *testing.T, f fixture) {
		cancelled := func(k *cleat.Kernel, b *cleat.Buffer[int32]) {
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			defer cancel()
			Is(t, k.Run(ctx, cleat.Grid(1), b, 1), context.DeadlineExceeded)
		}
		for name, use := range map[string]func(*cleat.Device, *cleat.Kernel, *cleat.Buffer[int32]) error{
			"a launch after a cancelled one": func(_ *cleat.Device, k *cleat.Kernel, b *cleat.Buffer[int32]) error {
				cancelled(k, b)
				return k.Run(t.Context(), cleat.Grid(1), b, 1)
			},
			"a queue": func(dev *cleat.Device, k *cleat.Kernel, b *cleat.Buffer[int32]) error {
				q := Must(dev.NewQueue())
				return errors.Join(q.Launch(k, cleat.Grid(1), b, 1), q.Wait(t.Context()))
			},
			// Its status is that of a full device.
			"a read": func(_ *cleat.Device, _ *cleat.Kernel, b *cleat.Buffer[int32]) error {
				return b.Read(t.Context(), []int32{0})
			},
		} {
			dev := open(t)
			k, b := kernel(t, dev, addSource), Must(cleat.Alloc[int32](dev, 1))
			f.set("was_reset", 1)
			if err := use(dev, k, b); !errors.Is(err, cleat.ErrDeviceLost) {
				t.Errorf("%s: got %v", name, err)
			}
			f.set("was_reset", 0)
		}

		pool, v := Must(cleat.OpenPool()), []int32{1}
		defer pool.Close()
		f.set("was_reset", 1)
		Check(t, pool.Do(t.Context(), func(ctx context.Context, dev *cleat.Device) error {
			return kernel(t, dev, addSource).Run(ctx, cleat.Grid(1), v, 1)
		}))
		Equal(t, []int{int(v[0]), pool.Status()[1].Done}, 2, 1)
	})
}

func TestReadsFollowARealWait(t *testing.T) {
	on(t, "amd", func(t *testing.T, f fixture) {
		dev, v := open(t), []int32{1}
		k, b := kernel(t, dev, addSource), Must(cleat.Upload(dev, v))
		f.set("strict_queries", 1)
		Check(t, k.Run(t.Context(), cleat.Grid(1), b, 1))
		Check(t, b.Read(t.Context(), v))
		Equal(t, v, 2)

		// The second wait finds an event that has already ended.
		e := Must(Must(dev.NewQueue()).LaunchEvent(k, cleat.Grid(1), b, 1))
		Check(t, errors.Join(b.Read(t.Context(), v), e.Wait(t.Context())))
		clear(v)
		Check(t, b.Read(t.Context(), v))
		Equal(t, v, 3)
	})
}

func TestFullDevice(t *testing.T) {
	for _, profile := range []string{"intel", "mesa"} {
		on(t, profile, func(t *testing.T, f fixture) {
			const n = 1 << 18
			dev := open(t)
			k := kernel(t, dev, addSource)
			f.set("capacity", 6*n)
			Is(t, Second(cleat.Alloc[int32](dev, 2*n)), cleat.ErrOutOfMemory)
			// Each slice fits only once the spare buffer of the one before has gone. As it
			// is not aligned, it is not lent.
			for i := range 3 {
				v := make([]int32, n+i+1)[1:]
				Check(t, k.Run(t.Context(), cleat.Grid(1), cleat.Out(v), 7))
				Equal(t, v[:2], 7, 0)
			}
		})
	}
}

func TestKernelsWithLowLimits(t *testing.T) {
	on(t, "mali", func(t *testing.T, _ fixture) {
		dev := open(t)
		sum, err := algo.Sum(t.Context(), algo.New(dev), Must(cleat.Upload(dev, []int32{1, 2, 3})))
		Check(t, err)
		Equal(t, []int32{sum}, 6)
	})
}

func TestImageToAView(t *testing.T) {
	on(t, "mesa", func(t *testing.T, _ fixture) {
		dev, v := open(t), make([]uint8, 20)
		b, pixel := Must(cleat.Upload(dev, v)), Must(cleat.UploadImage(dev, cleat.ImageSpec{Width: 1, Height: 1}, []uint8{1, 2, 3, 4}))
		Check(t, errors.Join(cleat.Copy(t.Context(), Must(b.Slice(4, 8)), pixel), b.Read(t.Context(), v)))
		Equal(t, v, 0, 0, 0, 0, 1, 2, 3, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
	})
}

func TestLayoutsWithNarrowAddresses(t *testing.T) {
	on(t, "clvk", func(t *testing.T, _ fixture) {
		dev := open(t)
		p := Must(dev.Compile(t.Context(), cleat.Text(`typedef size_t length_t;
			typedef struct { length_t n; int v; } Counted;
			typedef struct { global int *next; int v; } Linked;
			typedef struct { char pad[sizeof(global int *)]; int v; } Padded;
			kernel void counted(global Counted *c) { c[1].v = min(c[1].n, get_global_size(0)); }
			kernel void linked(global Linked *l) {}
			kernel void padded(Padded p) {}`)))
		k, right := Must(p.Kernel("counted")), []struct {
			N uint32
			V int32
		}{{}, {N: 5}}
		Check(t, k.Run(t.Context(), cleat.Grid(1), right))
		Equal(t, []int32{right[1].V}, 1)
		Refused(t, k.Run(t.Context(), cleat.Grid(1), make([]struct {
			N uint64
			V int32
		}, 2)), "Counted", "uint64")
		for _, name := range []string{"linked", "padded"} {
			Is(t, Second(p.Kernel(name)), errors.ErrUnsupported)
		}
	})
}

func TestProbePassesOverABrokenGPU(t *testing.T) {
	on(t, "amd", func(t *testing.T, f fixture) {
		for fault, reason := range map[string]string{"no_compiler": "the compiler is missing", "idle_kernels": "a kernel computed 1000"} {
			var log strings.Builder
			f.set(fault, 1)
			dev := open(t, cleat.Logger(slog.New(slog.NewTextHandler(&log, nil))))
			if dev.Info().Kind != cleat.Builtin || !strings.Contains(log.String(), reason) {
				t.Errorf("with %s, opened %s and logged %s", fault, dev.Name(), &log)
			}
			Refused(t, Second(cleat.Open(cleat.Select("gpu"))), reason)
			f.set(fault, 0)
		}
		Equal(t, []cleat.DeviceKind{open(t).Info().Kind}, cleat.GPU)
	}, "CLEAT_DEVICE=")
}

func TestProbeCompilesOnce(t *testing.T) {
	cache := t.TempDir()
	for _, start := range []struct {
		name    string
		sources int
	}{{"first", 1}, {"second", 0}} {
		t.Run(start.name, func(t *testing.T) {
			on(t, "amd", func(t *testing.T, f fixture) {
				open(t, cleat.CacheDir(os.Getenv("PROBE_CACHE")))
				open(t, cleat.CacheDir("off"))
				Equal(t, []int{f.get("sources")}, start.sources)
			}, "PROBE_CACHE="+cache)
		})
	}
}
