package gogen

import (
	"fmt"
	"slices"
	"strings"
)

type kind int

const (
	integer kind = iota
	float
	complexNumber
	boolean
	array
	structure
	pointer
	slice
	function
)

// A space is a kind of memory.
type space int

const (
	private space = iota
	argument
	groupLocal
	table
	callers  // whichever a function's caller passes
	spread   // that of a variadic parameter
	anywhere // each of the others at some time

	frozen space = 8 // added to one of the above: it must not be written
)

// A typ is a Go type, with what the generator knows of all its values.
type typ struct {
	kind      kind
	name      string
	bits      int
	signed    bool
	elem      *typ
	n         int // an array's length, or the least length of a slice
	fields    []field
	space     space // that a pointer or slice refers to
	nilable   bool
	holder    bool // an array or struct with pointers or slices in it
	padded    bool // a struct with more fields than those listed
	sig       *signature
	methods   []method
	constants []string
}

type field struct {
	name     string
	typ      *typ
	embedded bool
}

func integerType(name string, bits int) *typ {
	return &typ{kind: integer, name: name, bits: bits, signed: name[0] == 'i'}
}

var (
	intT, uintT     = integerType("int", 64), integerType("uint", 64)
	int8T, uint8T   = integerType("int8", 8), integerType("uint8", 8)
	int16T, uint16T = integerType("int16", 16), integerType("uint16", 16)
	int32T, uint32T = integerType("int32", 32), integerType("uint32", 32)
	int64T, uint64T = integerType("int64", 64), integerType("uint64", 64)
	float32T        = &typ{kind: float, name: "float32", bits: 32}
	float64T        = &typ{kind: float, name: "float64", bits: 64}
	complex64T      = &typ{kind: complexNumber, name: "complex64", elem: float32T}
	complex128T     = &typ{kind: complexNumber, name: "complex128", elem: float64T}
	boolT           = &typ{kind: boolean, name: "bool"}

	integers = []*typ{intT, intT, uintT, int8T, uint8T, int16T, uint16T, int32T, int32T, uint32T, int64T, uint64T, integerType("uintptr", 64)}

	// These describe the types of package lib.
	partT   = &typ{kind: structure, name: "lib.Part", fields: []field{{name: "X", typ: float32T}, {name: "Tag", typ: int8T}}}
	recordT = &typ{kind: structure, name: "lib.Record", fields: []field{
		{name: "On", typ: boolT}, {name: "N", typ: intT}, {name: "Few", typ: arrayOf(3, uint16T)},
		{name: "Z", typ: complex64T}, {name: "Part", typ: partT, embedded: true}, {name: "K", typ: int32T},
	}}
)

func arrayOf(n int, elem *typ) *typ {
	return &typ{kind: array, name: fmt.Sprintf("[%d]%s", n, elem.name), n: n, elem: elem}
}

func sliceOf(least int, elem *typ, s space) *typ {
	return &typ{kind: slice, name: "[]" + elem.name, n: least, elem: elem, space: s}
}

func pointerTo(elem *typ, s space) *typ {
	return &typ{kind: pointer, name: "*" + elem.name, elem: elem, space: s}
}

func (t *typ) isInteger() bool   { return t.kind == integer }
func (t *typ) isReal() bool      { return t.kind <= float }
func (t *typ) isNumber() bool    { return t.kind <= complexNumber }
func (t *typ) isScalar() bool    { return t.kind <= boolean }
func (t *typ) isPlain() bool     { return t.kind <= structure && !t.holder }
func (t *typ) isReference() bool { return t.kind == pointer || t.kind == slice }

// accepts reports whether a value of type u keeps all that t promises.
func (t *typ) accepts(u *typ) bool {
	return t.name == u.name && t.space.accepts(u.space) && u.n >= t.n && (t.nilable || !u.nilable)
}

func (s space) accepts(other space) bool {
	if s&^frozen == anywhere {
		other = anywhere | other&frozen
	}
	return s == other || s == other|frozen
}

// mayBeTable matters where the translator, to be safe, takes a table for one that changes.
func (s space) mayBeTable() bool {
	return s.accepts(table|frozen) || s == callers|frozen || s == spread|frozen
}

// leaves counts the scalars in a plain type.
func (t *typ) leaves() int {
	if t.kind == array {
		return t.n * t.elem.leaves()
	}
	n := 0
	for _, f := range t.fields {
		n += f.typ.leaves()
	}
	return max(n, 1)
}

// someType picks one of the kernel's types that passes a test which int passes.
func (g *generator) someType(test func(*typ) bool) *typ {
	for range 20 {
		if t := pick(g, g.types...); test(t) {
			return t
		}
	}
	return intT
}

func (g *generator) anyType() *typ { return pick(g, g.types...) }

func (g *generator) someInteger() *typ {
	if g.chance(15) {
		return pick(g, integers...)
	}
	return g.someType((*typ).isInteger)
}

// declareTypes chooses few types, so that variables often meet others of their own.
func (g *generator) declareTypes() string {
	g.types = []*typ{pick(g, integers...), pick(g, integers...), pick(g, integers...)}
	for _, t := range []*typ{boolT, float32T, float64T, pick(g, complex64T, complex128T, int32T), pick(g, recordT, partT, uint8T)} {
		if g.chance(45) {
			g.types = append(g.types, t)
		}
	}
	var b strings.Builder
	for range g.between(1, 4) {
		b.WriteString(optional(g.oneOf(choice{3, g.namedScalar}, choice{4, g.arrayType}, choice{5, g.structType})))
	}
	return b.String()
}

func (g *generator) namedScalar() string {
	t := *g.someType((*typ).isScalar)
	under := t.name
	t.name, t.constants = g.packageName("Num"), nil
	text := fmt.Sprintf("type %s %s\n", t.name, under)
	if t.isReal() {
		t.constants = []string{g.packageName("first"), g.packageName("third")}
		text += fmt.Sprintf("const (\n%s %s = %s\n_\n%s\n)\n", t.constants[0], t.name, pick(g, "iota + 1", "1 << iota", "iota*7 + 3"), t.constants[1])
	}
	g.types = append(g.types, &t)
	return text
}

func (g *generator) smallType() *typ {
	return g.someType(func(t *typ) bool { return t.leaves() <= 5 })
}

func (g *generator) arrayType() string {
	t := arrayOf(g.between(1, 5), g.smallType())
	g.types = append(g.types, t)
	if g.chance(60) {
		return "\n"
	}
	under := t.name
	t.name = g.packageName("Row")
	return fmt.Sprintf("type %s %s\n", t.name, under)
}

func (g *generator) structType() string {
	t := &typ{kind: structure, name: g.packageName("Box")}
	var lines []string
	for range g.between(1, 4) {
		f := field{name: g.name("f"), typ: g.smallType()}
		embeds := slices.ContainsFunc(t.fields, func(f field) bool { return f.embedded })
		if f.typ.isOwn() && !embeds && g.chance(60) {
			f.name, f.embedded = f.typ.name, true
			lines = append(lines, f.name)
		} else {
			lines = append(lines, f.name+" "+f.typ.name)
		}
		t.fields = append(t.fields, f)
		if g.chance(8) {
			t.padded, lines = true, append(lines, pick(g, "_ int16", "_ [3]uint8", "_ struct{}", "_ [0]int64", g.name("f")+" struct{}"))
		}
	}
	g.types = append(g.types, t)
	return fmt.Sprintf("type %s struct {\n%s\n}\n", t.name, strings.Join(lines, "\n"))
}

// isOwn reports whether the case declares t at the level of the package.
func (t *typ) isOwn() bool {
	return strings.HasSuffix(t.name, markCase) && !strings.ContainsAny(t.name, "[*")
}

func (g *generator) declareTables() string {
	text := ""
	for range g.IntN(3) {
		p := place{text: g.packageName("table"), typ: g.smallType(), space: table | frozen}
		switch g.IntN(5) {
		case 0:
		case 1:
			p.typ = sliceOf(g.between(1, 6), p.typ, table|frozen)
		default:
			p.typ = arrayOf(g.between(1, 6), p.typ)
		}
		text += optional(fmt.Sprintf("var %s = %s\n", p.text, g.constant(p.typ)))
		g.add(p)
	}
	return text
}
