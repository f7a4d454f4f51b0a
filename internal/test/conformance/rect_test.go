package conformance

import (
	"errors"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cleat-go/cleat"
	. "github.com/cleat-go/cleat/internal/test/expect"
)

// A surface is a buffer or an image, and a copy on the host of what it should hold.
type surface struct {
	width, height, layers int // in pixels of four elements
	want                  []int32
	rect                  func(image.Rectangle) cleat.Rect[int32]
	read                  func() []int32
}

// place returns a rectangle of that size at a random place, and its elements' indices.
func (s *surface) place(rnd *rand.Rand, size image.Point) (_ cleat.Rect[int32], indices []int) {
	at, z := image.Pt(rnd.IntN(s.width-size.X+1), rnd.IntN(s.height-size.Y+1)), rnd.IntN(s.layers)
	for y := range size.Y {
		for i := range 4 * size.X {
			indices = append(indices, 4*((z*s.height+at.Y+y)*s.width+at.X)+i)
		}
	}
	return s.rect(image.Rectangle{at, at.Add(size)}).Layer(z), indices
}

func (r *rig) surfaces() (all []*surface) {
	for _, alloc := range []func(*cleat.Device, int) (*cleat.Buffer[int32], error){cleat.Alloc[int32], cleat.AllocPinned[int32]} {
		b := Must(Must(alloc(r.dev, 3+4*7*5)).Slice(3, 3+4*7*5))
		rect := func(in image.Rectangle) cleat.Rect[int32] {
			in.Min.X, in.Max.X = 4*in.Min.X, 4*in.Max.X
			return b.Rect(4*7, in)
		}
		all = append(all, &surface{7, 5, 1, make([]int32, b.Len()), rect, func() []int32 { return read(r, b) }})
	}
	for _, spec := range []cleat.ImageSpec{
		{Width: 9}, {Width: 5, Layers: 3}, {Width: 6, Height: 7}, {Width: 5, Height: 4, Layers: 3}, {Width: 4, Height: 3, Depth: 2},
	} {
		m, err := cleat.AllocImage[int32](r.dev, spec)
		if errors.Is(err, errors.ErrUnsupported) {
			continue
		}
		Check(r, err)
		layers := max(spec.Layers, spec.Depth, 1)
		all = append(all, &surface{spec.Width, max(spec.Height, 1), layers, make([]int32, m.Len()), m.Rect, func() []int32 { return read(r, m) }})
	}
	return all
}

func TestRectangles(t *testing.T) {
	onEveryDevice(t, func(r *rig) {
		rnd, all := rand.New(rand.NewPCG(1, 2)), r.surfaces()
		for _, dst := range slices.Repeat(all, 3) {
			for _, src := range all { // among them dst itself, where the two may overlap
				size := image.Pt(rnd.IntN(min(dst.width, src.width)+1), 1+rnd.IntN(min(dst.height, src.height)))
				from, fromIndices := src.place(rnd, size)
				to, toIndices := dst.place(rnd, size)
				values, got := make([]int32, from.Len()), make([]int32, to.Len())
				for i := range values {
					values[i] = rnd.Int32()
					src.want[fromIndices[i]] = values[i]
				}
				for i, at := range toIndices {
					dst.want[at] = values[i]
				}
				Check(r, errors.Join(from.Write(r.ctx, values), cleat.CopyRect(r.ctx, to, from), to.Read(r.ctx, got)))
				Equal(r, got, values...)
				Equal(r, src.read(), src.want...)
				Equal(r, dst.read(), dst.want...)
			}
		}
	})
}

func TestBadRectangles(t *testing.T) {
	r := builtinRig(t)
	b, one, unit := Must(cleat.Upload(r.dev, iota32(6))), []int32{9}, image.Rect(0, 0, 1, 1)
	m := Must(cleat.AllocImage[int32](r.dev, cleat.ImageSpec{Width: 2, Height: 2}))
	foreign := Must(cleat.Alloc[int32](builtinRig(t).dev, 1))
	for want, err := range map[string]error{
		"not rows of 4":                b.Rect(4, unit).Write(r.ctx, one),
		"not rows of 0":                b.Rect(0, unit).Write(r.ctx, one),
		"(3,0)-(4,1) is not":           b.Rect(3, unit.Add(image.Pt(3, 0))).Write(r.ctx, one),
		"(0,-1)-(1,0) is not":          b.Rect(3, unit.Sub(image.Pt(0, 1))).Write(r.ctx, one),
		"(1,1)-(0,0) is not":           b.Rect(3, image.Rectangle{unit.Max, unit.Min}).Write(r.ctx, one),
		"layer 1 is out of range":      m.Rect(unit).Layer(1).Write(r.ctx, one),
		"4 elements, but the slice":    m.Rect(unit).Read(r.ctx, one),
		"1 rows of 4 elements, but":    cleat.CopyRect(r.ctx, b.Rect(3, unit), m.Rect(unit)),
		"different devices":            cleat.CopyRect(r.ctx, b.Rect(3, unit), foreign.Rect(1, unit)),
		"source: the buffer or image ": cleat.CopyRect(r.ctx, b.Rect(3, unit), cleat.Rect[int32]{}),
	} {
		Refused(r, err, want)
	}
	Equal(r, read(r, b), iota32(6)...)
}
