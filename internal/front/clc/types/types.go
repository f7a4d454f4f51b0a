// Package types describes the types of OpenCL C: their qualifiers, address
// spaces, layout on a 64-bit device, and spelling.
//
// A Type is immutable once built. Plain scalar and vector types are
// singletons, so the results of [Scalar], [Vec] and [Type.Plain] on
// arithmetic types can be compared with ==.
package types

// Kind is the outermost form of a type.
type Kind uint8

// The kinds. Each signed integer kind is followed by its unsigned one. An
// enumeration has an integer kind and a non-nil Type.Enum.
const (
	Invalid Kind = iota // the type of an expression that had an error
	Void
	Bool
	Char
	UChar
	Short
	UShort
	Int
	UInt
	Long
	ULong
	Half
	Float
	Double
	Sampler
	Event
	Vector
	Pointer
	Array
	Struct
	Union
	Func
	Image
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

// Space is an address space.
type Space uint8

// The address spaces. The Elem of a pointer never has NoSpace.
const (
	NoSpace Space = iota
	Private
	Global
	Constant
	Local
	Generic
)

// ImageKind is the shape of an image.
type ImageKind uint8

// The image shapes.
const (
	Image1D ImageKind = iota
	Image1DArray
	Image1DBuffer
	Image2D
	Image2DArray
	Image3D
	Image2DDepth
	Image2DArrayDepth
)

// Access is the access qualifier of an image.
type Access uint8

// The access qualifiers.
const (
	ReadOnly Access = iota
	WriteOnly
	ReadWrite
)

// Type is an OpenCL C type. The qualifiers and address space of an array are
// held by both the array and its element type.
type Type struct {
	Kind   Kind
	Qual   Qual
	Space  Space
	Shape  ImageKind // Image
	Access Access    // Image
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
func Scalar(k Kind) *Type { return &scalars[k] }

// ValidLanes reports whether a vector can have n components.
func ValidLanes(n int) bool { return n == 2 || n == 3 || n == 4 || n == 8 || n == 16 }

// Vec returns the vector of n components of kind k, or the scalar if n is 1.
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
func PointerTo(elem *Type) *Type {
	if elem.Space == NoSpace {
		elem = elem.In(Private)
	}
	return &Type{Kind: Pointer, Elem: elem}
}

// ArrayOf returns an array of n elements; n is -1 if unknown.
func ArrayOf(elem *Type, n int64) *Type {
	return &Type{Kind: Array, Elem: elem, Len: n, Qual: elem.Qual, Space: elem.Space}
}

// ImageOf returns an image type.
func ImageOf(shape ImageKind, access Access) *Type {
	return &Type{Kind: Image, Shape: shape, Access: access}
}

// With returns t with exactly the given qualifiers and address space.
func (t *Type) With(q Qual, s Space) *Type {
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
func (t *Type) In(s Space) *Type { return t.With(t.Qual, s) }

// Named returns t as written through a typedef name.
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
	return t.With(0, NoSpace)
}

// Lanes returns the number of components of a vector, or 1.
func (t *Type) Lanes() int {
	if t.Kind == Vector {
		return int(t.Len)
	}
	return 1
}

// Lane returns the kind of a vector's components, or else t's own kind.
func (t *Type) Lane() Kind {
	if t.Kind == Vector {
		return t.Elem.Kind
	}
	return t.Kind
}

// IsRecord reports whether t is a struct or a union.
func (t *Type) IsRecord() bool { return t.Kind == Struct || t.Kind == Union }

// IsAggregate reports whether t is a struct, a union or an array.
func (t *Type) IsAggregate() bool { return t.Kind == Array || t.IsRecord() }

// IsInteger reports whether k is bool or an integer kind.
func (k Kind) IsInteger() bool { return k >= Bool && k <= ULong }

// IsFloat reports whether k is half, float or double.
func (k Kind) IsFloat() bool { return k >= Half && k <= Double }

// IsArithmetic reports whether k is an integer or floating kind.
func (k Kind) IsArithmetic() bool { return k >= Bool && k <= Double }

// IsScalar reports whether k is arithmetic or a pointer.
func (k Kind) IsScalar() bool { return k.IsArithmetic() || k == Pointer }

// IsSigned reports whether k is a signed integer kind.
func (k Kind) IsSigned() bool { return k == Char || k == Short || k == Int || k == Long }

// Unsigned returns the unsigned integer kind of k's size.
func (k Kind) Unsigned() Kind { return k.Signed() + 1 }

// Signed returns the signed integer kind of k's size.
func (k Kind) Signed() Kind {
	return [9]Kind{1: Char, 2: Short, 4: Int, 8: Long}[k.Size()]
}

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
func SameParams(a, b *Type) bool {
	if len(a.Params) != len(b.Params) {
		return false
	}
	for i, p := range a.Params {
		if !Same(p, b.Params[i]) {
			return false
		}
	}
	return true
}
