package texel

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/builtin/mathgen"
)

// image emits one access to one image.
type image struct {
	b      *ir.Builder
	region *ir.Value
	format
	access
}

// word returns the type and the cell of the words in which a texel is moved,
// and their number.
func (m *image) word() (t ir.Type, c ir.Cell, n int) {
	switch {
	case m.size == 1:
		return ir.I32, ir.U8, 1
	case m.size == 2:
		return ir.I32, ir.U16, 1
	case m.encoding == floating && m.fields[0].len == 32:
		return ir.F32, ir.B32, int(m.size / 4)
	}
	return ir.I32, ir.B32, int(m.size / 4)
}

//go:noinline
func (m *image) float(x float64) *ir.Value { return m.b.Float(ir.F32, x) }

// load returns the texel at an offset, or the border's colour unless inside is true.
func (m *image) load(offset, inside *ir.Value) Colour {
	b := m.b
	t, cell, n := m.word()
	words := make([]*ir.Value, n)
	for i := range words {
		words[i] = b.Load(t, cell, b.Advance(ir.Pointer{Region: m.region, Offset: offset}, int64(4*i)), ir.InBounds)
	}
	for i, w := range words {
		words[i] = choose(b, inside, w, b.Func.Const(t, 0))
	}
	zero := b.Func.Const(m.channel, 0)
	c := Colour{zero, zero, zero, b.Int(ir.I32, 1)}
	if m.channel == ir.F32 {
		c[3] = m.float(1)
	}
	if m.padded {
		c[3] = choose(b, inside, c[3], zero)
	}
	for _, f := range m.fields {
		v := m.decode(f, m.extract(f, words[f.start/32]))
		for i, end := f.targets(); i < end; i++ {
			c[i] = v
		}
	}
	return c
}

// extract returns a field's bits, extended as its encoding says.
func (m *image) extract(f field, word *ir.Value) *ir.Value {
	b, start := m.b, f.start%32
	switch {
	case f.len == 32:
		return word
	case m.encoding == snorm || m.encoding == signed:
		return b.Imm(ir.OpShrS, b.Imm(ir.OpShl, word, 32-start-f.len), 32-f.len)
	case start+f.len == 8*min(m.size, 4):
		return b.Imm(ir.OpShrU, word, start)
	}
	return b.Imm(ir.OpAnd, b.Imm(ir.OpShrU, word, start), 1<<f.len-1)
}

// greatest returns the greatest integer that a field holds.
func (m *image) greatest(f field) int64 {
	if m.encoding == snorm || m.encoding == signed {
		return 1<<(f.len-1) - 1
	}
	return 1<<f.len - 1
}

func (m *image) decode(f field, x *ir.Value) *ir.Value {
	b := m.b
	switch {
	case m.encoding == floating && f.len == 16:
		return b.Convert(ir.OpFromHalf, ir.F32, x)
	case m.encoding != unorm && m.encoding != snorm:
		return x
	}
	x = b.Op(ir.OpFMul, b.Convert(ir.OpSToF, ir.F32, x), m.float(1/float64(m.greatest(f))))
	switch {
	case m.encoding == snorm:
		return b.Op(ir.OpFMax, x, m.float(-1))
	case m.srgb && f.channel != 'A':
		curve := m.power(b.Op(ir.OpFDiv, b.Op(ir.OpFAdd, x, m.float(0.055)), m.float(1.055)), 2.4)
		return b.Select(b.Op(ir.OpFLe, x, m.float(0.04045)), b.Op(ir.OpFMul, x, m.float(1/12.92)), curve)
	}
	return x
}

func (m *image) power(x *ir.Value, y float64) *ir.Value {
	g := &mathgen.Generator{B: m.b, T: ir.F32, Fast: true}
	return g.Powr(x, m.float(y))
}

// store writes the texel at an offset that is inside the image.
func (m *image) store(offset *ir.Value, c Colour) {
	b := m.b
	_, cell, n := m.word()
	words := make([]*ir.Value, n)
	for _, f := range m.fields {
		source, _ := f.targets()
		x, w := m.encode(f, c[source]), &words[f.start/32]
		if f.start%32 != 0 {
			x = b.Imm(ir.OpShl, x, f.start%32)
		}
		if *w != nil {
			x = b.Op(ir.OpOr, *w, x)
		}
		*w = x
	}
	for i, w := range words {
		b.Store(cell, b.Advance(ir.Pointer{Region: m.region, Offset: offset}, int64(4*i)), w, ir.InBounds)
	}
}

// encode returns the bits of a field, with none set above them.
func (m *image) encode(f field, x *ir.Value) *ir.Value {
	b, greatest := m.b, m.greatest(f)
	switch {
	case m.encoding == floating && f.len == 16:
		return b.Convert(ir.OpToHalf, ir.I32, x)
	case f.len == 32:
		return x
	case m.encoding == unsigned:
		return b.Imm(ir.OpMinU, x, greatest)
	case m.encoding == signed:
		return b.Imm(ir.OpAnd, b.Imm(ir.OpMinS, b.Imm(ir.OpMaxS, x, -greatest-1), greatest), 1<<f.len-1)
	}
	least := 0.0
	if m.encoding == snorm {
		x, least = b.Select(b.Op(ir.OpFEq, x, x), x, m.float(0)), float64(-greatest-1)
	}
	if m.srgb && f.channel != 'A' {
		curve := b.Apply(ir.OpFMA, m.power(x, 1/2.4), m.float(1.055), m.float(-0.055))
		x = b.Select(b.Op(ir.OpFLt, x, m.float(0.0031308)), b.Op(ir.OpFMul, x, m.float(12.92)), curve)
	}
	x = b.Op(ir.OpFMul, x, m.float(float64(greatest)))
	x = b.Op(ir.OpFMin, b.Op(ir.OpFMax, x, m.float(least)), m.float(float64(greatest)))
	// The addition rounds, and leaves the integer in the low bits.
	return b.Imm(ir.OpAnd, b.Convert(ir.OpBitcast, ir.I32, b.Op(ir.OpFAdd, x, m.float(0x1.8p23))), 1<<f.len-1)
}
