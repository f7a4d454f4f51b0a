// Package texel reads and writes images.
//
// A front end emits [Read] and [Write], which stay single operations because
// an image's format is known only at launch. [Expand] then replaces them with
// loads, stores and arithmetic for that format, so that engines need know
// nothing of images.
package texel

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/errs"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Shape is the arrangement of an image's texels.
type Shape struct {
	Dims    int  // 1 to 3
	Layered bool // an array, with one more coordinate for the layer
}

// Coordinates returns the number of coordinates that name a texel.
func (s Shape) Coordinates() int {
	if s.Layered {
		return s.Dims + 1
	}
	return s.Dims
}

// access is the Aux of an OpImageRead or OpImageWrite.
type access struct {
	Shape
	channel ir.Type // I32 or F32
}

func (a access) aux() uint64 { return uint64(a.Dims | a.Coordinates()<<8 | int(a.channel)<<16) }

func accessOf(v *ir.Value) access {
	dims, coordinates := int(uint8(v.Aux)), int(uint8(v.Aux>>8))
	return access{Shape{dims, coordinates > dims}, ir.Type(v.Aux >> 16)}
}

// Colour is the red, green, blue and alpha of a texel: all F32 or all I32.
type Colour = [4]*ir.Value

// Read samples an image, and gives channels of type t. The sampler is an I32 of
// OpenCL C's CLK_ flags, and the coordinates are all I32 or all F32.
func Read(b *ir.Builder, shape Shape, t ir.Type, image, sampler *ir.Value, at []*ir.Value) (c Colour) {
	args := lists.Concat([]*ir.Value{image, sampler}, at[:shape.Coordinates()])
	tuple := b.Emit(ir.OpImageRead, ir.Tuple, access{shape, t}.aux(), args...)
	for i := range c {
		c[i] = b.Emit(ir.OpExtract, t, uint64(i), tuple)
	}
	return c
}

// Write stores a texel at I32 coordinates, unless they are outside the image.
func Write(b *ir.Builder, shape Shape, image *ir.Value, at []*ir.Value, c Colour) {
	args := lists.Concat([]*ir.Value{image}, at[:shape.Coordinates()], c[:])
	b.Emit(ir.OpImageWrite, ir.Void, access{shape, c[0].Type}.aux(), args...)
}

func isAccess(v *ir.Value) bool { return v.Op == ir.OpImageRead || v.Op == ir.OpImageWrite }

// Uses reports whether f reads or writes an image.
func Uses(f *ir.Func) bool {
	return lists.Any(f.Blocks, func(b *ir.Block) bool { return lists.Any(b.Values, isAccess) })
}

// Expand replaces f's image reads and writes, given the cl_channel_order and
// cl_channel_type of each image's region. The accesses that it makes are not
// checked: each region must hold all that its OpImageInfo describes. The exception
// is a read or write of floats on integers, or the reverse, which becomes a store
// out of bounds. So any such fault on an image means that.
func Expand(f *ir.Func, formats func(region int) (order, channelType int64)) error {
	var images []image
	for _, p := range f.Params {
		if p.Kind != ir.Image {
			continue
		}
		order, channelType := formats(p.Region)
		format, ok := formatOf(order, channelType)
		if !ok {
			return errs.Errorf("image %s: unsupported format: channel order %#x, channel type %#x", p.Name, order, channelType)
		}
		images = append(images, image{region: f.Const(ir.Reg, uint64(p.Region)), format: format})
	}
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !isAccess(v) {
			return nil
		}
		c := expandAccess(b, v, images)
		return f.Tuple(c[:]...)
	})
	return nil
}

// expandAccess does v on whichever of the images its region is.
func expandAccess(b *ir.Builder, v *ir.Value, images []image) Colour {
	a := accessOf(v)
	zero := b.Func.Const(a.channel, 0)
	nothing := Colour{zero, zero, zero, zero}
	if len(images) == 0 {
		return nothing
	}
	m := images[0]
	m.b, m.access = b, a
	return either(b, b.Op(ir.OpEq, v.Args[0], m.region), a.channel, func() Colour {
		holdsIntegers := m.encoding == signed || m.encoding == unsigned
		if holdsIntegers != (a.channel == ir.I32) {
			b.Store(ir.U8, ir.Pointer{Region: m.region, Offset: b.Int(ir.I64, -1)}, b.Int(ir.I32, 0), 0)
			return nothing
		}
		if v.Op == ir.OpImageRead {
			return m.read(v.Args[1], v.Args[2:])
		}
		m.write(v.Args[1:1+a.Coordinates()], Colour(v.Args[1+a.Coordinates():]))
		return nothing
	}, func() Colour { return expandAccess(b, v, images[1:]) })
}

// either branches on c, unless it is constant, and returns the colour of the
// arm that ran.
func either(b *ir.Builder, c *ir.Value, t ir.Type, yes, no func() Colour) (out Colour) {
	switch {
	case c.Is(1):
		return yes()
	case c.Is(0):
		return no()
	}
	var vars [4]ir.Var
	for i := range vars {
		vars[i] = b.Func.NewVar(t)
	}
	keep := func(arm func() Colour) func() {
		return func() {
			for i, v := range arm() {
				b.Set(vars[i], v)
			}
		}
	}
	b.IfElse(c, keep(yes), keep(no))
	for i, x := range vars {
		out[i] = b.Get(x)
	}
	return out
}
