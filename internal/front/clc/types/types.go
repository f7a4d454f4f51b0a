// Package types describes the types of OpenCL C: their qualifiers, address
// spaces, layout on a 64-bit device, and spelling.
//
// A Type is immutable once built. Plain scalar and vector types are
// singletons, so the results of [Scalar], [Vec] and [Type.Plain] on
// arithmetic types can be compared with ==.
package types

import (
	"slices"

	"github.com/cleat-go/cleat/internal/lang"
)

// Kind is the outermost form of a type. An enumeration has an integer kind and a
// non-nil Type.Enum.
type Kind = lang.Kind

// The kinds, under the names that read best beside this package's functions.
const (
	Invalid = lang.Unknown // the type of an expression that had an error
	Void    = lang.Void
	Bool    = lang.Bool
	Char    = lang.Char
	UChar   = lang.UChar
	Short   = lang.Short
	UShort  = lang.UShort
	Int     = lang.Int
	UInt    = lang.UInt
	Long    = lang.Long
	ULong   = lang.ULong
	Half    = lang.Half
	Float   = lang.Float
	Double  = lang.Double
	Sampler = lang.Sampler
	Event   = lang.Event
	Vector  = lang.Vector
	Pointer = lang.Pointer
	Array   = lang.Array
	Struct  = lang.Struct
	Union   = lang.Union
	Func    = lang.Func
	Image   = lang.Image
)

// Qual is a set of type qualifiers.
type Qual uint8

// The qualifiers. Atomic marks atomic_int and its kin.
const (
	Const Qual = 1 << iota
	Volatile
	Restrict
	Atomic
)

// Type is an OpenCL C type. The qualifiers and address space of an array are
// held by both the array and its element type.
type Type struct {
	Kind   Kind
	Qual   Qual
	Space  lang.Space       // never NoSpace for the Elem of a pointer
	Shape  lang.ImageShape  // Image
	Access lang.ImageAccess // Image
	// Signless marks an integer type from a SPIR-V module, which gives only its size.
	Signless bool
	align    int32   // from an attribute on a typedef; 0 if natural
	Len      int64   // Vector, Array; -1 for an array of unknown length
	Elem     *Type   // Vector, Pointer, Array; the result of a Func
	Params   []*Type // Func
	Record   *Record // Struct, Union
	Enum     *Enum   // integer kinds, if declared as an enumeration
	Name     string  // the typedef name that it was written with, if any
}

// Enum is an enumeration.
type Enum struct {
	Tag     string // empty if it has none
	Typedef string // the first typedef name given to it
	Doc     string
	Kind    Kind // of its integer type
	Values  []EnumValue
}

// EnumValue is one enumerator.
type EnumValue struct {
	Name  string
	Value int64
}

var scalars = [Event + 1]Type{
	{Kind: Invalid}, {Kind: Void}, {Kind: Bool}, {Kind: Char}, {Kind: UChar},
	{Kind: Short}, {Kind: UShort}, {Kind: Int}, {Kind: UInt}, {Kind: Long},
	{Kind: ULong}, {Kind: Half}, {Kind: Float}, {Kind: Double},
	{Kind: Sampler}, {Kind: Event},
}

var vectors = func() (v [Double + 1][5]Type) {
	for k := Char; k <= Double; k++ {
		for i, n := range [...]int64{2, 3, 4, 8, 16} {
			v[k][i] = Type{Kind: Vector, Len: n, Elem: &scalars[k]}
		}
	}
	return v
}()

var vectorIndex = [17]uint8{2: 0, 3: 1, 4: 2, 8: 3, 16: 4}

// Scalar returns the plain type of a kind from Invalid to Event.
//
//go:noinline
func Scalar(k Kind) *Type { return &scalars[k] }

// ValidLanes reports whether a vector can have n components.
func ValidLanes(n int) bool { return n == 2 || n == 3 || n == 4 || n == 8 || n == 16 }

// Vec returns the vector of n components of kind k, or the scalar if n is 1.
//
//go:noinline
func Vec(k Kind, n int) *Type {
	if n == 1 {
		return &scalars[k]
	}
	if !ValidLanes(n) || k < Char || k > Double {
		return &scalars[Invalid]
	}
	return &vectors[k][vectorIndex[n]]
}

// PointerTo returns a pointer to elem, which is Private if it has no space.
//
//go:noinline
func PointerTo(elem *Type) *Type {
	if elem.Space == lang.NoSpace {
		elem = elem.In(lang.Private)
	}
	return &Type{Kind: Pointer, Elem: elem}
}

// ArrayOf returns an array of n elements; n is -1 if unknown.
//
//go:noinline
func ArrayOf(elem *Type, n int64) *Type {
	return &Type{Kind: Array, Elem: elem, Len: n, Qual: elem.Qual, Space: elem.Space}
}

// ImageOf returns an image type.
func ImageOf(shape lang.ImageShape, access lang.ImageAccess) *Type {
	return &Type{Kind: Image, Shape: shape, Access: access}
}

// With returns t with exactly the given qualifiers and address space.
func (t *Type) With(q Qual, s lang.Space) *Type {
	if t.Qual == q && t.Space == s {
		return t
	}
	c := *t
	c.Qual, c.Space = q, s
	if c.Kind == Array {
		c.Elem = c.Elem.With(q, s)
	}
	return &c
}

// In returns t placed in an address space.
func (t *Type) In(s lang.Space) *Type { return t.With(t.Qual, s) }

// Named returns t as written through a typedef name.
//
//go:noinline
func (t *Type) Named(name string) *Type {
	c := *t
	c.Name = name
	return &c
}

// Aligned returns t with its alignment replaced.
func (t *Type) Aligned(n int64) *Type {
	c := *t
	c.align = int32(n)
	return &c
}

// Plain returns t without its outermost qualifiers and address space. Scalars
// and vectors also lose their typedef name and enumeration.
func (t *Type) Plain() *Type {
	switch {
	case t.Kind <= Event:
		return &scalars[t.Kind]
	case t.Kind == Vector:
		return &vectors[t.Elem.Kind][vectorIndex[t.Len]]
	}
	return t.With(0, lang.NoSpace)
}

// Lanes returns the number of components of a vector, or 1.
//
//go:noinline
func (t *Type) Lanes() int {
	if t.Kind == Vector {
		return int(t.Len)
	}
	return 1
}

// Lane returns the kind of a vector's components, or else t's own kind.
//
//go:noinline
func (t *Type) Lane() Kind {
	if t.Kind == Vector {
		return t.Elem.Kind
	}
	return t.Kind
}

// IsDepth reports whether the image t holds depths, which are single floats.
func (t *Type) IsDepth() bool {
	return t.Shape == lang.Image2DDepth || t.Shape == lang.Image2DArrayDepth
}

// Axes returns the number of the image t's coordinates, with that of its layer.
func (t *Type) Axes() int {
	if t.Shape.Layered() {
		return t.Shape.Dims() + 1
	}
	return t.Shape.Dims()
}

// Coordinate returns the type, made of kind k, that names a place in the image t.
func (t *Type) Coordinate(k Kind) *Type { return Vec(k, [...]int{1: 1, 2: 2, 3: 4}[t.Axes()]) }

// IsRecord reports whether t is a struct or a union.
//
//go:noinline
func (t *Type) IsRecord() bool { return t.Kind == Struct || t.Kind == Union }

// IsAggregate reports whether t is a struct, a union or an array.
//
//go:noinline
func (t *Type) IsAggregate() bool { return t.Kind == Array || t.IsRecord() }

// Identical reports whether two types are the same, qualifiers and address
// spaces included. An enumeration is identical to its integer type.
func Identical(a, b *Type) bool {
	return a.Qual == b.Qual && a.Space == b.Space && Same(a, b)
}

// Same is Identical, but ignores the outermost qualifiers and address space.
// An array of unknown length matches one of any length.
func Same(a, b *Type) bool {
	if a == b {
		return true
	}
	if a.Kind != b.Kind {
		return false
	}
	switch a.Kind {
	case Vector:
		return a.Len == b.Len && a.Elem.Kind == b.Elem.Kind
	case Pointer:
		return Identical(a.Elem, b.Elem)
	case Array:
		return (a.Len == b.Len || a.Len < 0 || b.Len < 0) && Same(a.Elem, b.Elem)
	case Struct, Union:
		return a.Record == b.Record
	case Image:
		return a.Shape == b.Shape && a.Access == b.Access
	case Func:
		return Same(a.Elem, b.Elem) && SameParams(a, b)
	}
	return true
}

// SameParams reports whether two function types take the same parameters.
func SameParams(a, b *Type) bool { return slices.EqualFunc(a.Params, b.Params, Same) }
