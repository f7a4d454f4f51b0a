package cleat_test

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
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
	kept := perDevice(func(_ context.Context, dev *cleat.Device) (*cleat.Buffer[int32], error) {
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
			p, src, dst := cleat.MockPool(t, "", 1), busyPixels(32000), make([]float32, 32000)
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

func TestTrialsSeeIntoSequences(t *testing.T) {
	p, kernel, way := cleat.MockPool(t, "", 1), kernelOn(countSource, "k"), tallies(t)["one buffer"]
	in, out := cleat.In(busyPixels(32000)), cleat.Out(make([]float32, 32000))
	stream := func(reach int) error {
		return p.Stream(t.Context(), inPieces, func(ctx context.Context, tile *cleat.Tile) error {
			return way.launch(ctx, tile, func(count cleat.Mem[int32]) error {
				s := Must(tile.Device.Record(func(q *cleat.Queue) error {
					return q.Launch(Must(kernel(ctx, tile.Device)), cleat.Grid(tile.Width), cleat.Part(tile, in), cleat.Part(tile, out), count, reach)
				}))
				defer s.Close()
				return s.Run(ctx)
			})
		}, in, out)
	}
	wantNeed(t, stream(3), cleat.SeamError{Border: 3, Align: 1})
	Check(t, stream(0))
	Equal(t, []int32{way.total(p)}, 32000)
}

// Two kernels in turn need the sum of their reaches, whatever lies between them.
func TestTrialsFollowScratch(t *testing.T) {
	p, kernel := cleat.MockPool(t, "", 1), kernelOn(filterSource("OUT = AT(2, 0)"), "k")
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
	p, src := cleat.MockPool(t, "", 1), busyPixels(32000)
	in, out := cleat.In(src), cleat.Out(make([]float32, len(src)))
	whole := perDevice(func(_ context.Context, dev *cleat.Device) (*cleat.Buffer[float32], error) {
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

// A staged is a job that brings results to the host before it ends. Its filter
// reads two pixels on.
type staged struct {
	ctx     context.Context
	tile    *cleat.Tile
	in, out *cleat.Buffer[float32]
	scratch *cleat.Buffer[float32]
	filter  func(from, to any) error
}

// streamStaged returns the result of a staged job.
func streamStaged(t *testing.T, p *cleat.Pool, tiling cleat.Tiling, job func(staged) error) ([]float32, error) {
	kernel, dst := kernelOn(filterSource("OUT = AT(2, 0)"), "k"), make([]float32, 32000)
	in, out := cleat.In(busyPixels(32000)), cleat.Out(dst)
	return dst, p.Stream(t.Context(), tiling, func(ctx context.Context, tile *cleat.Tile) error {
		scratch := Must(cleat.Alloc[float32](tile.Device, tile.Width))
		defer scratch.Close()
		return job(staged{ctx, tile, cleat.Part(tile, in), cleat.Part(tile, out), scratch, func(from, to any) error {
			return Must(kernel(ctx, tile.Device)).Run(ctx, cleat.Grid(tile.Width, 1), from, to, tile.Width, 1, 0, 0)
		}})
	}, in, out)
}

// shift is a stage on the host that reads one pixel on.
func shift(v []float32) error {
	copy(v, v[1:])
	return nil
}

func TestStagesOnTheHostAreChecked(t *testing.T) {
	for name, c := range map[string]struct {
		border int
		job    func(staged) error
	}{
		"read and write": {3, func(s staged) error {
			v := make([]float32, s.tile.Width)
			return cmp.Or(s.filter(s.in, s.scratch), s.scratch.Read(s.ctx, v), shift(v), s.out.Write(s.ctx, v))
		}},
		"a slice": {5, func(s staged) error {
			v := make([]float32, s.tile.Width)
			return cmp.Or(s.filter(s.in, v), shift(v), s.filter(v, s.out))
		}},
		"upload": {5, func(s staged) error {
			v := make([]float32, s.tile.Width)
			err := cmp.Or(s.filter(s.in, cleat.Out(v)), shift(v))
			b := Must(cleat.Upload(s.tile.Device, v))
			defer b.Close()
			return cmp.Or(err, s.filter(b, s.out))
		}},
		"map": {3, func(s staged) error {
			return cmp.Or(s.filter(s.in, s.scratch), s.scratch.Map(s.ctx, shift), cleat.Copy(s.ctx, s.out, s.scratch))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			p, tiling := cleat.MockPool(t, "", 1), inPieces
			tiling.Border = c.border - 1
			wantNeed(t, Second(streamStaged(t, p, tiling, c.job)), cleat.SeamError{Border: c.border, Align: 1})
			tiling.Border = c.border
			Equal(t, Must(streamStaged(t, p, tiling, c.job)), Must(streamStaged(t, p, cleat.Tiling{Width: 32000}, c.job))...)
		})
	}
}

func TestWhatCannotBeCheckedIsRefused(t *testing.T) {
	// first reads a total back: the first pixel that the filter wrote to b.
	first := func(s staged, b *cleat.Buffer[float32]) (float32, error) {
		n := []float32{0}
		err := Must(b.Slice(0, 1)).Read(s.ctx, n)
		return n[0], err
	}
	kept := make([]float32, 32000)
	var mu sync.Mutex
	for name, job := range map[string]func(staged) error{
		"a total, then the output": func(s staged) error {
			err := s.filter(s.in, s.scratch)
			n, stop := first(s, s.scratch)
			return cmp.Or(err, stop, s.out.Fill(s.ctx, n))
		},
		"the output, a total, and the output again": func(s staged) error {
			err := s.filter(s.in, s.out)
			if _, stop := first(s, s.out); stop != nil {
				return stop
			}
			return cmp.Or(err, s.filter(s.in, s.scratch), s.filter(s.scratch, s.out))
		},
		"the output, changed on the host": func(s staged) error {
			return cmp.Or(s.filter(s.in, s.out), s.out.Map(s.ctx, shift))
		},
		"an image that stays on the host": func(s staged) error {
			return cmp.Or(s.filter(s.in, make([]float32, s.tile.Width)), s.filter(s.in, s.out))
		},
		"an image in a slice that is kept": func(s staged) error {
			mu.Lock()
			defer mu.Unlock()
			v := kept[s.tile.X:][:s.tile.Width]
			return cmp.Or(s.filter(s.in, v), s.filter(v, s.out))
		},
	} {
		t.Run(name, func(t *testing.T) {
			tiling := inPieces
			tiling.Border = 4
			Refused(t, Second(streamStaged(t, cleat.MockPool(t, "", 1), tiling, job)), "cannot be checked", "Tile.Trial")
		})
	}
}

func TestJobThatAsksIsCheckedToItsEnd(t *testing.T) {
	job := func(s staged) error {
		s.tile.Trial()
		return cmp.Or(s.filter(s.in, s.out), s.out.Map(s.ctx, shift))
	}
	wantNeed(t, Second(streamStaged(t, cleat.MockPool(t, "", 1), inPieces, job)), cleat.SeamError{Border: 3, Align: 1})
}

func TestOutputMayBeTotalledOnTheHost(t *testing.T) {
	var pixels atomic.Int64
	Must(streamStaged(t, cleat.MockPool(t, "", 1), inPieces, func(s staged) error {
		return cmp.Or(cleat.Copy(s.ctx, s.out, s.in), s.out.Map(s.ctx, func(v []float32) error {
			pixels.Add(int64(len(v)))
			return nil
		}))
	}))
	Equal(t, []int64{pixels.Load()}, 32000)
}

// Two devices would share the data, but it fits, and the job has a total.
func TestUncheckedJobRunsUncut(t *testing.T) {
	const n = 300_000
	var total atomic.Int64
	in, out := cleat.In(busyPixels(n)), cleat.Out(make([]float32, n))
	Check(t, cleat.MockPool(t, "", 2).Stream(t.Context(), cleat.Tiling{Width: n}, func(ctx context.Context, tile *cleat.Tile) error {
		result := cleat.Part(tile, out)
		return cmp.Or(cleat.Copy(ctx, result, cleat.Part(tile, in)), result.Map(ctx, func(v []float32) error {
			total.Add(int64(len(v)))
			return shift(v)
		}))
	}, in, out))
	Equal(t, []int64{total.Load()}, n)
}
