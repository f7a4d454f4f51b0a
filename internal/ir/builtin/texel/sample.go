package texel

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// The flags of a sampler.
const (
	normalized = 1

	addressMask    = 14
	addressClamp   = 4
	addressRepeat  = 6
	addressMirror  = 8
	filterIsLinear = 0x20
)

// sampler holds a Bool for each thing that a sampler can ask for. They are
// mostly constants. With no addressing mode, coordinates clamp to the edge.
type sampler struct {
	normalized, border, repeat, mirror, linear *ir.Value
}

func decodeSampler(b *ir.Builder, flags *ir.Value) sampler {
	has := func(mask, value int64) *ir.Value { return b.Imm(ir.OpEq, b.Imm(ir.OpAnd, flags, mask), value) }
	return sampler{
		normalized: has(normalized, normalized),
		border:     has(addressMask, addressClamp),
		repeat:     has(addressMask, addressRepeat),
		mirror:     has(addressMask, addressMirror),
		linear:     has(filterIsLinear, filterIsLinear),
	}
}

// choose is a select that leaves nothing behind if c is constant.
//
//go:noinline
func choose(b *ir.Builder, c, yes, no *ir.Value) *ir.Value {
	if c.IsConst() {
		return [...]*ir.Value{no, yes}[c.Aux]
	}
	return b.Select(c, yes, no)
}

func both(b *ir.Builder, x, y *ir.Value) *ir.Value {
	if x.IsConst() {
		return choose(b, x, y, x)
	}
	return b.Op(ir.OpAnd, x, y)
}

func (m *image) info(f ir.ImageField) *ir.Value {
	return m.b.Emit(ir.OpImageInfo, ir.I64, uint64(f), m.region)
}

// extent returns the number of texels or layers along an axis, as an I32.
func (m *image) extent(axis int) *ir.Value {
	field := ir.ImageWidth + ir.ImageField(axis)
	if axis == m.Dims {
		field = ir.ImageLayers
	}
	return m.b.Convert(ir.OpTrunc, ir.I32, m.info(field))
}

// offset returns the bytes up to an index that lies within an axis.
func (m *image) offset(axis int, index *ir.Value) *ir.Value {
	pitch := m.b.Int(ir.I64, m.size)
	switch {
	case axis == 2 || axis == m.Dims:
		pitch = m.info(ir.ImageSlicePitch)
	case axis == 1:
		pitch = m.info(ir.ImageRowPitch)
	}
	return m.b.Op(ir.OpMul, m.b.Convert(ir.OpZExt, ir.I64, index), pitch)
}

func (m *image) write(at []*ir.Value, c Colour) {
	b, inside := m.b, m.b.Bool(true)
	for axis, i := range at {
		inside = both(b, inside, b.Op(ir.OpLtU, i, m.extent(axis)))
	}
	b.If(inside, func() {
		last := len(at) - 1
		offset := m.offset(last, at[last])
		for axis := last - 1; axis >= 0; axis-- {
			offset = b.Op(ir.OpAdd, offset, m.offset(axis, at[axis]))
		}
		m.store(offset, c)
	})
}

// tap is a texel that a read takes in, or its place along one axis.
type tap struct {
	offset *ir.Value // always inside the image
	inside *ir.Value // false if the border's colour stands for the texel
	weight *ir.Value // nil if it is 1
}

func (m *image) read(flags *ir.Value, at []*ir.Value) Colour {
	s := decodeSampler(m.b, flags)
	if at[0].Type != ir.F32 || m.channel != ir.F32 {
		s.linear = m.b.Bool(false)
	}
	return either(m.b, s.linear, m.channel,
		func() Colour { return m.blend(m.taps(s, at, m.linearTaps)) },
		func() Colour { return m.blend(m.taps(s, at, m.nearestTap)) })
}

// taps combines the taps of each axis. Texels of one row stay next to each other.
func (m *image) taps(s sampler, at []*ir.Value, along func(s sampler, axis int, x *ir.Value) []tap) []tap {
	var taps []tap
	if m.Layered {
		layer := at[m.Dims]
		if layer.Type == ir.F32 {
			layer = m.toIndex(ir.OpRint, layer)
		}
		taps = []tap{m.tapAt(m.Dims, layer, m.b.Bool(false))}
	}
	for axis := m.Dims - 1; axis >= 0; axis-- {
		taps = m.cross(taps, along(s, axis, at[axis]))
	}
	return taps
}

func (m *image) cross(outer, inner []tap) (taps []tap) {
	if outer == nil {
		return inner
	}
	for _, o := range outer {
		for _, t := range inner {
			t.offset, t.inside = m.b.Op(ir.OpAdd, o.offset, t.offset), both(m.b, o.inside, t.inside)
			if o.weight != nil {
				t.weight = m.b.Op(ir.OpFMul, o.weight, t.weight)
			}
			taps = append(taps, t)
		}
	}
	return taps
}

// tapAt returns the tap at any index along an axis.
func (m *image) tapAt(axis int, index, border *ir.Value) tap {
	b, n := m.b, m.extent(axis)
	clamped := b.Op(ir.OpMinS, b.Imm(ir.OpMaxS, index, 0), b.Imm(ir.OpAdd, n, -1))
	return tap{offset: m.offset(axis, clamped), inside: choose(b, border, b.Op(ir.OpLtU, index, n), b.Bool(true))}
}

// toIndex rounds a coordinate that may be huge or a NaN.
func (m *image) toIndex(round ir.Op, u *ir.Value) *ir.Value {
	b := m.b
	return b.Convert(ir.OpFToS, ir.I32, b.Op(ir.OpFMin, b.Op(ir.OpFMax, b.Unary(round, u), m.float(-2)), m.float(0x1p31-128)))
}

// inTexels applies a sampler's wrapping and scaling to a coordinate.
func (m *image) inTexels(s sampler, axis int, x *ir.Value) *ir.Value {
	b := m.b
	repeated := b.Op(ir.OpFSub, x, b.Unary(ir.OpFloor, x))
	mirrored := b.Unary(ir.OpFAbs, b.Apply(ir.OpFMA, b.Unary(ir.OpRint, b.Op(ir.OpFMul, x, m.float(0.5))), m.float(-2), x))
	x = choose(b, s.repeat, repeated, choose(b, s.mirror, mirrored, x))
	return choose(b, s.normalized, b.Op(ir.OpFMul, x, b.Convert(ir.OpSToF, ir.F32, m.extent(axis))), x)
}

// wrappedTap is tapAt for an index that may be one step outside a repeating image.
func (m *image) wrappedTap(s sampler, axis int, i *ir.Value) tap {
	b, n := m.b, m.extent(axis)
	wrapped := b.Select(b.Imm(ir.OpLtS, i, 0), b.Op(ir.OpAdd, i, n), b.Select(b.Op(ir.OpLtS, i, n), i, b.Op(ir.OpSub, i, n)))
	return m.tapAt(axis, choose(b, s.repeat, wrapped, i), s.border)
}

func (m *image) nearestTap(s sampler, axis int, x *ir.Value) []tap {
	if x.Type == ir.I32 {
		return []tap{m.tapAt(axis, x, s.border)}
	}
	return []tap{m.wrappedTap(s, axis, m.toIndex(ir.OpFloor, m.inTexels(s, axis, x)))}
}

func (m *image) linearTaps(s sampler, axis int, x *ir.Value) []tap {
	b := m.b
	u := b.Op(ir.OpFSub, m.inTexels(s, axis, x), m.float(0.5))
	i := m.toIndex(ir.OpFloor, u)
	first, second := m.wrappedTap(s, axis, i), m.wrappedTap(s, axis, b.Imm(ir.OpAdd, i, 1))
	second.weight = b.Op(ir.OpFSub, u, b.Unary(ir.OpFloor, u))
	first.weight = b.Op(ir.OpFSub, m.float(1), second.weight)
	return []tap{first, second}
}

// blend loads the taps and returns their weighted sum.
func (m *image) blend(taps []tap) (sum Colour) {
	colours := make([]Colour, len(taps))
	for n, t := range taps {
		colours[n] = m.load(t.offset, t.inside)
	}
	for n, t := range taps {
		for i, v := range colours[n] {
			switch {
			case !lists.Any(colours, func(c Colour) bool { return c[i] != v }): // one tap, or a channel that is not stored
				sum[i] = v
			case n == 0:
				sum[i] = m.b.Op(ir.OpFMul, v, t.weight)
			default:
				sum[i] = m.b.Apply(ir.OpFMA, v, t.weight, sum[i])
			}
		}
	}
	return sum
}
