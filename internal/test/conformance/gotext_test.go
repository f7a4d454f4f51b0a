package conformance

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sync"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// goText stands for kernels in Go. Users' bindings hold such text, so it must keep
// running as it is, whatever the translator comes to write.
//
//go:embed testdata/gokernels.cl
var goText string

// A goRig has the kernels of goText.
type goRig struct {
	*rig
	p *cleat.Program
}

// withGoText also runs the test on the built-in device with the checks that drivers get.
func withGoText(t *testing.T, test func(r goRig)) {
	onEveryDevice(t, func(r *rig) {
		test(goRig{r, r.program(goText)})
		if r.info.Kind == cleat.Builtin {
			test(goRig{r, r.program("#undef __CLEAT_CHECKS__\n" + goText)})
		}
	})
}

func (r goRig) k(name string) *cleat.Kernel { return Must(r.p.Kernel(name)) }

// wantOverrun expects the fault of Slow, for an index into one element.
func wantOverrun(t testing.TB, err error, index int) {
	t.Helper()
	want := fmt.Sprintf("filters.go:51: kernel Slow: panic: work-item [0 0 0]: index out of range [%d] with length 1", index)
	if f, ok := errors.AsType[*cleat.Fault](err); !ok || f.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestGoTextShowsGoNames(t *testing.T) {
	withGoText(t, func(r goRig) {
		Equal(r, r.p.KernelNames(), "Chase", "Längen", "Move", "Race", "Saxpy", "Slow", "Sum")
		Refused(r, Second(r.p.Kernel("cleat_go1_Sum")), "Saxpy, Slow")
		Equal(r, r.k("Sum").Params()[:2],
			cleat.Param{Name: "tile", Kind: cleat.LocalParam, Type: "kern.Local[float32]", Scalar: "float", Lanes: 1, Size: 4},
			cleat.Param{Name: "x", Kind: cleat.BufferParam, Type: "[]float32", Scalar: "float", Lanes: 1, Size: 4, ReadOnly: true})
		saxpy, x := r.k("Saxpy"), []float32{1, 2}
		Refused(r, saxpy.Run(r.ctx, cleat.Grid(2), 2, x), "kernel Saxpy", "(a float32, x []float32, y []float32)")
		Refused(r, saxpy.Run(r.ctx, cleat.Grid(2), 2, x, []int32{1, 2}), "kernel Saxpy: parameter y is []float32, got []int32")
		y := []float32{10, 20}
		r.run(saxpy, cleat.Grid(2), 2, x, y)
		Equal(r, y, 12, 24)
	})
}

func TestGoTextGetsLengths(t *testing.T) {
	withGoText(t, func(r goRig) {
		k, whole, out := r.k("Längen"), Must(cleat.Alloc[int16](r.dev, 1000)), Must(cleat.Alloc[int64](r.dev, 4))
		q := Must(r.dev.NewQueue())
		for n, x := range map[int]any{
			0: []int16{}, 1: make([]int16, 1, 9), 7: Must(whole.Slice(0, 7)), 8: Must(whole.Slice(3, 11)), 1000: whole, 5: make([]cleat.Raw, 10),
		} {
			r.run(k, cleat.Grid(1), cleat.Local[uint8](n), x, out, -n)
			Equal(r, read(r.rig, out), int64(n), int64(n), 4, int64(-n))
			Check(r, q.Launch(k, cleat.Grid(1), cleat.Local[bool](n+1), x, out, n))
			Equal(r, read(r.rig, out), int64(n+1), int64(n), 4, int64(n))
		}
	})
}

func TestGoTextMatchesByLayout(t *testing.T) {
	type body struct {
		At    [3]float32
		Alive bool
		N     int
	}
	type other struct {
		At    [3]float32
		Alive int32
		N     int
	}
	withGoText(t, func(r goRig) {
		move, all := r.k("Move"), []body{{N: -5, Alive: true}, {}}
		if bits.UintSize == 32 {
			Refused(r, move.Run(r.ctx, cleat.Grid(2), all, complex64(2i), false), "field N")
			return
		}
		b := Must(cleat.Upload(r.dev, all))
		r.run(move, cleat.Grid(2), b, complex64(2i), false)
		Equal(r, read(r.rig, b), body{[3]float32{0, 2, 0}, true, -5}, body{At: [3]float32{0, 2, 0}})
		Refused(r, move.RunArgs(r.ctx, cleat.Grid(1), cleat.ArgOf(b), cleat.ArgOf(complex64(0)), cleat.ArgOf(true)), "filters.go:32", "flag is set")
		Refused(r, move.Run(r.ctx, cleat.Grid(2), []other{{}}, complex64(0), false), "field Alive is int32")
		Refused(r, move.Run(r.ctx, cleat.Grid(2), b, complex128(0), false), "parameter z is complex64, got complex128")
		Refused(r, move.Run(r.ctx, cleat.Grid(2), []struct{ P *int }{{}}, complex64(0), false), "pointers")

		ints := make([]int, 4)
		r.run(r.k("Längen"), cleat.Grid(1), cleat.Local[uint8](0), []int16{}, ints, 1<<(bits.UintSize-2))
		Equal(r, ints, 0, 0, 4, 1<<(bits.UintSize-2))
		inC := r.kernel(`kernel void k(global long *v) {}`)
		Refused(r, inC.Run(r.ctx, cleat.Grid(1), ints), "use int32 or int64")
		Refused(r, inC.Run(r.ctx, cleat.Grid(1), Must(cleat.Upload(r.dev, ints))), "use int32 or int64")
	})
}

func TestGoTextGivesEachLaunchItsOwnFault(t *testing.T) {
	withGoText(t, func(r goRig) {
		slow := r.k("Slow")
		var all sync.WaitGroup
		for g := range 6 {
			all.Go(func() {
				for i := range 10 {
					at := i % 2 * (100*g + i)
					if err := slow.Run(r.ctx, cleat.Grid(1), []uint32{0}, 10, at); at != 0 {
						wantOverrun(r, err, at)
					} else if err != nil {
						r.Error(err)
					}
				}
			})
		}
		all.Wait()
	})
}

func TestGoTextFaultsInQueues(t *testing.T) {
	withGoText(t, func(r goRig) {
		slow, add, one := r.k("Slow"), r.kernel(addSource), cleat.Grid(1)
		out, count := Must(cleat.Alloc[uint32](r.dev, 1)), Must(cleat.Alloc[int32](r.dev, 1))
		q, next := Must(r.dev.NewQueue(cleat.Profiling())), Must(r.dev.NewQueue())
		for at := 1; at <= 2; at++ {
			before := Must(q.LaunchEvent(slow, one, out, 10, 0))
			failed := Must(q.LaunchEvent(slow, one, out, 10, at))
			Check(r, q.Launch(slow, one, out, 10, 99))
			later := Must(q.LaunchEvent(add, one, count, 1))
			mark := Must(q.Mark())
			Check(r, next.After(failed))
			wantOverrun(r, mark.Wait(r.ctx), at)
			wantOverrun(r, later.Wait(r.ctx), at)
			wantOverrun(r, out.Read(r.ctx, make([]uint32, 1)), at)
			wantOverrun(r, slow.Run(r.ctx, one, out, 10, 0), at)
			wantOverrun(r, q.Wait(r.ctx), at)
			wantOverrun(r, failed.Wait(r.ctx), at)
			wantOverrun(r, next.Wait(r.ctx), at)
			Check(r, Second(before.Times(r.ctx)))

			// Each queue tells of it once.
			Check(r, q.Wait(r.ctx))
			Check(r, next.Wait(r.ctx))
			Check(r, q.Launch(slow, one, out, 20, 0))
			Equal(r, read(r.rig, out), slowResult(1, 20))
		}

		// A fault outlives its queue, and does not pass to the next user of the device.
		failed := Must(q.LaunchEvent(slow, one, out, 10, 3))
		q.Close()
		wantOverrun(r, out.Read(r.ctx, make([]uint32, 1)), 3)
		wantOverrun(r, failed.Wait(r.ctx), 3)
		r.run(slow, one, []uint32{0}, 10, 0)
	})
}

func TestGoTextCancelledLaunchKeepsItsFault(t *testing.T) {
	withGoText(t, func(r goRig) {
		slow, rounds := r.k("Slow"), 50_000_000
		if r.interpreted() {
			rounds = 20_000
		}
		r.run(slow, cleat.Grid(1), []uint32{0}, 1, 0)
		ctx, cancel := context.WithTimeout(r.ctx, 5e6)
		defer cancel()
		if err := slow.Run(ctx, cleat.Grid(1), []uint32{0}, rounds, 7); !errors.Is(err, context.DeadlineExceeded) {
			wantOverrun(r, err, 7)
		}
		for range 3 {
			r.run(slow, cleat.Grid(1), []uint32{0}, 1, 0)
		}
	})
}

func TestGoTextPanicsAmongBarriers(t *testing.T) {
	withGoText(t, func(r goRig) {
		const n = 64
		chase, grid, next, out := r.k("Chase"), cleat.Grid(n).Local(16), make([]int64, n), make([]int64, n)
		for i := range next {
			next[i] = int64(i)
		}
		for _, item := range []int{0, 21, n - 1} {
			bad := slices.Clone(next)
			bad[item] = 99
			Refused(r, chase.Run(r.ctx, grid, bad, out), "filters.go:71", fmt.Sprintf("[%d 0 0]", item), "[99] with length 64")
			r.run(chase, grid, next, out)
			Equal(r, out, next...)
		}
		sum, x, sums := r.k("Sum"), slices.Repeat([]float32{1}, n), make([]float32, 4)
		Refused(r, sum.Run(r.ctx, grid, cleat.Local[float32](16), x[:n-1], sums), "filters.go:16", "[63] with length 63")
		Refused(r, sum.Run(r.ctx, grid, cleat.Local[float32](0), x, sums), "filters.go:16", "with length 0")
		r.run(sum, grid, cleat.Local[float32](16), x, sums)
		Equal(r, sums, 16, 16, 16, 16)
	})
}

func TestGoTextRacesHaveGoNames(t *testing.T) {
	r := builtinRig(t, cleat.Checking())
	race := Must(r.program(goText).Kernel("Race"))
	Refused(t, race.Run(r.ctx, cleat.Grid(2).Local(2), make([]int32, 2), true), "filters.go:63: kernel Race: data race", " total2[0]")
	Refused(t, race.Run(r.ctx, cleat.Grid(2).Local(2), make([]int32, 2), false), "filters.go:61: kernel Race: data race", " out[0]")
}

func TestGoTextKeepsItsMeaningUnderOptions(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		for _, option := range []cleat.BuildOption{
			cleat.Define("g_x", "g_y"), cleat.Standard("1.1"), cleat.IncludeDir("include"), cleat.DriverFlags("-w -Dlong=int"),
		} {
			Refused(r, Second(r.dev.Compile(r.ctx, cleat.Text(goText), option)), "cannot apply to kernels in Go")
		}
		slow := Must(r.program(goText, cleat.LenientBounds()).Kernel("Slow"))
		wantOverrun(r, slow.Run(r.ctx, cleat.Grid(1), []uint32{0}, 1, 1), 1)
	})
}
