package cpu_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/test/kerneltest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(t testing.TB, options ...cleat.Option) *cleat.Device {
	dev := must(cleat.Open(append(options, cleat.Select("builtin"), kerneltest.Verified(jit.Compiler{}))...))
	t.Cleanup(func() { dev.Close() })
	return dev
}

// onEveryEngine runs test with CLEAT_SIMD at each level that this machine has.
func onEveryEngine(t *testing.T, test func(*testing.T)) {
	for _, level := range []string{"off", "neon", "avx2", "avx512"} {
		t.Run(level, func(t *testing.T) {
			t.Setenv("CLEAT_SIMD", level)
			if engine := open(t).Info().Engine; level != "off" && engine != level {
				t.Skipf("the engine here is %s", engine)
			}
			test(t)
		})
	}
}

func build(t testing.TB, dev *cleat.Device, source string, options ...cleat.BuildOption) *cleat.Kernel {
	t.Helper()
	program, err := dev.Compile(t.Context(), cleat.Text(source), options...)
	if err != nil {
		t.Fatalf("%+v", err)
	}
	return must(program.Kernel("k"))
}

func TestFaultNamesTheAccess(t *testing.T) {
	tests := []struct {
		body string
		want cleat.Fault // on line 2, in work-item 37
	}{
		{"a[id == 37 ? 100 : id] = 1;", cleat.Fault{Kind: cleat.OutOfBounds, Name: "a", Index: 100, Len: 64}},
		{"a[id] = b[id == 37 ? -3 : 0].y;", cleat.Fault{Kind: cleat.OutOfBounds, Name: "b", Index: -3, Len: 5}},
		{"int p[37] = {1}; a[id] = p[id < 38 ? id : 0];", cleat.Fault{Kind: cleat.OutOfBounds, Name: "p", Index: 37, Len: 37}},
		{"a[id] = (id == 37 ? (global const int *)b : a)[id];", cleat.Fault{Kind: cleat.OutOfBounds, Name: "b", Index: 18, Len: 5}},
		{"*(global int *)((ulong)a + (id == 37 ? 256 : 4 * id)) = 1;", cleat.Fault{Kind: cleat.OutOfBounds, Name: "a", Index: 64, Len: 64}},
		{"if (id == 37) *(global long *)(a + 63) = 1;", cleat.Fault{Kind: cleat.OutOfBounds, Name: "a", Index: 64, Len: 64}},
		{"if (id == 37) *(global int *)0x7fff12345678 = 1;", cleat.Fault{Kind: cleat.OutOfBounds}},
		{"if (id == 37) ((global int *)b)[2] = 1;", cleat.Fault{Kind: cleat.ReadOnlyWrite, Name: "b", Index: 1, Len: 5}},
		{"atomic_inc((global int *)((global char *)a + (id == 37)));", cleat.Fault{Kind: cleat.OtherFault, Name: "a", Len: 64}},
	}
	onEveryEngine(t, func(t *testing.T) {
		for _, test := range tests {
			k := build(t, open(t), "kernel void k(global int *a, global const int2 *b) { int id = get_global_id(0);\n"+test.body+"}")
			err := k.Run(t.Context(), cleat.Grid(64), make([]int32, 64), make([]cleat.Int2, 5))
			got, ok := errors.AsType[*cleat.Fault](err)
			if want := test.want; !ok || got.Kind != want.Kind || got.Name != want.Name || got.Index != want.Index ||
				got.Len != want.Len || got.Pos.Line != 2 || got.WorkItem != [3]int{37} {
				t.Errorf("%s\ngot %v, want %#v", test.body, err, want)
			}
		}
	})
}

func TestResults(t *testing.T) {
	tests := []struct {
		name, source string
		option       cleat.BuildOption
		want         []int32 // after two launches
	}{
		{"lenient", `kernel void k(global int *a, global const int *same) {
			int id = get_global_id(0); a[id * 2] += same[id - 100] + 5; }`, cleat.LenientBounds(), []int32{10, 0, 10, 0}},
		{"one slice has one address", `kernel void k(global const int *a, global int *same) {
			int id = get_global_id(0); *(global int *)(ulong)(same + id) = a + 1 == same + id; }`, cleat.Standard("1.2"), []int32{0, 1, 0, 0}},
		{"nothing traps", `kernel void k(global int *a, global int *same) {
			int id = get_global_id(0); volatile int x = 1 / a[id], y = INT_MIN % (a[id] - 1); a[id] = 0; }`, cleat.Standard("1.2"), []int32{0, 0, 0, 0}},
		{"program-scope variables last", `global int count = 10; global int *global p = &count;
			kernel void k(global int *a, global int *same) { if (get_global_id(0) == 0) a[0] = ++*p; }`, cleat.Standard("2.0"), []int32{12, 0, 0, 0}},
		{"standard flags count", `kernel void k(global int *a, global int *same) { a[get_global_id(0)] = sizeof(1.0) + X; }`,
			cleat.DriverFlags("-cl-nv-verbose", "-cl-single-precision-constant", "-D", "X=1"), []int32{5, 5, 5, 5}},
	}
	onEveryEngine(t, func(t *testing.T) {
		for _, test := range tests {
			k, a := build(t, open(t), test.source, test.option), make([]int32, 4)
			err := errors.Join(k.Run(t.Context(), cleat.Grid(4), a, a), k.Run(t.Context(), cleat.Grid(4), a, a))
			if err != nil || !slices.Equal(a, test.want) {
				t.Errorf("%s: got %v, %v; want %v", test.name, a, err, test.want)
			}
		}
	})
}

// The unclamped index is far outside the array, and must never be read.
func TestClampedIndexIntoLocalMemory(t *testing.T) {
	onEveryEngine(t, func(t *testing.T) {
		k := build(t, open(t), `kernel void k(global int *a, int n) {
			local int t[64];
			int id = get_local_id(0);
			t[id] = id;
			barrier(CLK_LOCAL_MEM_FENCE);
			a[id] = t[min((id & 63) + 200000000, n & 63)];
		}`)
		a := make([]int32, 64)
		if err := k.Run(t.Context(), cleat.Grid(64).Local(64), a, 9); err != nil || slices.Min(a) != 9 || slices.Max(a) != 9 {
			t.Errorf("got %v, %v; want nines", a, err)
		}
	})
}

func TestScratchHidesEarlierLaunches(t *testing.T) {
	const secret = 0x5ec2e7
	onEveryEngine(t, func(t *testing.T) {
		k := build(t, open(t), `kernel void k(global int *out, local int *given, int secret) {
			volatile local int tile[64];
			volatile int own[64];
			int id = get_global_id(0), lid = get_local_id(0);
			if (secret) tile[lid] = given[lid] = own[lid] = secret;
			barrier(CLK_LOCAL_MEM_FENCE);
			vstore3((int3)(tile[lid], given[lid], own[lid]), id, out);
		}`)
		out := make([]int32, 3*1024)
		for _, x := range []int32{secret, 0, secret, 0} {
			if err := k.Run(t.Context(), cleat.Grid(1024).Local(64), out, cleat.Local[int32](64), x); err != nil {
				t.Fatal(err)
			}
			if slices.Contains(out, secret) != (x == secret) {
				t.Fatalf("with %#x, the kernel saw %#x", x, slices.Compact(slices.Sorted(slices.Values(out))))
			}
		}
	})
}

func TestCancelEndsEndlessKernels(t *testing.T) {
	onEveryEngine(t, func(t *testing.T) {
		for body, items := range map[string]int{
			"for (;;);":                              1,
			"while (a[0] == 0) a[1]++;":              4096,
			"for (;;) barrier(CLK_LOCAL_MEM_FENCE);": 4096,
			"if (get_global_id(0) & 1) goto y; x: a[1]++; y: a[2]++; goto x;": 64,
			"a[1] = get_global_id(0) + get_global_id(1);":                     1 << 30,
		} {
			k := build(t, open(t), "kernel void k(global volatile int *a) {"+body+"}")
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
			if err := k.Run(ctx, cleat.Grid(items, items), make([]int32, 3)); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%s: %v", body, err)
			}
			cancel()
		}
	})
}

func TestPrintfSurvivesAFault(t *testing.T) {
	onEveryEngine(t, func(t *testing.T) {
		var out bytes.Buffer
		k := build(t, open(t, cleat.Output(&out)), `kernel void k(global int *a, int i) { printf("%s %d\n", "at", i); a[i] = 1; }`)
		first, second := k.Run(t.Context(), cleat.Grid(1), []int32{0}, 0), k.Run(t.Context(), cleat.Grid(1), []int32{0}, 1)
		if first != nil || second == nil || out.String() != "at 0\nat 1\n" {
			t.Errorf("got %q, %v and %v", out.String(), first, second)
		}
	})
}

func TestOneKernelServesManyFormats(t *testing.T) {
	onEveryEngine(t, func(t *testing.T) {
		dev := open(t)
		k := build(t, dev, `kernel void k(read_only image2d_t m, sampler_t s, global float *out) {
			*out = read_imagef(m, s, (float2)(1, 0.5f)).x; }`)
		spec := cleat.ImageSpec{Width: 2, Height: 1, Order: cleat.R}
		floats, unorms := must(cleat.UploadImage(dev, spec, []float32{2, 4})), must(cleat.UploadImage(dev, spec, []uint8{0, 255}))
		for range 2 {
			got := make([]float32, 4)
			for i, image := range []any{floats, floats, unorms, unorms} {
				if err := k.Run(t.Context(), cleat.Grid(1), image, cleat.Sampler{Linear: i%2 == 1}, got[i:i+1]); err != nil {
					t.Fatal(err)
				}
			}
			if want := []float32{4, 3, 1, 0.5}; !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		}
	})
}

func TestLargePrivateMemoryLimitsTheGroup(t *testing.T) {
	k := build(t, open(t), `kernel void k(global int *a) {
		int p[1 << 17]; p[a[0]] = 1; barrier(CLK_LOCAL_MEM_FENCE); a[1] = p[a[2]]; }`)
	if got := k.Info().MaxGroupSize; got != 512 {
		t.Errorf("the largest group has %d items, want 512", got)
	}
}

func TestUnknownSIMDLevel(t *testing.T) {
	t.Setenv("CLEAT_SIMD", "sse9")
	if _, err := cleat.Open(cleat.Select("builtin")); err == nil || !strings.Contains(err.Error(), `CLEAT_SIMD is "sse9"`) {
		t.Error(err)
	}
}

func BenchmarkSmallLaunch(b *testing.B) {
	dev := open(b)
	k := build(b, dev, "kernel void k(global int *a, int x) { a[get_global_id(0)] = x; }")
	a := must(cleat.Alloc[int32](dev, 1))
	b.ReportAllocs()
	for b.Loop() {
		k.RunArgs(b.Context(), cleat.Grid(1), cleat.ArgOf(a), cleat.ArgOf(1))
	}
}

// BenchmarkCancel reports how long an endless kernel outlives its context.
func BenchmarkCancel(b *testing.B) {
	k := build(b, open(b), "kernel void k() { for (;;); }")
	var worst time.Duration
	for b.Loop() {
		deadline := time.Now().Add(5 * time.Millisecond)
		ctx, cancel := context.WithDeadline(b.Context(), deadline)
		k.Run(ctx, cleat.Grid(1<<20))
		worst = max(worst, time.Since(deadline))
		cancel()
	}
	b.ReportMetric(worst.Seconds()*1000, "worst-ms")
}
