package conformance

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// bestOf returns the shortest of n runs, as bench/transfer.c does.
func bestOf(b testing.TB, n int, run func() error) time.Duration {
	best := time.Hour
	for range n {
		start := time.Now()
		Check(b, run())
		best = min(best, time.Since(start))
	}
	return best
}

func BenchmarkTransfer(b *testing.B) {
	const n = 64 << 20
	ctx, dev := b.Context(), Must(cleat.Open())
	defer dev.Close()
	slice, buffer, pinned := iota32(n), Must(cleat.Alloc[int32](dev, n)), Must(cleat.AllocPinned[int32](dev, n))
	measure := func(name string, move func() error) {
		b.Run(name, func(b *testing.B) { b.ReportMetric(4*n/bestOf(b, b.N, move).Seconds()/1e9, "GB/s") })
	}
	measure("ordinary/up", func() error { return buffer.Write(ctx, slice) })
	measure("ordinary/down", func() error { return buffer.Read(ctx, slice) })
	measure("pinned/up", func() error { return cleat.Copy(ctx, buffer, pinned) })
	measure("pinned/down", func() error { return cleat.Copy(ctx, pinned, buffer) })
}

const stirSource = `kernel void k(global const int *in, global int *out, int rounds) {
	uint x = in[get_global_id(0)];
	for (int i = 0; i < rounds; i++) x = (x ^ (x >> 7)) * 1664525u + i;
	out[get_global_id(0)] = x;
}`

// BenchmarkStream compares a stream of 1 GiB each way with the longest of its
// three stages, each done alone on the whole array. The two transfers together
// show what the bus and the host's memory allow.
func BenchmarkStream(b *testing.B) {
	const n = 256 << 20
	pool := Must(cleat.OpenPool())
	defer pool.Close()
	Check(b, pool.Do(b.Context(), func(ctx context.Context, dev *cleat.Device) error {
		src := iota32(n)
		b.Run("ordinary", func(b *testing.B) { benchmarkStream(b, pool, dev, src, iota32(n)) })
		pinned := Must(cleat.AllocPinned[int32](dev, 2*n))
		defer pinned.Close()
		return pinned.Map(ctx, func(v []int32) error {
			copy(v, src)
			b.Run("pinned", func(b *testing.B) { benchmarkStream(b, pool, dev, v[:n], v[n:]) })
			return nil
		})
	}))
}

func benchmarkStream(b *testing.B, pool *cleat.Pool, dev *cleat.Device, src, dst []int32) {
	ctx, n, kernel := b.Context(), len(src), poolKernel(stirSource)
	x, y, k := Must(cleat.Alloc[int32](dev, n)), Must(cleat.Alloc[int32](dev, n)), Must(kernel(ctx, dev))
	defer x.Close()
	defer y.Close()
	up := bestOf(b, 3, func() error { return x.Write(ctx, src) })
	down := bestOf(b, 3, func() error { return y.Read(ctx, dst) })
	both := bestOf(b, 3, func() error {
		sent := make(chan error)
		go func() { sent <- x.Write(ctx, src) }()
		return errors.Join(y.Read(ctx, dst), <-sent)
	})
	for _, rounds := range []int{1, 600, 1200, 2400} {
		b.Run(fmt.Sprint("rounds=", rounds), func(b *testing.B) {
			in, out := cleat.In(src), cleat.Out(dst)
			compute := bestOf(b, 2, func() error { return k.Run(ctx, cleat.Grid(n), x, y, rounds) })
			stream := bestOf(b, b.N, func() error {
				return pool.Stream(ctx, cleat.Tiling{Width: n, Align: 1024}, func(ctx context.Context, t *cleat.Tile) error {
					return Must(kernel(ctx, t.Device)).Run(ctx, cleat.Grid(t.Width), cleat.Part(t, in), cleat.Part(t, out), rounds)
				}, in, out)
			})
			Equal(b, dst[n-1:], int32(slowResult(uint32(n-1), uint32(rounds))))
			for name, d := range map[string]time.Duration{"up": up, "compute": compute, "down": down, "both": both, "stream": stream} {
				b.ReportMetric(d.Seconds()*1e3, name+"-ms")
			}
			b.ReportMetric(stream.Seconds()/max(up, compute, down).Seconds(), "ratio")
		})
	}
}
