package cleat_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// filterSource puts a statement in a kernel over a tile that starts at x0, y0.
func filterSource(body string) string {
	return `
#define AT(i, j) in[clamp(y + (j), 0, h - 1) * w + clamp(x + (i), 0, w - 1)]
#define OUT out[y * w + x]
kernel void k(global const float *in, global float *out, int w, int h, int x0, int y0) {
	int x = get_global_id(0), y = get_global_id(1);
	` + body + `;
}`
}

func kernelOn(source, name string) func(context.Context, *cleat.Device) (*cleat.Kernel, error) {
	return perDevice(func(ctx context.Context, dev *cleat.Device) (*cleat.Kernel, error) {
		prog, err := dev.Compile(ctx, cleat.Text(source))
		if err != nil {
			return nil, err
		}
		return prog.Kernel(name)
	})
}

// filter returns a function that streams src through a statement.
func filter(t *testing.T, p *cleat.Pool, body string) func(cleat.Tiling, []float32) ([]float32, error) {
	kernel := kernelOn(filterSource(body), "k")
	return func(tiling cleat.Tiling, src []float32) ([]float32, error) {
		dst := make([]float32, len(src))
		in, out := cleat.In(src), cleat.Out(dst)
		return dst, p.Stream(t.Context(), tiling, func(ctx context.Context, tile *cleat.Tile) error {
			if tiling.Budget > 0 && int64(8*tile.Width*tile.Height) > tiling.Budget {
				return fmt.Errorf("%+v is over the budget", tile)
			}
			k := Must(kernel(ctx, tile.Device))
			return k.Run(ctx, cleat.Grid(tile.Width, tile.Height), cleat.Part(tile, in), cleat.Part(tile, out), tile.Width, tile.Height, tile.X, tile.Y)
		}, in, out)
	}
}

func busyPixels(n int) []float32 {
	rng, v := rand.New(rand.NewPCG(4, 5)), make([]float32, n)
	for i := range v {
		v[i] = rng.Float32()
	}
	return v
}

// oneSpot is black but for a pixel.
func oneSpot(n int) []float32 {
	v := make([]float32, n)
	v[n/3+7] = 1
	return v
}

func wantNeed(t *testing.T, err error, want cleat.SeamError) {
	t.Helper()
	if got, ok := errors.AsType[*cleat.SeamError](err); !ok || *got != want {
		t.Fatalf("got error %v, want %v", err, &want)
	}
}

var (
	inBands   = cleat.Tiling{Width: 160, Height: 200, Budget: 160 * 40 * 8}
	inSquares = cleat.Tiling{Width: 160, Height: 200, MaxSide: 48}
	inPieces  = cleat.Tiling{Width: 32000, Budget: 8000}
)

func TestSeamsAreRefusedWithTheCure(t *testing.T) {
	p := cleat.MockPool(t, "builtin", 0)
	border := func(n int) cleat.SeamError { return cleat.SeamError{Border: n, Align: 1} }
	const dilate = "float m = 0; for (int i = -9; i <= 9; i++) m = fmax(m, AT(i, i)); OUT = m"
	for _, c := range []struct {
		name, body string
		tiling     cleat.Tiling
		given      int
		need       cleat.SeamError
	}{
		{"no border", "OUT = AT(0, -2) + AT(0, 2)", inBands, 0, border(2)},
		{"one short", "OUT = AT(0, -5) + AT(0, 5)", inBands, 4, border(5)},
		{"above only", "OUT = AT(0, -3)", inBands, 1, border(3)},
		{"below only", "OUT = AT(0, 3)", inSquares, 1, border(3)},
		{"left only", "OUT = AT(-1, 0)", inSquares, 0, border(1)},
		{"diagonal", "OUT = AT(4, -4)", inSquares, 3, border(4)},
		{"faint tail", "OUT = AT(0, 0) + 1e-6f * AT(0, 3)", inBands, 2, border(3)},
		{"far", "OUT = AT(0, 50)", inBands, 2, border(50)},
		{"further than a tile", "OUT = y >= 50 ? in[(y - 50) * w + x] : 0", inBands, 0, border(50)},
		{"array", "OUT = AT(7, 0)", inPieces, 6, border(7)},
		{"maximum", dilate, inSquares, 8, border(9)},
		{"maximum in an array", dilate, inPieces, 8, border(9)},
		{"minimum in an array", "float m = 1; for (int i = 0; i <= 9; i++) m = fmin(m, AT(i, 0)); OUT = m", inPieces, 8, border(9)},
		{"median in an array", "OUT = clamp(AT(0, 0), fmin(AT(-1, 0), AT(1, 0)), fmax(AT(-1, 0), AT(1, 0)))", inPieces, 0, border(1)},
		{"scatter", "if (y + 2 < h) out[(y + 2) * w + x] = AT(0, 0)", inBands, 0, border(2)},
		{"mosaic", "OUT = (x ^ y) & 1 ? AT(0, 0) : 2", inSquares, 0, cleat.SeamError{Align: 2}},
		{"mosaic and border", "OUT = y & 1 ? AT(0, 3) : 2", inBands, 0, cleat.SeamError{Border: 4, Align: 2}},
		{"blocks", "OUT = AT(-x % 8, -y % 8)", inSquares, 0, cleat.SeamError{Align: 8}},
		{"long blocks", "OUT = AT(-x % 256, 0)", inPieces, 0, cleat.SeamError{Align: 256}},
		{"fade", "OUT = AT(0, 0) * y / h", inBands, 0, cleat.SeamError{}},
		{"size alone", "OUT = AT(0, 0) / w", inSquares, 0, cleat.SeamError{}},
		{"hash of the id", "OUT = (y * 2654435761u >> 8) + AT(0, 0)", inBands, 0, cleat.SeamError{}},
		{"far row", "OUT = y > 150 ? 5 : AT(0, 0)", inBands, 0, cleat.SeamError{}},
		{"flip", "OUT = in[(h - 1 - y) * w + x]", inBands, 3, cleat.SeamError{}},
		{"transpose", "OUT = in[x * h + y]", inBands, 0, cleat.SeamError{}},
		{"wrap", "OUT = in[(y + 1) % h * w + x]", inBands, 1, cleat.SeamError{}},
		{"first element", "OUT = AT(0, 0) - in[0]", inPieces, 0, cleat.SeamError{}},
	} {
		t.Run(c.name, func(t *testing.T) {
			run := filter(t, p, c.body)
			for _, src := range [][]float32{busyPixels(32000), oneSpot(32000)} {
				tiling := c.tiling
				tiling.Border = c.given
				wantNeed(t, Second(run(tiling, src)), c.need)
				if c.need.Align > 0 {
					tiling.Border, tiling.Align = c.need.Border, c.need.Align
					tiling.Budget *= int64(1 + c.need.Border/16)
					whole := Must(run(cleat.Tiling{Width: tiling.Width, Height: tiling.Height}, src))
					Equal(t, Must(run(tiling, src)), whole...)
				}
			}
		})
	}
}

// One pixel among thousands of values makes the kernel look far, and no sample has it.
func TestEverySeamIsProbed(t *testing.T) {
	run := filter(t, cleat.MockPool(t, "builtin", 0), "OUT = AT(0, 0) < 0 ? AT(0, 4) : AT(0, 1)")
	tiling := inBands
	tiling.Border = 1
	whole := cleat.Tiling{Width: 160, Height: 200}
	refused := 0
	for y := 100; y < 140; y++ {
		src := busyPixels(32000)
		src[y*160+77] = -1
		got, err := run(tiling, src)
		if _, ok := errors.AsType[*cleat.SeamError](err); ok {
			refused++
			continue
		}
		Check(t, err)
		Equal(t, got, Must(run(whole, src))...)
	}
	if refused == 0 {
		t.Error("no seam lay in the rows that were tried")
	}
}

func TestRightJobsAreNotRefused(t *testing.T) {
	p := cleat.MockPool(t, "", 2)
	for _, c := range []struct {
		body   string
		tiling cleat.Tiling
	}{
		{"OUT = AT(0, 0) * (y + y0) / 200 + (x + x0) % 7", inSquares},
		{"OUT = in[y * w + w - 1 - x]", inBands}, // rows stay whole
		{"out[y * 160 + x] = in[y * 160 + x] * x", inBands},
		{"OUT = sqrt(AT(0, 0) - 0.5f)", inPieces},
	} {
		run, src := filter(t, p, c.body), busyPixels(32000)
		whole := Must(run(cleat.Tiling{Width: c.tiling.Width, Height: c.tiling.Height}, src))
		same := func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }
		if !slices.EqualFunc(Must(run(c.tiling, src)), whole, same) {
			t.Errorf("%s differs in tiles", c.body)
		}
	}
}

// eachElement streams v in place, in pieces, through a function on the host.
func eachElement[T any](t *testing.T, v []T, change func(tile *cleat.Tile, i int, x *T)) error {
	both := cleat.InOut(v)
	return cleat.MockPool(t, "", 2).Stream(t.Context(), cleat.Tiling{Width: len(v), MaxSide: 50}, func(ctx context.Context, tile *cleat.Tile) error {
		return cleat.Part(tile, both).Map(ctx, func(part []T) error {
			for i := range part {
				change(tile, i, &part[i])
			}
			return nil
		})
	}, both)
}

func TestWhatIsNoDifference(t *testing.T) {
	// Devices that round differently, NaNs of any payload, padding, and chance.
	Check(t, eachElement(t, make([]float32, 500), func(tile *cleat.Tile, _ int, x *float32) { *x = float32(index(tile.Device)) }))
	Check(t, eachElement(t, make([]float32, 500), func(_ *cleat.Tile, i int, x *float32) { *x = math.Float32frombits(0x7fc00000 + uint32(i)) }))
	Check(t, eachElement(t, make([]cleat.Float3, 500), func(_ *cleat.Tile, i int, x *cleat.Float3) { x[3] = float32(i) }))
	var ticket atomic.Int32
	Check(t, eachElement(t, make([]int32, 500), func(_ *cleat.Tile, _ int, x *int32) { *x = ticket.Add(1) }))
	wantNeed(t, eachElement(t, make([]cleat.Float3, 500), func(_ *cleat.Tile, i int, x *cleat.Float3) { x[2] = float32(i) }), cleat.SeamError{})
}

func TestRefusalKeepsInOut(t *testing.T) {
	// The job is wrong everywhere, or only around the last seam.
	for _, wrong := range [][2]int{{0, 500}, {450, 452}} {
		v := busyPixels(500)
		err := eachElement(t, v, func(tile *cleat.Tile, i int, x *float32) {
			*x++
			if at := tile.X + i; wrong[0] <= at && at < wrong[1] {
				*x += float32(i)
			}
		})
		wantNeed(t, err, cleat.SeamError{})
		Equal(t, v, busyPixels(500)...)
	}
}

func TestDataThatFits(t *testing.T) {
	const w, h = 500, 600
	src, tiles := busyPixels(w*h), func(p *cleat.Pool) (n int) {
		for _, s := range p.Status() {
			n += s.Done
		}
		return n
	}
	var reports int
	tiling := cleat.Tiling{Width: w, Height: h, Progress: func(int, int) { reports++ }}
	const fade = "OUT = AT(0, 0) * y / h"
	one, two := cleat.MockPool(t, "", 1), cleat.MockPool(t, "", 2)
	whole := Must(filter(t, one, fade)(tiling, src))
	// Two devices would share it, but the job cannot be cut.
	Equal(t, Must(filter(t, two, fade)(tiling, src)), whole...)
	Equal(t, []int{tiles(one), tiles(two), reports}, 1, 1, 2)
	// This one can, and its trials are not counted.
	Must(filter(t, two, "OUT = AT(0, 0)")(tiling, src))
	Equal(t, []int{tiles(two), reports}, 1+5, 2+5)
}
