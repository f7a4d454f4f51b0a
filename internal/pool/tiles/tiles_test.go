package tiles

import (
	"context"
	"image"
	"log/slog"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/cleat-go/cleat/internal/device/driver"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/pool"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

func TestTilesCoverTheImageOnce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		tiling := Tiling{Width: 1 + rng.IntN(90), Height: rng.IntN(90), Border: rng.IntN(4), Align: rng.IntN(5)}
		budget := 200 + rng.IntN(3000)
		l := Must(newLayout(&tiling, 1, int64(budget), budget, 8))
		seen := newRaster(image.Rectangle{Max: l.size}, 1)
		for i := range l.tiles() {
			inner, outer := l.tile(i)
			if area(outer)*l.slots > budget || !inner.Inset(-tiling.Border).Intersect(seen.bounds).In(outer) {
				t.Fatalf("%+v in %d bytes has the tile %v in %v", tiling, budget, inner, outer)
			}
			for i := range area(inner) {
				seen.data[seen.offset(inner.Min.X+i%inner.Dx(), inner.Min.Y+i/inner.Dx())]++
			}
		}
		if seen.data[0] != 1 || seen.firstChange(0, len(seen.data)-1) >= 0 {
			t.Fatalf("%+v in %d bytes misses or repeats a pixel", tiling, budget)
		}
	}
}

// A card is a device with memory of its own, on which jobs work in Go.
type card struct {
	lost atomic.Bool // reads fail
}

func (c *card) Close() {}

func (c *card) NewMemory(size int) (pool.Memory, error) {
	return &memory{card: c, data: make([]byte, size)}, nil
}

type memory struct {
	driver.Buffer
	card *card
	data []byte
}

func (m *memory) Close() {}

func (m *memory) Hold(_ context.Context, do func(driver.Memory) error) error { return do(m) }

func (m *memory) Read(_ context.Context, offset int, dst []byte) error {
	if m.card.lost.Load() {
		return driver.ErrDeviceLost
	}
	copy(dst, m.data[offset:])
	return nil
}

func (m *memory) Write(_ context.Context, offset int, src []byte) error {
	copy(m.data[offset:], src)
	return nil
}

func (m *memory) Fill(_ context.Context, offset, size int, _ []byte) error {
	clear(m.data[offset:][:size])
	return nil
}

// onCards streams noise through a function, on one card with another in reserve.
// The data is over the budget, in tiles that hold any probe.
func onCards(t *testing.T, job func(tile *Tile, in, out []byte)) error {
	const n = 48 << 16
	p := new(pool.Pool)
	for tier := range 2 {
		info := &driver.Info{Kind: driver.GPU, GlobalMemory: 1 << 30, MaxAlloc: 1 << 30}
		p.Members = append(p.Members, &pool.Member{Info: info, Tier: tier, Reserve: tier > 0, Open: func() (pool.Device, error) { return new(card), nil }})
	}
	Check(t, p.Start(slog.New(slog.DiscardHandler)))
	src, dst := make([]byte, n), make([]byte, n)
	rand.NewChaCha8([32]byte{}).Read(src)
	planes := []*Plane{
		{Use: pool.Use{Host: src, Reads: true}, Elem: lang.Scalar(lang.UChar)},
		{Use: pool.Use{Host: dst, Writes: true}, Elem: lang.Scalar(lang.UChar)},
	}
	return Stream(t.Context(), p, Tiling{Width: n, Budget: n}, planes, func(_ context.Context, tile *Tile) error {
		in, size := tile.Part(src)
		out, _ := tile.Part(dst)
		job(tile, in.(*memory).data[:size], out.(*memory).data[:size])
		return nil
	})
}

// What the check costs a fast device is the trials that no tile hides.
func TestTrialsRunAmongTiles(t *testing.T) {
	var tiles, trials, alone atomic.Int32
	Check(t, onCards(t, func(tile *Tile, in, out []byte) {
		copy(out, in)
		switch {
		case tile.undo:
			alone.Add(1)
		case tile.trial:
			trials.Add(1)
		default:
			tiles.Add(1)
		}
	}))
	const survey = 35
	Equal(t, []int32{alone.Load(), alone.Load() + trials.Load()}, 3, survey+tiles.Load()-1)
}

func TestFaultsShowAmongTiles(t *testing.T) {
	for need, job := range map[Need]func(*Tile, []byte, []byte){
		// Only a long probe reaches this far into a tile.
		{}: func(_ *Tile, in, out []byte) { copy(out, in[:min(len(in), 50_000)]) },
		// Only the pixel before one seam looks at the next.
		{Border: 1, Align: 1}: func(tile *Tile, in, out []byte) {
			copy(out, in)
			if last := tile.slot.layout.step.X*5 - 1 - tile.Bounds.Min.X; last >= 0 && last+1 < len(in) {
				out[last]++
			}
		},
	} {
		if got, ok := onCards(t, job).(*Need); !ok || *got != need { //nolint:errorlint // it is not wrapped
			t.Errorf("got %+v, want %+v", got, need)
		}
	}
}

func TestCountedTileDoesNotRunAgain(t *testing.T) {
	for _, counts := range []bool{false, true} {
		err := onCards(t, func(tile *Tile, in, out []byte) {
			copy(out, in)
			if counts {
				tile.Trial()
			}
			if !tile.trial && tile.Bounds.Min.X == 0 && !tile.slot.crew.Reserve {
				tile.Device().(*card).lost.Store(true)
			}
		})
		if counts {
			Refused(t, err, "may have counted it", "device lost")
		} else {
			Check(t, err)
		}
	}
}
