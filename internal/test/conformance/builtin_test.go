package conformance

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/sys/dynlib"
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/test/testenv"
)

func builtin(t *testing.T, options ...cleat.Option) *rig {
	r := &rig{TB: t, ctx: t.Context(), info: cleat.DeviceInfo{Kind: cleat.Builtin}}
	r.dev = r.open(options...)
	return r
}

func fault(t testing.TB, err error, kind cleat.FaultKind) *cleat.Fault {
	t.Helper()
	f, ok := errors.AsType[*cleat.Fault](err)
	if !ok || f.Kind != kind {
		t.Fatalf("got %v, want a fault: %v", err, kind)
	}
	return f
}

const overrunSource = "kernel void k(global int *out, global const int *in) {\n\tout[get_global_id(0)] = in[get_global_id(0)] + 1;\n}"

func TestOutOfBounds(t *testing.T) {
	r := builtin(t)
	k, in, all := r.kernel(overrunSource), iota32(4), make([]int32, 4)
	f := fault(t, k.Run(r.ctx, cleat.Grid(4), all[:3], in), cleat.OutOfBounds)
	Refused(t, f, "source.cl:2:", "kernel k: out of bounds: work-item [3 0 0] writes out[3], but the length is 3")
	Equal(t, all[3:], 0)

	view := Must(Must(cleat.Upload(r.dev, in)).Slice(1, 3))
	Refused(t, k.Run(r.ctx, cleat.Grid(3), all, view), "reads in[2], but the length is 2")

	r.run(r.kernel(overrunSource, cleat.LenientBounds()), cleat.Grid(4), all[:3], view)
	Equal(t, all, 2, 3, 1, 0)
}

func TestQueuedFault(t *testing.T) {
	r := builtin(t)
	k, q, b := r.kernel(addSource), Must(r.dev.NewQueue()), Must(cleat.Alloc[int32](r.dev, 1))
	e := Must(q.LaunchEvent(k, cleat.Grid(2), b, 0))
	Check(t, q.Launch(k, cleat.Grid(1), b, 100))
	fault(t, e.Wait(r.ctx), cleat.OutOfBounds)
	fault(t, b.Read(r.ctx, []int32{0}), cleat.OutOfBounds)
	Refused(t, fault(t, q.Wait(r.ctx), cleat.OutOfBounds), "kernel k")
	Check(t, q.Launch(k, cleat.Grid(1), b, 1))
	Check(t, q.Wait(r.ctx))
	Equal(t, read(r, b), 1)
}

func TestChecking(t *testing.T) {
	const racy = "kernel void k(global int *v) {\n\tif (get_global_id(0) == 0) v[0] = 1;\n\telse v[1] = v[0];\n}"
	r := builtin(t)
	r.run(r.kernel(racy), cleat.Grid(2).Local(2), make([]int32, 2))
	divergent := r.kernel("kernel void k(void) {\nif (get_local_id(0) == 0) barrier(CLK_LOCAL_MEM_FENCE);\n}")
	Refused(t, fault(t, divergent.Run(r.ctx, cleat.Grid(2).Local(2)), cleat.DivergentBarrier), "source.cl:2:")

	r = builtin(t, cleat.Checking())
	f := fault(t, r.kernel(racy).Run(r.ctx, cleat.Grid(2).Local(2), make([]int32, 2)), cleat.DataRace)
	Refused(t, f, "source.cl:2:", "source.cl:3:", "v[0]")
	unset := r.kernel("kernel void k(global int *v, local int *tile) { *v = tile[1]; }")
	Refused(t, fault(t, unset.Run(r.ctx, cleat.Grid(1), []int32{0}, cleat.Local[int32](2)), cleat.Uninitialized), "tile[1]")
}

func TestOutput(t *testing.T) {
	var out strings.Builder
	r := builtin(t, cleat.Output(&out))
	r.run(r.kernel(`kernel void k(int n) { printf("n is %d\n", n); }`), cleat.Grid(1), 7)
	Equal(t, []string{out.String()}, "n is 7\n")
}

func TestEndlessKernelStops(t *testing.T) {
	r := builtin(t)
	k := r.kernel(`kernel void k(volatile global int *v) { while (v[0] == 0) v[1]++; }`)
	Is(t, k.Run(soon(r), cleat.Grid(1), make([]int32, 2)), context.DeadlineExceeded)

	q := Must(r.dev.NewQueue())
	Check(t, q.Launch(k, cleat.Grid(1), Must(cleat.Alloc[int32](r.dev, 2))))
	Is(t, q.Wait(soon(r)), context.DeadlineExceeded)
	ended := make(chan error)
	go func() { ended <- q.Wait(r.ctx) }()
	runtime.Gosched()
	Check(t, r.dev.Close())
	Is(t, <-ended, cleat.ErrClosed)
}

func TestGoKernel(t *testing.T) {
	r := builtin(t)
	Check(t, r.dev.Register("ids", func(w *cleat.Work, out []cleat.Int3, s settings, width int) {
		for id := range w.Items() {
			out[(id[1]-20)*width+id[0]-10] = cleat.Int3{int32(id[0]), int32(id[1]), s.Count + int32(w.Size()[1])}
		}
	}))
	Check(t, r.dev.Register("k", func(*cleat.Work) { t.Error("the program's kernel comes first") }))
	p := r.program("kernel void k(void) {}")
	r.run(Must(p.Kernel("k")), cleat.Grid(1))

	k, out, grid := Must(p.Kernel("ids")), make([]cleat.Int3, 300*200), cleat.Grid(300, 200).Offset(10, 20)
	var want []cleat.Int3
	for i := range int32(len(out)) {
		want = append(want, cleat.Int3{10 + i%300, 20 + i/300, 205})
	}
	r.run(k, grid, cleat.In(out), settings{Count: 5}, 300)
	Equal(t, out[:1], cleat.Int3{})
	r.run(k, grid, out, settings{Count: 5}, 300)
	Equal(t, out, want...)
	b := Must(cleat.Alloc[cleat.Int3](r.dev, len(out)))
	Check(t, Must(r.dev.NewQueue()).Launch(k, grid, b, settings{Count: 5}, 300))
	Equal(t, read(r, b), want...)

	Refused(t, k.Run(r.ctx, grid, []float32{0}, settings{}, 1), "kernel ids", "parameter #1 is global int3*", "[]float32")
	f := fault(t, k.Run(r.ctx, cleat.Grid(2).Offset(10), out, settings{}, 1), cleat.Panic)
	Refused(t, f, "builtin_test.go:", "kernel ids: panic: work-item [10 0 0]", "index out of range")
	Refused(t, Second(p.Kernel("other")), "source.cl (which has k)", "registered functions (ids, k)")
}

func TestGoKernelEnds(t *testing.T) {
	r, mine := builtin(t), errors.New("mine")
	Check(t, r.dev.Register("fails", func(*cleat.Work) error { return mine }))
	Check(t, r.dev.Register("waits", func(w *cleat.Work) { <-w.Context().Done() }))
	p := r.program("")
	Is(t, Must(p.Kernel("fails")).Run(r.ctx, cleat.Grid(100)), mine)
	Is(t, Must(p.Kernel("waits")).Run(soon(r), cleat.Grid(100)), context.DeadlineExceeded)
}

func TestRegisterRefuses(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		err := r.dev.Register("f", func(*cleat.Work) {})
		if r.info.Kind != cleat.Builtin {
			Is(r, err, errors.ErrUnsupported)
			return
		}
		Refused(r, r.dev.Register("f", func(*cleat.Work) {}), "taken")
		Refused(r, r.dev.Register("g", nil), "not a function")
		Refused(r, r.dev.Register("g", func([]float32) {}), "*cleat.Work")
		Refused(r, r.dev.Register("g", func(*cleat.Work) int { return 0 }), "error")
		Refused(r, r.dev.Register("g", func(*cleat.Work, []int) {}), "#1", "int32")
		Refused(r, r.dev.Register("g", func(*cleat.Work, int, string) {}), "#2", "string")
	})
}

func TestCKernel(t *testing.T) {
	if !dynlib.Supported || runtime.GOOS != "linux" {
		t.Skip("the fixture is built for Linux")
	}
	dir := t.TempDir()
	source, library := filepath.Join(dir, "k.c"), filepath.Join(dir, "libk.so")
	Check(t, os.WriteFile(source, []byte(`#include <stddef.h>
		struct cleat_work { size_t begin, end, size[3], offset[3]; };
		void add(const struct cleat_work *w, void *const *args) {
			for (size_t i = w->begin; i < w->end; i++) ((int *)args[0])[i] += *(short *)args[1] + w->size[1] + w->offset[1];
		}`), 0o600))
	if out, err := exec.Command(testenv.Tool(t, "cc"), "-shared", "-fPIC", "-o", library, source).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	r := builtin(t)
	Refused(t, Second(r.program("").Kernel("getpid")), "registered functions (none)")
	Refused(t, Second(r.dev.Compile(r.ctx, cleat.Text(""), cleat.Symbols(library+".absent"))), "libk.so.absent")

	p := r.program("", cleat.Symbols(library), cleat.Symbols(""))
	k, v := Must(p.Kernel("add")), make([]int32, 200_000)
	r.run(k, cleat.Grid(100_000, 2).Offset(0, 10), v, int16(100))
	r.run(k, cleat.Grid(100_000, 2), cleat.In(v), int16(1))
	Equal(t, []int32{v[0], v[len(v)-1]}, 112, 112)
	Refused(t, k.Run(r.ctx, cleat.Grid(1), v, 1), "#2", "int32")
	Refused(t, k.Run(r.ctx, cleat.Grid(1), cleat.Sampler{}), "cleat.Sampler")
	r.run(Must(p.Kernel("getpid")), cleat.Grid(1))
	Refused(t, Second(p.Kernel("absent")), library, "the running process")
}
