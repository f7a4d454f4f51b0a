package cleat_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/cleat-go/cleat"
)

const blurSource = `kernel void k(global const float *in, global float *out, int w, int h, int r) {
	int x = get_global_id(0), y = get_global_id(1);
	if (x >= w) return;
	float sum = 0;
	for (int j = -r; j <= r; j++)
		for (int i = -r; i <= r; i++) sum += in[clamp(y + j, 0, h - 1) * w + clamp(x + i, 0, w - 1)] / (1 + i * i + j * j);
	out[y * w + x] += sum;
}`

func randomFloats(n int) []float32 {
	rng, v := rand.New(rand.NewPCG(1, uint64(n))), make([]float32, n)
	for i := range v {
		v[i] = rng.Float32()
	}
	return v
}

func TestStreamEqualsUntiled(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		w, h, radius := 900, 611, 3
		if r.interpreted() {
			w, h, radius = 40, 31, 1
		}
		p, blur := r.pool(), poolKernel(blurSource)
		run := func(ctx context.Context, dev *cleat.Device, in, out cleat.Mem[float32], w, h int) error {
			return must(blur(ctx, dev)).Run(ctx, cleat.Grid(w, h).Local(16, 1).RoundUp(), in, out, w, h, radius)
		}
		src, got, want := randomFloats(w*h), randomFloats(w*h), make([]float32, w*h)
		in, out := cleat.In(src), cleat.Out(got)
		check(r, run(r.ctx, r.dev, in, cleat.Out(want), w, h))
		for _, budget := range []int{len(src) * 4 / 10, 0} {
			var reports []int
			tiling := cleat.Tiling{Width: w, Height: h, Border: radius, Budget: int64(budget)}
			tiling.Progress = func(done, total int) { reports = append(reports, total-done) }
			check(r, p.Stream(r.ctx, tiling, func(ctx context.Context, t *cleat.Tile) error {
				return run(ctx, t.Device, cleat.Part(t, in), cleat.Part(t, out), t.Width, t.Height)
			}, in, out))
			equal(r, got, want...)
			if slices.Reverse(reports); !slices.IsSorted(reports) || reports[0] != 0 {
				r.Errorf("the pixels left were %v", reports)
			}
		}
		equal(r, []int{p.Status()[0].Failed}, 0)
	})
}

// smear sets each pixel's second channel from the first channels at the corners
// of its border, and moves the first, as a filter in place would.
func smear(v [][2]uint16, w, h, border int) {
	old := slices.Clone(v)
	at := func(x, y int) uint16 { return old[min(max(y, 0), h-1)*w+min(max(x, 0), w-1)][0] }
	for i := range v {
		x, y := i%w, i/w
		v[i] = [2]uint16{old[i][0] + 1, old[i][1] + at(x-border, y-border) + 3*at(x+border, y+border)}
	}
}

func TestStreamShapes(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 3))
	for range 300 {
		tiling := cleat.Tiling{
			Width: 1 + rng.IntN(70), Height: rng.IntN(2) * rng.IntN(70), Border: rng.IntN(4), Align: rng.IntN(2) * rng.IntN(7),
			MaxSide: rng.IntN(2) * (18 + rng.IntN(30)), Scratch: rng.IntN(3),
		}
		w, h, align := tiling.Width, max(tiling.Height, 1), max(tiling.Align, 1)
		side := align + 2*(tiling.Border+align-1)/align*align + align
		tiling.Budget = int64(min(side, w) * min(side, h) * (4 + tiling.Scratch) * (1 + rng.IntN(20)))
		got := make([][2]uint16, w*h)
		for i := range got {
			got[i][0] = uint16(rng.Uint32())
		}
		want, both := slices.Clone(got), cleat.InOut(got)
		smear(want, w, h, tiling.Border)

		var mu sync.Mutex
		held, failAt := map[*cleat.Device]int64{}, rng.IntN(8)
		hold := func(t *cleat.Tile, sign int) (fail bool) {
			mu.Lock()
			defer mu.Unlock()
			held[t.Device] += int64(sign * t.Width * t.Height * (4 + tiling.Scratch))
			if held[t.Device] > tiling.Budget || t.X%align+t.Y%align != 0 || tiling.MaxSide > 0 && max(t.Width, t.Height) > tiling.MaxSide {
				panic(fmt.Sprintf("%+v has the tile %+v", tiling, t))
			}
			failAt--
			return failAt == 0 && index(t.Device) != 0
		}
		p := cleat.MockPool(t, "", 1+rng.IntN(2), nil)
		check(t, p.Stream(t.Context(), tiling, func(ctx context.Context, t *cleat.Tile) error {
			fail := hold(t, 1)
			defer hold(t, -1)
			return cleat.Part(t, both).Map(ctx, func(v [][2]uint16) error {
				if smear(v, t.Width, t.Height, tiling.Border); fail {
					return cleat.ErrDeviceLost
				}
				return nil
			})
		}, both))
		if !slices.Equal(got, want) {
			t.Fatalf("%+v gives a wrong result", tiling)
		}
		p.Close()
	}
}

// tenTiles streams nothing, in ten tiles.
func tenTiles(ctx context.Context, p *cleat.Pool, job func(context.Context, *cleat.Tile) error) error {
	return p.Stream(ctx, cleat.Tiling{Width: 10, MaxSide: 1}, job)
}

func TestStreamFollowsSpeed(t *testing.T) {
	p := cleat.MockPool(t, "", 2, nil)
	// Device 2 is so slow that its first tile lasts until all others are done.
	started, others := make(chan struct{}), make(chan struct{})
	tiling := cleat.Tiling{Width: 10, MaxSide: 1, Progress: func(done, _ int) {
		if done == 9 {
			close(others)
		}
	}}
	check(t, p.Stream(t.Context(), tiling, func(_ context.Context, t *cleat.Tile) error {
		if index(t.Device) == 2 {
			close(started)
			<-others
		}
		<-started
		return nil
	}))
	s := p.Status()
	equal(t, []int{s[0].Done, s[1].Done, s[2].Done}, 9, 1, 0)
}

func TestStreamEnds(t *testing.T) {
	p, mine := cleat.MockPool(t, "", 1, nil), errors.New("mine")
	is(t, tenTiles(t.Context(), p, func(context.Context, *cleat.Tile) error { return mine }), mine)
	is(t, tenTiles(t.Context(), p, func(context.Context, *cleat.Tile) error { return errors.ErrUnsupported }), errors.ErrUnsupported)
	equal(t, []bool{p.Status()[1].Failed > 0}, true)

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
	defer cancel()
	is(t, tenTiles(ctx, p, func(ctx context.Context, _ *cleat.Tile) error { <-ctx.Done(); return ctx.Err() }), context.DeadlineExceeded)

	defer func() {
		if r := recover(); r != "oops" || p.Status()[0].Running != 0 {
			t.Errorf("recovered %v, with %+v", r, p.Status())
		}
	}()
	tenTiles(t.Context(), p, func(context.Context, *cleat.Tile) error { panic("oops") })
}

func TestStreamRefuses(t *testing.T) {
	p, v := cleat.MockPool(t, "", 0, nil), make([]int32, 100)
	stream := func(tiling cleat.Tiling, planes ...cleat.AnyMem) error {
		return p.Stream(t.Context(), tiling, func(context.Context, *cleat.Tile) error { panic("the job ran") }, planes...)
	}
	check(t, stream(cleat.Tiling{}, cleat.Out(v[:0])))
	refused(t, stream(cleat.Tiling{Width: 7}, cleat.In(v)), "slice 1", "100 elements", "7 pixels")
	refused(t, stream(cleat.Tiling{Width: 100}, cleat.In(v), cleat.Out(v)), "slice 2", "InOut")
	refused(t, stream(cleat.Tiling{Width: 10, Height: 10, Border: 2, Budget: 99}, cleat.In(v)), "5x5", "budget of 99")
	refused(t, stream(cleat.Tiling{Width: 100, Border: math.MaxInt, MaxSide: 9}), "MaxSide")
	refused(t, stream(cleat.Tiling{Width: 1, Border: -1}), "negative")
	refused(t, stream(cleat.Tiling{Width: math.MaxInt / 9, Height: 9}), "too many")
	refused(t, p.Stream(t.Context(), cleat.Tiling{Width: 1}, nil), "job is nil")
}
