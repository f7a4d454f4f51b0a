package conformance

import (
	"errors"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/cl"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

func TestUseAfterClose(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		for _, wholeDevice := range []bool{false, true} {
			p, q := r.program(addSource), Must(r.dev.NewQueue())
			k, e, b := Must(p.Kernel("k")), Must(q.Mark()), Must(cleat.Alloc[int32](r.dev, 1))
			m := Must(cleat.AllocImage[uint8](r.dev, cleat.ImageSpec{Width: 1, Height: 1}))
			closers := []io.Closer{p, q, k, e, b, m}
			if wholeDevice {
				closers = []io.Closer{r.dev}
			}
			for _, c := range slices.Concat(closers, closers) {
				Check(r, c.Close())
			}
			v := []int32{0}
			for _, err := range []error{
				Second(p.Kernel("k")), k.Run(r.ctx, cleat.Grid(1), v, 1), q.Wait(r.ctx), Second(q.Mark()), e.Wait(r.ctx),
				b.Read(r.ctx, v), b.Write(r.ctx, v), b.Fill(r.ctx, 1), Second(b.Slice(0, 1)), m.Read(r.ctx, make([]uint8, 4)),
			} {
				Is(r, err, cleat.ErrClosed)
			}
			if !wholeDevice {
				Is(r, r.kernel(addSource).Run(r.ctx, cleat.Grid(1), b, 1), cleat.ErrClosed)
			}
		}
		Is(r, Second(cleat.Alloc[int32](r.dev, 1)), cleat.ErrClosed)
		Is(r, Second(r.dev.Compile(r.ctx, cleat.Text(addSource))), cleat.ErrClosed)
		Is(r, Second(r.dev.NewQueue()), cleat.ErrClosed)
	})
}

func TestKernelOutlivesProgram(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		p, v := r.program(addSource), []int32{1}
		k, other := Must(p.Kernel("k")), Must(p.Kernel("k"))
		Check(r, errors.Join(p.Close(), other.Close()))
		r.run(k, cleat.Grid(1), v, 1)
		Equal(r, v, 2)
	})
}

func TestObjectsOutliveTheirCommands(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		slow, rounds := r.slowKernel(5 * briefly)
		q, y := Must(r.dev.NewQueue()), Must(cleat.Alloc[float32](r.dev, 1024))
		Check(r, q.Launch(slow, cleat.Grid(1), Must(cleat.Alloc[uint32](r.dev, 1)), rounds))
		for _, forget := range []bool{false, true} {
			p, x := r.program(saxpySource), Must(cleat.Upload(r.dev, ramp(1024)))
			k := Must(p.Kernel("k"))
			Check(r, q.Launch(slow, cleat.Grid(1), Must(cleat.Alloc[uint32](r.dev, 1)), rounds))
			Check(r, q.Launch(k, cleat.Grid(1024), 0.5, x, y, 1024))
			if !forget {
				Check(r, errors.Join(x.Close(), k.Close(), p.Close()))
			}
			// Memory that was freed too early would be handed out again here.
			for range 4 {
				runtime.GC()
				Must(cleat.Upload(r.dev, slices.Repeat([]float32{-1}, 1024)))
			}
		}
		Equal(r, read(r, y), ramp(1024)...)
	})
}

func TestCloseRacesWithCalls(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		for round := range 6 {
			r.dev = r.open()
			k, q, b := r.kernel(addSource), Must(r.dev.NewQueue()), Must(cleat.Alloc[int32](r.dev, 16))
			var started, ended sync.WaitGroup
			for _, call := range []func(v []int32) error{
				func(v []int32) error { return k.Run(r.ctx, cleat.Grid(16), v, 1) },
				func([]int32) error { return errors.Join(q.Launch(k, cleat.Grid(16), b, 1), q.Wait(r.ctx)) },
				func(v []int32) error { return Second(cleat.Upload(r.dev, v)) },
			} {
				started.Add(1)
				ended.Go(func() {
					v := make([]int32, 16)
					err := call(v)
					for started.Done(); err == nil; {
						runtime.Gosched() // WebAssembly has no preemption
						err = call(v)
					}
					Is(r, err, cleat.ErrClosed)
				})
			}
			started.Wait()
			Check(r, []io.Closer{r.dev, k, q, b}[round%4].Close())
			Check(r, r.dev.Close())
			ended.Wait()
		}
	})
}

// watch returns a channel that is closed when the driver frees the buffer,
// after calling inside from the driver's callback.
func watch(r *rig, b *cleat.Buffer[int32], inside func()) <-chan struct{} {
	handle, ok := b.OpenCL()
	if !ok {
		r.Skip("not a driver")
	}
	freed := make(chan struct{})
	Check(r, cl.SetMemObjectDestructorCallback(handle, func(cl.Mem) { inside(); close(freed) }))
	return freed
}

func eventually(r *rig, what string, done <-chan struct{}) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); runtime.GC() {
		select {
		case <-done:
			return
		case <-time.After(time.Millisecond):
		}
	}
	r.Fatalf("%s never happened", what)
}

func TestForgottenObjectsAreFreed(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		b := Must(cleat.Upload(r.dev, iota32(4)))
		freed, view := watch(r, b, func() {}), Must(b.Slice(1, 3))
		runtime.GC()
		runtime.GC()
		Equal(r, read(r, view), 1, 2)
		eventually(r, "freeing a forgotten buffer", freed)

		forgotten := Must(cleat.Open(cleat.Select(strconv.Itoa(r.info.Index))))
		eventually(r, "freeing a forgotten device's buffer", watch(r, Must(cleat.Alloc[int32](forgotten, 1)), func() {}))
	})
}

func TestCloseInsideDriverCallback(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, q := r.kernel(addSource), Must(r.dev.NewQueue())
		b, other := Must(cleat.Alloc[int32](r.dev, 1)), Must(cleat.Alloc[int32](r.dev, 1))
		freed := watch(r, b, func() { other.Close() })
		Check(r, q.Launch(k, cleat.Grid(1), b, 1))
		go func() { b.Close(); q.Wait(r.ctx); k.Close(); q.Close() }()
		eventually(r, "the callback's return", freed)
		Is(r, other.Fill(r.ctx, 1), cleat.ErrClosed)
	})
}

// resident returns the process's memory in bytes.
func resident(t testing.TB) int {
	debug.FreeOSMemory()
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		t.Skip(err)
	}
	return Must(strconv.Atoi(strings.Fields(string(statm))[1])) * os.Getpagesize()
}

func TestLaunchesDoNotAccumulate(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		launches := 100_000
		if *large {
			launches = 1_000_000
		}
		if r.simulated() || testing.Short() {
			r.Skip("too slow")
		}
		k, q, b := r.kernel(addSource), Must(r.dev.NewQueue()), Must(cleat.Alloc[int32](r.dev, 1))
		launch := func(n int) {
			for range n * 3 / 4 {
				Check(r, q.Launch(k, cleat.Grid(1), b, 1))
			}
			for range n / 4 {
				Check(r, k.Run(r.ctx, cleat.Grid(1), b, 1))
			}
		}
		const warmUp = 20_000
		launch(warmUp)
		before := resident(r)
		launch(launches)
		// A driver's event alone takes hundreds of bytes.
		if grown := resident(r) - before; grown > 12<<20 {
			r.Errorf("%d launches took %d more bytes", launches, grown)
		}
		Equal(r, read(r, b), int32(warmUp+launches))
	})
}

func TestLaunchesDoNotAllocate(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		if raceDetector || r.simulated() {
			r.Skip("pools drop items under the race detector, and a simulator's waits allocate")
		}
		k, q, b := r.kernel(saxpySource), Must(r.dev.NewQueue()), Must(cleat.Alloc[float32](r.dev, 4))
		var mem cleat.Mem[float32] = b
		a, n := 1.5, 1000
		run := func() {
			a, n = a+1, n+1
			Check(r, k.RunArgs(r.ctx, cleat.Grid(4), cleat.ArgOf(a), cleat.ArgOf(b), cleat.ArgOf(mem), cleat.ArgOf(n)))
		}
		launch := func() {
			Check(r, q.LaunchArgs(k, cleat.Grid(4), cleat.ArgOf(a), cleat.ArgOf(b), cleat.ArgOf(mem), cleat.ArgOf(n)))
		}
		boxed := func() { Check(r, k.Run(r.ctx, cleat.Grid(4), 2.5, b, b, 4)) }
		for name, f := range map[string]func(){"RunArgs": run, "LaunchArgs": launch, "Run": boxed} {
			f() // the built-in device compiles
			Check(r, q.Wait(r.ctx))
			// A queue's pool grows with its backlog, so a wait now and then bounds both.
			launches := 0
			allocs := testing.AllocsPerRun(2000, func() {
				f()
				if launches++; launches%50 == 0 {
					Check(r, q.Wait(r.ctx))
				}
			})
			if allocs != 0 {
				r.Errorf("%s allocates %v times", name, allocs)
			}
		}
	})
}
