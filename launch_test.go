package cleat_test

import (
	"context"
	"testing"

	"github.com/cleat-go/cleat"
)

const idleSource = `kernel void k(global float *a, global float *b, float s, int n) { if (n < 0) a[0] = b[0] * s; }`

// BenchmarkLaunch makes the launches of bench/refhost.c -launch, on the device
// that CLEAT_DEVICE selects.
func BenchmarkLaunch(b *testing.B) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	dev := must(cleat.Open())
	defer dev.Close()
	k := must(must(dev.Compile(ctx, cleat.Text(idleSource))).Kernel("k"))
	buf, q := must(cleat.Alloc[float32](dev, 256)), must(dev.NewQueue())
	b.Run("queued", func(b *testing.B) {
		b.ReportAllocs()
		for i := range b.N {
			check(b, q.LaunchArgs(k, cleat.Grid(64), cleat.ArgOf(buf), cleat.ArgOf(buf), cleat.ArgOf(float32(i)), cleat.ArgOf(int32(i))))
		}
		check(b, q.Wait(ctx))
	})
	b.Run("waited", func(b *testing.B) {
		b.ReportAllocs()
		for i := range b.N {
			check(b, k.RunArgs(ctx, cleat.Grid(64), cleat.ArgOf(buf), cleat.ArgOf(buf), cleat.ArgOf(float32(i)), cleat.ArgOf(int32(i))))
		}
	})
	b.Run("waited-boxed", func(b *testing.B) {
		b.ReportAllocs()
		for i := range b.N {
			check(b, k.Run(ctx, cleat.Grid(64), buf, buf, float32(i), i))
		}
	})
}

// BenchmarkChecks measures a launch's checks alone, over an empty grid.
func BenchmarkChecks(b *testing.B) {
	ctx, dev := b.Context(), must(cleat.Open(cleat.Select("builtin")))
	defer dev.Close()
	k := must(must(dev.Compile(ctx, cleat.Text(idleSource))).Kernel("k"))
	buf := must(cleat.Alloc[float32](dev, 256))
	b.Run("args", func(b *testing.B) {
		for i := range b.N {
			check(b, k.RunArgs(ctx, cleat.Grid(0), cleat.ArgOf(buf), cleat.ArgOf(buf), cleat.ArgOf(float32(i)), cleat.ArgOf(int32(i))))
		}
	})
	b.Run("boxed", func(b *testing.B) {
		for i := range b.N {
			check(b, k.Run(ctx, cleat.Grid(0), buf, buf, float32(i), int32(i)))
		}
	})
}
