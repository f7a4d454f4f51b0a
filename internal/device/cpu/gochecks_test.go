package cpu_test

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/cleat-go/cleat"
	"github.com/cleat-go/cleat/internal/device/cpu/jit"
	"github.com/cleat-go/cleat/internal/front"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
	. "github.com/cleat-go/cleat/internal/test/expect"
	"github.com/cleat-go/cleat/internal/test/kerneltest"
)

// at is an element, checked as in the text for kernels in Go.
const at = `#define AT(p, i) p[__builtin_cleat_index(i, __builtin_cleat_len(p), "k.go:7\nindex"), i]
`

// counting returns a device that counts the kinds of launch that it compiles for.
func counting(t *testing.T) (*cleat.Device, *atomic.Int32) {
	kinds := new(atomic.Int32)
	dev := must(cleat.Open(cleat.Select("builtin"), kerneltest.Verified(jit.Compiler{Choose: func(*ir.Func, *spmd.Machine) { kinds.Add(1) }})))
	t.Cleanup(func() { dev.Close() })
	return dev, kinds
}

func TestAnIndexWhoseOffsetWrapsPanics(t *testing.T) {
	onEveryEngine(t, func(t *testing.T) {
		for _, options := range [][]cleat.BuildOption{nil, {cleat.LenientBounds()}} {
			k := build(t, open(t), at+`kernel void k(global int *a, long n) { long i = get_global_id(0) + n; AT(a, i) = 1; }`, options...)
			for _, n := range []int64{1 << 62, 1 << 32, 64, -64} {
				a := make([]int32, 64)
				f, _ := errors.AsType[*cleat.Fault](k.Run(t.Context(), cleat.Grid(64), a, n))
				if f == nil || slices.Contains(a, 1) {
					t.Fatalf("index %d: no fault, or a write", n)
				}
				want := lang.GoSite("k.go:7\nindex").Fault("k", f.WorkItem, n+int64(f.WorkItem[0]), 64)
				Equal(t, []string{f.Error()}, want.Error())
			}
		}
	})
}

func TestGrowingNumbersCompileAFewTimes(t *testing.T) {
	dev, kinds := counting(t)
	k := build(t, dev, at+`kernel void k(global long *a, long n) { long i = get_global_id(0); AT(a, i) = max(n * n + i, n); }`)
	a := make([]int64, 64)
	for n := int64(1); n > 0; n <<= 1 {
		if err := k.Run(t.Context(), cleat.Grid(64), a, n); err != nil {
			t.Fatal(err)
		}
		Equal(t, a[5:6], max(n*n+5, n))
	}
	if kinds.Load() > 6 {
		t.Errorf("compiled %d times", kinds.Load())
	}
}

// Code may bet that an index from a float is small, but no launch may show that it lost.
func TestLargeFloatsAsIndices(t *testing.T) {
	for _, update := range []string{"=", "+="} {
		dev, kinds := counting(t)
		k := build(t, dev, at+`kernel void k(global const float *x, global const int *table, global int *out) {
			long i = get_global_id(0), j = convert_long_sat(AT(x, i)) % 7;
			AT(out, i) `+update+` AT(table, j);
		}`)
		for _, last := range []float32{3.5, 1e5, 1e18, 3.5, 1e18} {
			x, out := make([]float32, 5000), make([]int32, 5000)
			x[4999] = last
			if err := k.Run(t.Context(), cleat.Grid(5000), x, []int32{10, 11, 12, 13, 14, 15, 16}, out); err != nil {
				t.Fatal(err)
			}
			Equal(t, []int32{out[0], out[4999]}, 10, int32(10+int64(last)%7))
		}
		if kinds.Load() > 3 {
			t.Errorf("compiled %d times", kinds.Load())
		}
	}
}

// A sequence keeps each launch's code, but not once that has lost a bet.
func TestSequenceOutlivesALostBet(t *testing.T) {
	dev := open(t)
	k := build(t, dev, at+`kernel void k(global const float *x, global const int *table, global int *out) {
		long i = get_global_id(0), j = convert_long_sat(AT(x, i)) % 7;
		AT(out, i) = AT(table, j);
	}`)
	x, out, got := Must(cleat.Alloc[float32](dev, 5000)), Must(cleat.Alloc[int32](dev, 5000)), []int32{0}
	s := Must(dev.Record(func(q *cleat.Queue) error {
		return q.Launch(k, cleat.Grid(5000), x, []int32{10, 11, 12, 13, 14, 15, 16}, out)
	}))
	for _, last := range []float32{3.5, 1e5, 1e18, 3.5} {
		Check(t, x.WriteAt(t.Context(), []float32{last}, 4999))
		Check(t, s.Run(t.Context()))
		Check(t, out.ReadAt(t.Context(), got, 4999))
		Equal(t, got, int32(10+int64(last)%7))
	}
}

func TestLocalMemoryIsZeroedForEachGroup(t *testing.T) {
	const source = `kernel void k(global int *out, local uchar *given) {
		local int own[101];
		__builtin_cleat_zero(given);
		__builtin_cleat_zero(own);
		int l = get_local_id(0);
		out[get_global_id(0)] = 1 + own[l]++ + given[3 * l + 2]++;
	}`
	onEveryEngine(t, func(t *testing.T) {
		for _, dev := range []*cleat.Device{open(t), open(t, cleat.Checking())} {
			out := make([]int32, 101*40)
			if err := build(t, dev, source).Run(t.Context(), cleat.Grid(len(out)).Local(101), out, cleat.Local[byte](303)); err != nil {
				t.Fatal(err)
			}
			Equal(t, []int32{slices.Min(out), slices.Max(out)}, 1, 1)
		}
	})
}

func TestOnlyTheDeviceKnowsGosChecks(t *testing.T) {
	for _, text := range []string{"#ifndef __CLEAT_CHECKS__\n#error\n#endif", `kernel void k() { __builtin_cleat_index(0, 1, ""); }`} {
		src := &lang.Source{Name: "k.cl", Text: []byte(text + "\n")}
		_, elsewhere := front.Check(src, new(lang.Options))
		if _, err := front.CheckToRun(src, new(lang.Options)); err != nil || elsewhere == nil {
			t.Errorf("%s: got %v to run, and %v otherwise", text, err, elsewhere)
		}
	}
}
