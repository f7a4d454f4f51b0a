package cpu_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

func wantAtMost(t *testing.T, compiled *atomic.Int32, most int32) {
	t.Helper()
	if n := compiled.Load(); n > most {
		t.Errorf("compiled %d times, want at most %d", n, most)
	}
}

func TestALocalArgumentThatGrows(t *testing.T) {
	onEveryEngine(t, func(t *testing.T) {
		dev, compiled := counting(t)
		k := build(t, dev, `kernel void k(global int *out, local int *given, local uchar *zeros, int last) {
			__builtin_cleat_zero(zeros);
			int l = get_local_id(0);
			for (int i = l; i <= last; i += 16) given[i] = i + zeros[i]++;
			barrier(CLK_LOCAL_MEM_FENCE);
			out[get_global_id(0)] = given[last - l] + l + __builtin_cleat_len(given);
		}`)
		sizes := []int{20_000, 50, 200_000}
		for n := range 300 {
			sizes = slices.Insert(sizes, n, 40+n)
		}
		for _, n := range sizes {
			out, grid := make([]int32, 48), cleat.Grid(48).Local(16)
			Check(t, k.Run(t.Context(), grid, out, cleat.Local[int32](n), cleat.Local[byte](n+1), n-1))
			Equal(t, slices.Compact(out), int32(2*n-1))

			fault, _ := errors.AsType[*cleat.Fault](k.Run(t.Context(), grid, make([]int32, 48), cleat.Local[int32](n), cleat.Local[byte](n+1), n))
			if fault == nil || fault.Name != "given" || fault.Index != int64(n) || fault.Len != int64(n) {
				t.Fatalf("one past %d elements: %v", n, fault)
			}
		}
		wantAtMost(t, compiled, 8)
	})
}

func TestGroupsOfEverySize(t *testing.T) {
	const numbers = `int l = get_local_id(0), n = get_local_size(0);
		global int *mine = out + get_global_id(0);`
	for _, body := range []string{
		"*mine = 1000 * get_group_id(0) + n - 1 - l;",
		"local int t[300]; t[l] = l; barrier(CLK_LOCAL_MEM_FENCE); *mine = 1000 * get_group_id(0) + t[n - 1 - l];",
	} {
		onEveryEngine(t, func(t *testing.T) {
			dev, compiled := counting(t)
			k := build(t, dev, "kernel void k(global int *out) {"+numbers+body+"}")
			for n := 300; n > 0; n-- {
				out := make([]int32, 3*n)
				Check(t, k.Run(t.Context(), cleat.Grid(len(out)).Local(n), out))
				for i, got := range out {
					if want := 1000*(i/n) + n - 1 - i%n; int(got) != want {
						t.Fatalf("in groups of %d, item %d has %d, want %d", n, i, got, want)
					}
				}
			}
			wantAtMost(t, compiled, 28)
		})
	}
}

func TestLaunchesThatDifferInEveryWay(t *testing.T) {
	onEveryEngine(t, func(t *testing.T) {
		dev, compiled := counting(t)
		k := build(t, dev, `kernel void k(global uint *out, global const uchar *in, uint a, uint b) {
			size_t x = get_global_id(0) - get_global_offset(0), i = get_global_id(1) * get_global_size(0) + x;
			out[i] = i / a + i % b + *in;
		}`)
		launches := func() {
			random := rand.New(rand.NewPCG(1, 2))
			for range 400 {
				w, h, a, b := 1+random.IntN(1<<random.IntN(8)), 1+random.IntN(1<<random.IntN(7)), 1+random.IntN(3), 1+random.IntN(3)
				out, in := make([]uint32, w*h), make([]byte, 1+3*random.IntN(2))
				Check(t, k.Run(t.Context(), cleat.Grid(w, h).Offset(random.IntN(2), 0), out, in, a, b))
				for i, got := range out {
					if int(got) != i/a+i%b {
						t.Fatalf("in a grid of %d by %d, item %d has %d", w, h, i, got)
					}
				}
			}
		}
		launches()
		wantAtMost(t, compiled, 56)
		before := compiled.Load()
		launches()
		wantAtMost(t, compiled, before)
	})
}

func TestSamplersOfEveryKind(t *testing.T) {
	var samplers []cleat.Sampler
	for _, address := range []cleat.Addressing{cleat.ClampToEdge, cleat.ClampToBorder, cleat.Repeat, cleat.MirroredRepeat} {
		samplers = append(samplers, cleat.Sampler{Normalized: true, Address: address}, cleat.Sampler{Normalized: true, Address: address, Linear: true})
	}
	const source = `kernel void k(global float *out, read_only image2d_t m, sampler_t s, sampler_t u) {
		float2 at = (float2)(0.17f * get_global_id(0) - 1, 0.5f);
		out[get_global_id(0)] = read_imagef(m, s, at).x + 100 * read_imagef(m, u, at).x;
	}`
	dev, compiled := counting(t)
	image := Must(cleat.UploadImage(dev, cleat.ImageSpec{Width: 2, Height: 1}, []float32{10, 0, 0, 0, 20, 0, 0, 0}))
	k, alone := build(t, dev, source), map[cleat.Sampler][]float32{}
	for _, s := range samplers { // each on a kernel of its own, where it is a constant
		alone[s] = make([]float32, 16)
		Check(t, build(t, dev, source).Run(t.Context(), cleat.Grid(16), alone[s], image, s, s))
	}
	compiled.Store(0)
	for _, s := range samplers {
		for _, u := range samplers {
			out := make([]float32, 16)
			Check(t, k.Run(t.Context(), cleat.Grid(16), out, image, s, u))
			if s == u {
				Equal(t, out, alone[s]...)
			}
		}
	}
	wantAtMost(t, compiled, 5)
}
