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
	. "github.com/cleat-go/cleat/internal/test/expect"
)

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
		p := cleat.MockPool(t, "", 1+rng.IntN(2))
		Check(t, p.Stream(t.Context(), tiling, func(ctx context.Context, t *cleat.Tile) error {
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
	p := cleat.MockPool(t, "", 2)
	// Device 2 is so slow that its first tile lasts until all others are done.
	started, others := make(chan struct{}), make(chan struct{})
	tiling := cleat.Tiling{Width: 10, MaxSide: 1, Progress: func(done, _ int) {
		if done == 9 {
			close(others)
		}
	}}
	Check(t, p.Stream(t.Context(), tiling, func(_ context.Context, t *cleat.Tile) error {
		if index(t.Device) == 2 {
			close(started)
			<-others
		}
		<-started
		return nil
	}))
	s := p.Status()
	Equal(t, []int{s[0].Done, s[1].Done, s[2].Done}, 9, 1, 0)
}

func TestStreamEnds(t *testing.T) {
	p, mine := cleat.MockPool(t, "", 1), errors.New("mine")
	Is(t, tenTiles(t.Context(), p, func(context.Context, *cleat.Tile) error { return mine }), mine)
	Is(t, tenTiles(t.Context(), p, func(context.Context, *cleat.Tile) error { return errors.ErrUnsupported }), errors.ErrUnsupported)
	Equal(t, []bool{p.Status()[1].Failed > 0}, true)

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
	defer cancel()
	Is(t, tenTiles(ctx, p, func(ctx context.Context, _ *cleat.Tile) error { <-ctx.Done(); return ctx.Err() }), context.DeadlineExceeded)

	defer func() {
		if r := recover(); r != "oops" || p.Status()[0].Running != 0 {
			t.Errorf("recovered %v, with %+v", r, p.Status())
		}
	}()
	tenTiles(t.Context(), p, func(context.Context, *cleat.Tile) error { panic("oops") })
}

func TestStreamRefuses(t *testing.T) {
	p, v := cleat.MockPool(t, "", 0), make([]int32, 100)
	stream := func(tiling cleat.Tiling, planes ...cleat.AnyMem) error {
		return p.Stream(t.Context(), tiling, func(context.Context, *cleat.Tile) error { panic("the job ran") }, planes...)
	}
	Check(t, stream(cleat.Tiling{}, cleat.Out(v[:0])))
	Refused(t, stream(cleat.Tiling{Width: 7}, cleat.In(v)), "slice 1", "100 elements", "7 pixels")
	Refused(t, stream(cleat.Tiling{Width: 100}, cleat.In(v), cleat.Out(v)), "slice 2", "InOut")
	Refused(t, stream(cleat.Tiling{Width: 10, Height: 10, Border: 2, Budget: 99}, cleat.In(v)), "5x5", "budget of 99")
	Refused(t, stream(cleat.Tiling{Width: 100, Border: math.MaxInt, MaxSide: 9}), "MaxSide")
	Refused(t, stream(cleat.Tiling{Width: 1, Border: -1}), "negative")
	Refused(t, stream(cleat.Tiling{Width: math.MaxInt / 9, Height: 9}), "too many")
	Refused(t, p.Stream(t.Context(), cleat.Tiling{Width: 1}, nil), "job is nil")
}

func TestStreamRefusesAnOutputInPlaceOfItsPart(t *testing.T) {
	p := Must(cleat.OpenPool(cleat.Select("builtin")))
	defer p.Close()
	src, dst := make([]float32, 4096), make([]float32, 4096)
	in, out := cleat.In(src), cleat.Out(dst)
	jobs := []func(context.Context, *cleat.Tile) error{
		func(ctx context.Context, t *cleat.Tile) error {
			prog := Must(t.Device.Compile(context.WithoutCancel(ctx), cleat.Text(`kernel void k(global const float *a, global float *b) { b[0] = a[0]; }`)))
			defer prog.Close()
			return Must(prog.Kernel("k")).Run(ctx, cleat.Grid(1), cleat.Part(t, in), out)
		},
		func(ctx context.Context, t *cleat.Tile) error {
			return cleat.Part(t, in).Read(ctx, dst[t.X:t.X+t.Width])
		},
	}
	for _, job := range jobs {
		for _, budget := range []int64{0, 4096} {
			Refused(t, p.Stream(t.Context(), cleat.Tiling{Width: len(src), Budget: budget}, job, in, out), "slice 2", "cleat.Part")
		}
	}
}
