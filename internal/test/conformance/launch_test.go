package conformance

import (
	"context"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

const idleSource = `kernel void k(global float *a, global float *b, float s, int n) { if (n < 0) a[0] = b[0] * s; }`

// BenchmarkLaunch makes the launches of bench/refhost.c -launch, on the device
// that CLEAT_DEVICE selects.
func BenchmarkLaunch(b *testing.B) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	dev := Must(cleat.Open())
	defer dev.Close()
	k := Must(Must(dev.Compile(ctx, cleat.Text(idleSource))).Kernel("k"))
	buf, q := Must(cleat.Alloc[float32](dev, 256)), Must(dev.NewQueue())
	b.Run("queued", func(b *testing.B) {
		b.ReportAllocs()
		for i := range b.N {
			Check(b, q.LaunchArgs(k, cleat.Grid(64), cleat.ArgOf(buf), cleat.ArgOf(buf), cleat.ArgOf(float32(i)), cleat.ArgOf(int32(i))))
		}
		Check(b, q.Wait(ctx))
	})
	b.Run("waited", func(b *testing.B) {
		b.ReportAllocs()
		for i := range b.N {
			Check(b, k.RunArgs(ctx, cleat.Grid(64), cleat.ArgOf(buf), cleat.ArgOf(buf), cleat.ArgOf(float32(i)), cleat.ArgOf(int32(i))))
		}
	})
	b.Run("waited-boxed", func(b *testing.B) {
		b.ReportAllocs()
		for i := range b.N {
			Check(b, k.Run(ctx, cleat.Grid(64), buf, buf, float32(i), i))
		}
	})
}

// BenchmarkChecks measures a launch's checks alone, over an empty grid.
func BenchmarkChecks(b *testing.B) {
	ctx, dev := b.Context(), Must(cleat.Open(cleat.Select("builtin")))
	defer dev.Close()
	k := Must(Must(dev.Compile(ctx, cleat.Text(idleSource))).Kernel("k"))
	buf := Must(cleat.Alloc[float32](dev, 256))
	b.Run("args", func(b *testing.B) {
		for i := range b.N {
			Check(b, k.RunArgs(ctx, cleat.Grid(0), cleat.ArgOf(buf), cleat.ArgOf(buf), cleat.ArgOf(float32(i)), cleat.ArgOf(int32(i))))
		}
	})
	b.Run("boxed", func(b *testing.B) {
		for i := range b.N {
			Check(b, k.Run(ctx, cleat.Grid(0), buf, buf, float32(i), int32(i)))
		}
	})
}
