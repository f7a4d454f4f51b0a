package conformance

import (
	"errors"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

func TestSlicesAndBuffers(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k := r.kernel(saxpySource)
		x, y := []float32{1, 2, 3}, []float32{10, 20, 30}
		r.run(k, cleat.Grid(3), 2.5, x, y, len(x))
		Equal(r, y, 12.5, 25, 37.5)

		xs, ys := Must(cleat.Upload(r.dev, x)), Must(cleat.Alloc[float32](r.dev, 3))
		r.run(k, cleat.Grid(3).Local(2).RoundUp(), 2, xs, ys, 3)
		Equal(r, read(r, ys), 2, 4, 6)

		Check(r, k.RunArgs(r.ctx, cleat.Grid(3), cleat.ArgOf(1.0), cleat.ArgOf(x), cleat.ArgOf[cleat.Mem[float32]](ys), cleat.ArgOf(2)))
		Equal(r, read(r, ys), 3, 6, 6)
		r.run(k, cleat.Grid(3), cleat.ArgOf(-1), cleat.ArgOf(xs), ys, cleat.ArgOf[any](3))
		Equal(r, read(r, ys), 2, 4, 3)
	})
}

func TestDirections(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, v := r.kernel(addSource), []int32{1, 2, 3}
		r.run(k, cleat.Grid(2), cleat.In(v), 5)
		Equal(r, v, 1, 2, 3)
		r.run(k, cleat.Grid(2), cleat.InOut(v), 5)
		Equal(r, v, 6, 7, 3)
		r.run(k, cleat.Grid(2), cleat.Out(v), 5)
		Equal(r, v, 5, 5, 0)

		x := []float32{1}
		Refused(r, r.kernel(saxpySource).Run(r.ctx, cleat.Grid(1), 1, cleat.Out(x), []float32{0}, 1), "parameter x", "Out")
	})
}

func TestAliasing(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k := r.kernel(`kernel void k(global int *a, global int *b, global const int *c, global const int *d) {
			a[0] += 1;
			b[1] = b[0] * 10 + c[0] + d[1];
		}`)
		v, w := []int32{1, 0, 0}, []int32{100, 200, 300}
		r.run(k, cleat.Grid(1), v, v, w[:2], w[1:]) // read-only slices may overlap
		Equal(r, v, 2, 420, 0)
		r.run(k, cleat.Grid(1), cleat.In(v), cleat.Out(v), v, w)
		Equal(r, v, 3, 233, 0)
		Refused(r, k.Run(r.ctx, cleat.Grid(1), v[:2], v[1:], w, w), "a and b", "overlap")
		Refused(r, k.Run(r.ctx, cleat.Grid(1), v, v, v[:2], w), "a and c", "overlap")
	})
}

func TestNumbers(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k := r.kernel(`kernel void k(global long *out, char c, uchar uc, short s, ushort us, int i, uint ui, long l, ulong ul, float f) {
			out[0] = c; out[1] = uc; out[2] = s; out[3] = us; out[4] = i; out[5] = ui; out[6] = l; out[7] = ul; out[8] = as_uint(f);
		}`)
		out := make([]int64, 9)
		type level uint8
		good := []any{out, -128, level(255), int64(-32768), 65535.0, int32(math.MinInt32), uint64(math.MaxUint32), int8(-1), uint64(math.MaxUint64), 0.1}
		r.run(k, cleat.Grid(1), good...)
		Equal(r, out, -128, 255, -32768, 65535, math.MinInt32, math.MaxUint32, -1, -1, int64(math.Float32bits(0.1)))

		for _, c := range []struct {
			index int
			value any
			words []string
		}{
			{1, 128, []string{"parameter c is char", "got int", "128"}},
			{2, 300, []string{"parameter uc is uchar", "300"}},
			{5, 2.5, []string{"parameter i is int", "float64", "2.5"}},
			{5, math.NaN(), []string{"NaN"}},
			{5, true, []string{"got bool"}},
			{5, "1", []string{"got string"}},
			{6, -1, []string{"parameter ui is uint", "-1"}},
			{7, uint64(1 << 63), []string{"parameter l is long"}},
			{8, 0x1p64, []string{"parameter ul is ulong"}},
			{9, 1e300, []string{"parameter f is float", "1e+300"}},
		} {
			args := slices.Clone(good)
			args[c.index] = c.value
			Refused(r, k.Run(r.ctx, cleat.Grid(1), args...), c.words...)
		}
	})
}

func TestWrongArguments(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, x := r.kernel(saxpySource), []float32{1}
		buf, foreign := Must(cleat.Upload(r.dev, x)), Must(cleat.Upload(r.open(), x))
		for _, c := range []struct {
			args  []any
			words []string
		}{
			{[]any{1, x, buf}, []string{"kernel k", "3 arguments", "4 parameters", "none for n"}},
			{[]any{1, x, buf, 1, 1}, []string{"5 arguments"}},
			{[]any{1, x, int64(8), 1}, []string{"kernel k", "parameter y is global float*", "got int64"}},
			{[]any{buf, x, buf, 1}, []string{"parameter a is float", "*cleat.Buffer[float32]"}},
			{[]any{1, []float64{1}, buf, 1}, []string{"parameter x is global const float*", "[]float64"}},
			{[]any{1, []int{1}, buf, 1}, []string{"[]int", "int32"}},
			{[]any{1, []*float32{nil}, buf, 1}, []string{"pointers"}},
			{[]any{1, [][]float32{x}, buf, 1}, []string{"pointers"}},
			{[]any{1, &x, buf, 1}, []string{"*[]float32"}},
			{[]any{1, x, cleat.Local[float32](1), 1}, []string{"cleat.Local[float32]"}},
			{[]any{1, x, nil, 1}, []string{"parameter y", "got nil"}},
			{[]any{1, x, (*cleat.Buffer[float32])(nil), 1}, []string{"parameter y", "got nil"}},
			{[]any{1, x, foreign, 1}, []string{"parameter y", "another device"}},
		} {
			Refused(r, k.Run(r.ctx, cleat.Grid(1), c.args...), c.words...)
			Refused(r, k.Run(r.ctx, cleat.Grid(0), c.args...), c.words...)
			var args []cleat.Arg
			for _, a := range c.args {
				args = append(args, cleat.ArgOf(a))
			}
			Refused(r, k.RunArgs(r.ctx, cleat.Grid(1), args...), c.words...)
		}
		e, ok := errors.AsType[*cleat.ArgError](k.Run(r.ctx, cleat.Grid(1), 1, x, 8, 1))
		if want := (cleat.ArgError{Kernel: "k", Index: 2, Param: "y", Want: "global float*", Got: "int"}); !ok || *e != want {
			r.Errorf("got %#v, want %#v", e, want)
		}
		Equal(r, read(r, buf), 1)
	})
}

func TestVectors(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k := r.kernel(`kernel void k(global float3 *p, global const float4 *q, float3 add, uchar2 s) {
			size_t i = get_global_id(0);
			p[i] = p[i] * s.y + q[i].wzy + add;
		}`)
		p, q := []cleat.Float3{{1, 2, 3}, {4, 5, 6}}, []float32{0, 1, 2, 3, 0, 4, 5, 6}
		r.run(k, cleat.Grid(2), p, q, cleat.Float3{100, 200, 300}, cleat.UChar2{0, 2})
		Equal(r, slices.Concat(p[0][:3], p[1][:3]), 105, 206, 307, 114, 215, 316)

		type point struct{ X, Y, Z, W float32 }
		r.run(k, cleat.Grid(1), p, []point{{0, 1, 2, 3}}, [3]float32{1, 1, 1}, []cleat.Raw{9, 0})
		Equal(r, p[0][:3], 4, 3, 2)

		add, s := cleat.Float3{}, cleat.UChar2{}
		Refused(r, k.Run(r.ctx, cleat.Grid(1), make([]float32, 12), q, add, s), "parameter p", "cleat.Float3")
		Refused(r, k.Run(r.ctx, cleat.Grid(1), make([][3]float32, 4), q, add, s), "12 bytes", "16")
		Refused(r, k.Run(r.ctx, cleat.Grid(1), p, q[:7], add, s), "7 elements", "float4")
		Refused(r, k.Run(r.ctx, cleat.Grid(1), p, make([]cleat.Float3, 2), add, s), "float4*", "[]cleat.Float3")
		Refused(r, k.Run(r.ctx, cleat.Grid(1), p, make([]cleat.Raw, 17), add, s), "17 bytes")
		Refused(r, k.Run(r.ctx, cleat.Grid(1), p, q, 1.0, s), "parameter add is float3", "float64")
		Refused(r, k.Run(r.ctx, cleat.Grid(1), p, q, add, []cleat.Raw{1}), "parameter s", "1 bytes")
	})
}

func TestHalfStorage(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k := r.kernel(`kernel void k(global half *h) { size_t i = get_global_id(0); vstore_half(vload_half(i, h) * 3, i, h); }`)
		h := []cleat.Half{cleat.NewHalf(0.5), cleat.NewHalf(-1000)}
		r.run(k, cleat.Grid(2), h)
		Equal(r, h, cleat.NewHalf(1.5), cleat.NewHalf(-3000))
		Refused(r, k.Run(r.ctx, cleat.Grid(1), []uint16{0}), "half*", "[]uint16")
	})
}

func TestLocalMemory(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k := r.kernel(`kernel void k(constant int *in, global int *out, local int *tile) {
			size_t i = get_local_id(0), n = get_local_size(0);
			tile[i] = in[get_global_id(0)];
			barrier(CLK_LOCAL_MEM_FENCE);
			out[get_global_id(0)] = tile[n - 1 - i];
		}`)
		in, out, grid := iota32(8), make([]int32, 8), cleat.Grid(8).Local(4)
		r.run(k, grid, in, out, cleat.Local[int32](4))
		Equal(r, out, 3, 2, 1, 0, 7, 6, 5, 4)
		Check(r, k.RunArgs(r.ctx, cleat.Grid(8).Local(2), cleat.ArgOf(in), cleat.ArgOf(cleat.Out(out)), cleat.ArgOf(cleat.Local[cleat.Raw](8))))
		Equal(r, out, 1, 0, 3, 2, 5, 4, 7, 6)

		Refused(r, k.Run(r.ctx, grid, in, out, make([]int32, 4)), "parameter tile is local int*", "cleat.Local")
		Refused(r, k.Run(r.ctx, grid, in, out, cleat.Local[float32](4)), "cleat.Local[float32]")
		Refused(r, k.Run(r.ctx, grid, in, out, cleat.Local[int32](-1)), "negative")
		Refused(r, k.Run(r.ctx, grid, in, out, cleat.Local[int32](math.MaxInt)), "local memory")
	})
}

func TestEmpty(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, y := r.kernel(saxpySource), []float32{7}
		empty := Must(cleat.Alloc[float32](r.dev, 0))
		r.run(k, cleat.Grid(0), 1, y, y, 1)
		r.run(k, cleat.Grid(4, 0).Local(4, 4), 1, y, y, 1)
		r.run(k, cleat.Grid(4), 1, []float32(nil), empty, 0)
		r.run(k, cleat.Grid(4), 1, empty, cleat.Out([]float32{}), 0)
		Equal(r, y, 7)
		Check(r, empty.Read(r.ctx, nil))
		Check(r, empty.Write(r.ctx, nil))
		Check(r, empty.Fill(r.ctx, 1))
		Check(r, cleat.Copy(r.ctx, empty, Must(cleat.Upload[float32](r.dev, nil))))
		q := Must(r.dev.NewQueue())
		Check(r, q.Launch(k, cleat.Grid(4), 1, []float32{}, empty, 0))
		Check(r, Must(q.LaunchEvent(k, cleat.Grid(0), 1, empty, empty, 0)).Wait(r.ctx))
	})
}

func TestOneKernelFromManyGoroutines(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k, q := r.kernel(addSource), Must(r.dev.NewQueue())
		var wg sync.WaitGroup
		for g := range int32(8) {
			wg.Go(func() {
				v, buf := make([]int32, 16), Must(cleat.Alloc[int32](r.dev, 16))
				for range 50 {
					if err := errors.Join(k.Run(r.ctx, cleat.Grid(16), v, g), q.Launch(k, cleat.Grid(16), buf, -g)); err != nil {
						r.Error(err)
					}
				}
				got := make([]int32, 16)
				if err := buf.Read(r.ctx, got); err != nil || v[15] != 50*g || got[15] != -50*g {
					r.Errorf("goroutine %d got %d and %d, %v", g, v[15], got[15], err)
				}
			})
		}
		wg.Wait()
	})
}

func TestParams(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		k := r.kernel(`kernel void k(global const float4 *a, constant uint *b, local short *c, uchar d, global void *e,
			read_only image3d_t f, write_only image2d_array_t g, sampler_t h) {}`)
		Equal(r, k.Params(), []cleat.Param{
			{Name: "a", Kind: cleat.BufferParam, Type: "global const float4*", Scalar: "float", Lanes: 4, Size: 16, ReadOnly: true},
			{Name: "b", Kind: cleat.BufferParam, Type: "constant uint*", Scalar: "uint", Lanes: 1, Size: 4, ReadOnly: true},
			{Name: "c", Kind: cleat.LocalParam, Type: "local short*", Scalar: "short", Lanes: 1, Size: 2},
			{Name: "d", Kind: cleat.ValueParam, Type: "uchar", Scalar: "uchar", Lanes: 1, Size: 1},
			{Name: "e", Kind: cleat.BufferParam, Type: "global void*"},
			{Name: "f", Kind: cleat.ImageParam, Type: "read_only image3d_t", ReadOnly: true, ImageDims: 3},
			{Name: "g", Kind: cleat.ImageParam, Type: "write_only image2d_array_t", WriteOnly: true, ImageDims: 2, ImageArray: true},
			{Name: "h", Kind: cleat.SamplerParam, Type: "sampler_t"},
		}...)
	})
}

func TestDivisionByZeroSurvives(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		if r.simulated() {
			r.Skip("a simulator reports it")
		}
		v := []int32{7, 0, 0}
		r.run(r.kernel(`kernel void k(global int *v) { v[0] /= v[1]; v[2] = 1; }`), cleat.Grid(1), v)
		Equal(r, v[1:], 0, 1)
	})
}
