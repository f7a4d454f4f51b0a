package cleat_test

import (
	"cmp"
	"context"
	"sync"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// It reads reach pixels on, and counts its work-items.
const countSource = `kernel void k(global const float *in, global float *out, global int *count, int reach) {
	int i = get_global_id(0);
	out[i] = in[min(i + reach, (int)get_global_size(0) - 1)];
	atomic_inc(count);
}`

// A tally is a job that counts pixels, and a way to get its total.
type tally struct {
	launch func(ctx context.Context, t *cleat.Tile, run func(count cleat.Mem[int32]) error) error
	total  func(*cleat.Pool) int32
}

func tallies(t *testing.T) map[string]tally {
	var mu sync.Mutex
	sum := []int32{0}
	add := func(n int32) { mu.Lock(); sum[0] += n; mu.Unlock() }
	summed := func(*cleat.Pool) (n int32) { n, sum[0] = sum[0], 0; return n }
	kept := cleat.OncePerDevice(func(_ context.Context, dev *cleat.Device) (*cleat.Buffer[int32], error) {
		return cleat.Alloc[int32](dev, 1)
	})
	inBuffer := func(ctx context.Context, tile *cleat.Tile, run func(cleat.Mem[int32]) error) error {
		b := Must(cleat.Alloc[int32](tile.Device, 1))
		defer b.Close()
		return cmp.Or(run(b), b.Map(ctx, func(n []int32) error { add(n[0]); return nil }))
	}
	return map[string]tally{
		"a slice for each tile": {func(_ context.Context, _ *cleat.Tile, run func(cleat.Mem[int32]) error) error {
			n := []int32{0}
			Must(0, run(cleat.Out(n)))
			add(n[0])
			return nil
		}, summed},
		"one slice": {func(_ context.Context, _ *cleat.Tile, run func(cleat.Mem[int32]) error) error {
			mu.Lock()
			defer mu.Unlock()
			return run(cleat.InOut(sum))
		}, summed},
		"a buffer for each tile": {inBuffer, summed},
		"one buffer": {func(ctx context.Context, tile *cleat.Tile, run func(cleat.Mem[int32]) error) error {
			return run(Must(kept(ctx, tile.Device)))
		}, func(p *cleat.Pool) int32 {
			n := []int32{0}
			Check(t, p.Do(t.Context(), func(ctx context.Context, dev *cleat.Device) error { return Must(kept(ctx, dev)).Read(ctx, n) }))
			return n[0]
		}},
		"a job that asks": {func(_ context.Context, tile *cleat.Tile, run func(cleat.Mem[int32]) error) error {
			trial, n := tile.Trial(), []int32{0}
			if err := run(cleat.Out(n)); err != nil || n[0] != int32(tile.Width) {
				t.Errorf("counted %d of %d pixels, with error %v", n[0], tile.Width, err)
			}
			if !trial {
				add(n[0])
			}
			return nil
		}, summed},
	}
}

func TestTrialsStayOutOfTotals(t *testing.T) {
	kernel := kernelOn(countSource, "k")
	for name, way := range tallies(t) {
		t.Run(name, func(t *testing.T) {
			p, src, dst := cleat.MockPool(t, "", 1, nil), busyPixels(32000), make([]float32, 32000)
			in, out := cleat.In(src), cleat.Out(dst)
			stream := func(reach int) error {
				return p.Stream(t.Context(), inPieces, func(ctx context.Context, tile *cleat.Tile) error {
					return way.launch(ctx, tile, func(count cleat.Mem[int32]) error {
						return Must(kernel(ctx, tile.Device)).Run(ctx, cleat.Grid(tile.Width), cleat.Part(tile, in), cleat.Part(tile, out), count, reach)
					})
				}, in, out)
			}
			wantNeed(t, stream(3), cleat.SeamError{Border: 3, Align: 1})
			Check(t, stream(0))
			Equal(t, dst, src...)
			Equal(t, []int32{way.total(p)}, 32000)
		})
	}
}

// Two kernels in turn need the sum of their reaches, whatever lies between them.
func TestTrialsFollowScratch(t *testing.T) {
	p, kernel := cleat.MockPool(t, "", 1, nil), kernelOn(filterSource("OUT = AT(2, 0)"), "k")
	in, out := cleat.In(busyPixels(32000)), cleat.Out(make([]float32, 32000))
	for _, onHost := range []bool{false, true} {
		err := p.Stream(t.Context(), inPieces, func(ctx context.Context, tile *cleat.Tile) error {
			b := Must(cleat.Alloc[float32](tile.Device, tile.Width))
			defer b.Close()
			var between any = b
			if onHost {
				between = make([]float32, tile.Width)
			}
			k, grid := Must(kernel(ctx, tile.Device)), cleat.Grid(tile.Width, 1)
			return cmp.Or(
				k.Run(ctx, grid, cleat.Part(tile, in), between, tile.Width, 1, 0, 0),
				k.Run(ctx, grid, between, cleat.Part(tile, out), tile.Width, 1, 0, 0))
		}, in, out)
		wantNeed(t, err, cleat.SeamError{Border: 4, Align: 1})
	}
}

// A job assembles its result on the device too, through a queue.
func TestTrialsLeaveKeptMemory(t *testing.T) {
	p, src := cleat.MockPool(t, "", 1, nil), busyPixels(32000)
	in, out := cleat.In(src), cleat.Out(make([]float32, len(src)))
	whole := cleat.OncePerDevice(func(_ context.Context, dev *cleat.Device) (*cleat.Buffer[float32], error) {
		return cleat.Alloc[float32](dev, len(src))
	})
	add := kernelOn("kernel void k(global const float *x, global float *sum) { sum[get_global_id(0)] += x[get_global_id(0)]; }", "k")
	Check(t, p.Stream(t.Context(), inPieces, func(ctx context.Context, tile *cleat.Tile) error {
		q, place := Must(tile.Device.NewQueue()), Must(Must(whole(ctx, tile.Device)).Slice(tile.X, tile.X+tile.Width))
		defer q.Close()
		return cmp.Or(
			q.Launch(Must(add(ctx, tile.Device)), cleat.Grid(tile.Width), cleat.Part(tile, in), place),
			q.Copy(cleat.Part(tile, out), cleat.Part(tile, in)), q.Wait(ctx))
	}, in, out))
	got := make([]float32, len(src))
	Check(t, p.Do(t.Context(), func(ctx context.Context, dev *cleat.Device) error { return Must(whole(ctx, dev)).Read(ctx, got) }))
	Equal(t, got, src...)
}
