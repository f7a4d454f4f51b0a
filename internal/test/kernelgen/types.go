package kernelgen

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A typ is a scalar or a vector.
type typ struct {
	class byte // 'i', 'u' or 'f'
	size  int  // of a component, in bytes
	lanes int
}

var (
	tInt   = typ{'i', 4, 1}
	tUint  = typ{'u', 4, 1}
	tUlong = typ{'u', 8, 1}
	tFloat = typ{'f', 4, 1}

	scalars = []typ{{'i', 1, 1}, {'u', 1, 1}, {'i', 2, 1}, {'u', 2, 1}, tInt, tUint, {'i', 8, 1}, tUlong, tFloat, tFloat, {'f', 8, 1}}
)

func (t typ) String() string {
	name := map[int]string{1: "char", 2: "short", 4: "int", 8: "long"}[t.size]
	switch t.class {
	case 'u':
		name = "u" + name
	case 'f':
		name = map[int]string{4: "float", 8: "double"}[t.size]
	}
	if t.lanes > 1 {
		name += strconv.Itoa(t.lanes)
	}
	return name
}

func (t typ) isFloat() bool     { return t.class == 'f' }
func (t typ) as(class byte) typ { return typ{class, t.size, t.lanes} }
func (t typ) by(lanes int) typ  { return typ{t.class, t.size, lanes} }

// bytes returns the size and alignment of t.
func (t typ) bytes() int {
	if t.lanes == 3 {
		return 4 * t.size
	}
	return t.lanes * t.size
}

// chooseTypes keeps a kernel to a few types, so that its variables meet.
func (g *generator) chooseTypes() {
	g.types = []typ{tInt, tUint}
	for range g.between(1, 4) {
		t := pick(g, scalars...)
		g.types = append(g.types, t)
		if g.chance(35) {
			g.types = append(g.types, t.by(pick(g, 2, 2, 3, 3, 4, 4, 4, 4, 8, pick(g, 8, 16))))
		}
	}
}

func (g *generator) anyType() typ {
	if g.chance(10) {
		return pick(g, scalars...)
	}
	return pick(g, g.types...)
}

func (g *generator) integerBits(t typ) uint64 {
	top := uint64(1) << (8*t.size - 1)
	return pick(g, g.Uint64(), g.Uint64(), g.Uint64N(10), g.Uint64N(300), -g.Uint64N(10), top-g.Uint64N(2), 1<<g.IntN(8*t.size)) & (2*top - 1)
}

// floatValue returns a value that a float holds exactly.
func (g *generator) floatValue() float64 {
	if g.chance(3) {
		return pick(g, math.Inf(1), math.Inf(-1), math.NaN(), math.Copysign(0, -1), 0x1p-140, 0x1p127, 0x1p31, 0x1p63)
	}
	return float64(float32(pick(g, float64(g.between(-8, 8))/2, g.NormFloat64(), g.NormFloat64()*1000)))
}

func (g *generator) literal(t typ) string {
	if t.lanes > 1 {
		return fmt.Sprintf("((%v)(%s))", t, g.list(pick(g, 1, t.lanes), func() string { return g.literal(t.by(1)) }))
	}
	if !t.isFloat() {
		bits := g.integerBits(t)
		if t == tInt && bits < 1000 {
			return fmt.Sprint(bits)
		}
		return fmt.Sprintf("((%v)%#xU)", t, bits)
	}
	switch x := g.floatValue(); {
	case math.IsNaN(x):
		return fmt.Sprintf("((%v)(0.0f / 0.0f))", t) // Intel's NAN is no constant expression
	case math.IsInf(x, 0):
		return fmt.Sprintf("((%v)(%v * INFINITY))", t, math.Copysign(1, x))
	default:
		return fmt.Sprintf("((%v)%xf)", t, x)
	}
}

func (g *generator) list(n int, item func() string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item()
	}
	return strings.Join(items, ", ")
}

// data returns n random values of t, as they lie in memory.
func (g *generator) data(t typ, n int) []byte {
	b := make([]byte, 0, n*t.bytes()+8)
	for range n * t.bytes() / t.size {
		var bits uint64
		switch {
		case !t.isFloat():
			bits = g.integerBits(t)
		case t.size == 4:
			bits = uint64(math.Float32bits(float32(g.floatValue())))
		default:
			bits = math.Float64bits(g.floatValue() / pick(g, 1.0, 3.0))
		}
		b = binary.LittleEndian.AppendUint64(b, bits)[:len(b)+t.size]
	}
	return b
}

// record is the struct S.
type record struct {
	fields  []place
	offsets []int
	size    int
}

func (g *generator) declareRecord() string {
	r, text, align := &g.record, "typedef struct {\n", 1
	for range g.between(1, 4) {
		f := place{name: g.name("f"), typ: g.anyType(), length: pick(g, 0, 0, 0, g.between(1, 4))}
		size := f.typ.bytes()
		offset := (r.size + size - 1) / size * size
		r.fields, r.offsets = append(r.fields, f), append(r.offsets, offset)
		r.size, align = offset+size*max(f.length, 1), max(align, size)
		text += f.declaration() + ";\n"
	}
	r.size = (r.size + align - 1) / align * align
	return text + "} S;\n"
}

func (g *generator) recordData(n int) []byte {
	r := &g.record
	b := make([]byte, n*r.size)
	for i := range n {
		for j, f := range r.fields {
			copy(b[i*r.size+r.offsets[j]:], g.data(f.typ, max(f.length, 1)))
		}
	}
	return b
}

// addRecord brings a variable of type S and its fields into scope.
func (g *generator) addRecord(name string, same sameness) {
	g.records = append(g.records[:len(g.records):len(g.records)], name)
	for _, f := range g.record.fields {
		f.name, f.space, f.writable, f.same = name+"."+f.name, "private", true, same
		f.inRecord = true
		g.add(f)
	}
}

func (p place) declaration() string {
	if p.length == 0 {
		return fmt.Sprintf("%v %s", p.typ, p.name)
	}
	return fmt.Sprintf("%v %s[%d]", p.typ, p.name, p.length)
}

// initialiser lists the value of p or of its first elements. The rest are zero.
func (g *generator) initialiser(p place, value func(typ) string) string {
	if p.length == 0 {
		return value(p.typ)
	}
	return "{" + g.list(g.between(1, min(p.length, 6)), func() string { return value(p.typ) }) + "}"
}

func (g *generator) declareTable() string {
	p := place{name: "table", typ: g.anyType(), length: g.between(1, 8), space: "constant", same: uniform}
	g.add(p)
	return fmt.Sprintf("constant %s = %s;\n", p.declaration(), g.initialiser(p, g.literal))
}
