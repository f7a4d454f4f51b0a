package conformance

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/store/bundled"
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/tool/aot"
)

// These tests take goText through the rest of the library.

// wantGoProgram checks that a program of goText has Go's names, layouts and faults.
func (r *rig) wantGoProgram(p *cleat.Program) {
	r.Helper()
	g := goRig{r, p}
	Equal(r, p.KernelNames(), "Chase", "Längen", "Move", "Race", "Saxpy", "Slow", "Sum")
	Refused(r, g.k("Move").Run(r.ctx, cleat.Grid(1), []int32{0}, complex64(0), false),
		"parameter all is []struct{At [3]float32; Alive uint8; N int64}, got []int32")
	Refused(r, g.k("Move").Run(r.ctx, cleat.Grid(1), []cleat.Raw{}, 1.5, false), "parameter z is complex64")
	wantOverrun(r, g.k("Slow").Run(r.ctx, cleat.Grid(1), []uint32{0}, 1, 2), 2)
	y := []float32{10, 20}
	r.run(g.k("Saxpy"), cleat.Grid(2), 2, []float32{1, 2}, y)
	Equal(r, y, 12, 24)
}

func TestGoTextInBundles(t *testing.T) {
	whole, _, err := aot.Prepare(t.Context(), nil, "filters.cl", []byte(goText), nil, bundled.Options{})
	Check(t, err)
	whole.SPIRV, _, err = aot.SPIRV(whole)
	Check(t, err)
	onEveryDevice(t, func(r *rig) {
		entries := map[string]*bundled.Program{"source": whole, "spirv": {SPIRV: whole.SPIRV, Signatures: whole.Signatures}}
		if r.info.Kind != cleat.Builtin {
			binary, _, err := aot.Driver(r.ctx, whole, strconv.Itoa(r.info.Index))
			Check(r, err)
			entries[binary.Section] = &bundled.Program{Binaries: []bundled.Binary{binary}}
		}
		for entry, held := range entries {
			p := Must(r.compileHeld(held, cleat.LenientBounds()))
			Equal(r, []string{p.Entry()}, entry)
			r.wantGoProgram(p)
		}
		Refused(r, Second(r.compileHeld(whole, cleat.Define("long", "int"))), "cannot apply")
		r.wantGoProgram(Must(r.dev.Compile(r.ctx, cleat.Bytes("filters.spv", whole.SPIRV))))
	})
}

func TestGoTextFromTheCache(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		dir := r.TempDir()
		for range 2 {
			r.dev = r.open(cleat.CacheDir(dir))
			r.wantGoProgram(r.program(goText))
			r.dev.Close()
		}
	})
}

func TestGoTextTunesAndTraces(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		var trace cleat.Trace
		dev, y, items := r.open(cleat.Tracing(&trace)), make([]float32, 32), 32
		spec := cleat.TuneSpec{
			Source: cleat.Text(goText), Kernel: "Saxpy", Locals: [][]int{{8}, {16}},
			Launch: func(cleat.Candidate) (cleat.Range, []any) { return cleat.Grid(items), []any{2, make([]float32, 64), y} },
		}
		if !r.simulated() {
			Equal(r, []string{Must(dev.Tune(r.ctx, spec)).Kernel.Name()}, "Saxpy")
		}
		items = 48
		Refused(r, Second(dev.Tune(r.ctx, spec)), "filters.go:10", "with length 32")

		var text bytes.Buffer
		Check(r, trace.WriteJSON(&text))
		spans, _ := timeline(text.Bytes())
		if !slices.ContainsFunc(spans, func(e traceEvent) bool { return e.Name == "Saxpy" }) || bytes.Contains(text.Bytes(), []byte("cleat_go")) {
			r.Errorf("the trace is %s", &text)
		}
	})
}

func TestGoTextInPools(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		p := r.pool()
		program := cleat.OncePerDevice(func(ctx context.Context, dev *cleat.Device) (*cleat.Program, error) {
			return dev.Compile(ctx, cleat.Text(goText))
		})
		run := func(ctx context.Context, dev *cleat.Device, name string, items int, args ...any) error {
			return Must(Must(program(ctx, dev)).Kernel(name)).Run(ctx, cleat.Grid(items), args...)
		}
		ints, tries := make([]int64, 4), 0
		wantOverrun(r, p.Do(r.ctx, func(ctx context.Context, dev *cleat.Device) error {
			tries++
			return run(ctx, dev, "Slow", 1, Must(cleat.Alloc[uint32](dev, 1)), 1, 5)
		}), 5)
		Check(r, p.Do(r.ctx, func(ctx context.Context, dev *cleat.Device) error {
			return run(ctx, dev, "Längen", 1, cleat.Local[uint8](1), []int16{0, 0}, ints, 3)
		}, cleat.InOut(ints)))
		Equal(r, ints, 1, 2, 4, 3)

		// A kernel sees the length of its tile, and not that of the memory which holds it.
		const w, h = 40, 31
		x, y := randomFloats(w*h), make([]float32, w*h)
		in, out, extra := cleat.In(x), cleat.Out(y), 0
		stream := func() error {
			return p.Stream(r.ctx, cleat.Tiling{Width: w, Height: h, Budget: w * h * 2}, func(ctx context.Context, t *cleat.Tile) error {
				return run(ctx, t.Device, "Saxpy", t.Width*t.Height+extra, 1, cleat.Part(t, in), cleat.Part(t, out))
			}, in, out)
		}
		Check(r, stream())
		Equal(r, y, x...)
		extra = 1
		Refused(r, stream(), "filters.go:10", "index out of range")
		Equal(r, []int{tries, p.Status()[0].Failed}, 1, 0)
	})
}

func TestGoTextLaunchesDoNotAllocate(t *testing.T) {
	withGoText(t, func(r goRig) {
		if raceDetector || r.simulated() {
			r.Skip("pools drop items under the race detector, and a simulator's waits allocate")
		}
		k, q, b := r.k("Saxpy"), Must(r.dev.NewQueue()), Must(cleat.Alloc[float32](r.dev, 4))
		launches := 0
		launch := func() {
			Check(r.rig, q.LaunchArgs(k, cleat.Grid(4), cleat.ArgOf(1.5), cleat.ArgOf(b), cleat.ArgOf(b)))
			if launches++; launches%50 == 0 {
				Check(r.rig, q.Wait(r.ctx))
			}
		}
		run := func() {
			Check(r.rig, k.RunArgs(r.ctx, cleat.Grid(4), cleat.ArgOf(1.5), cleat.ArgOf(b), cleat.ArgOf(b)))
		}
		Equal(r, []float64{testing.AllocsPerRun(1000, run), testing.AllocsPerRun(1000, launch)}, 0, 0)
	})
}

// BenchmarkGoLaunch shows what the lengths and the fault record add to a launch.
func BenchmarkGoLaunch(b *testing.B) {
	dev := Must(cleat.Open())
	defer dev.Close()
	r := &rig{TB: b, ctx: context.Background(), dev: dev}
	x, q := cleat.ArgOf(Must(cleat.Alloc[float32](dev, 64))), Must(dev.NewQueue())
	inC := r.kernel(`kernel void k(float a, global const float *x, global float *y) { y[get_global_id(0)] += a * x[get_global_id(0)]; }`)
	for name, k := range map[string]*cleat.Kernel{"C": inC, "Go": Must(r.program(goText).Kernel("Saxpy"))} {
		r.run(k, cleat.Grid(64), 1, x, x)
		b.Run("Run/"+name, func(b *testing.B) {
			for b.Loop() {
				Check(b, k.RunArgs(r.ctx, cleat.Grid(64), cleat.ArgOf(1), x, x))
			}
		})
		b.Run("Queue100/"+name, func(b *testing.B) {
			for b.Loop() {
				for range 100 {
					Check(b, q.LaunchArgs(k, cleat.Grid(64), cleat.ArgOf(1), x, x))
				}
				Check(b, q.Wait(r.ctx))
			}
		})
	}
}
