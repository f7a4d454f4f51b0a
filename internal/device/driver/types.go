package driver

import "strconv"

// A Signature describes a kernel.
type Signature struct {
	Name           string
	Params         []Param
	Untyped        bool   // a C function: there are no Params, and any arguments do
	RequiredLocal  [3]int // reqd_work_group_size, or zeros
	MaxGroupSize   int    // work-items in a group of this kernel
	PreferredGroup int    // a group's size is best a multiple of this
	LocalMemory    int    // bytes of local memory that the kernel declares
}

// A Param is a parameter of a kernel.
type Param struct {
	Name string
	Type *Type
}

// A Kind is a family of OpenCL C types.
type Kind uint8

// The kinds of type. An enum is described as its integer type.
const (
	Unknown Kind = iota // a driver gave only the Name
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
	Vector
	Array
	Struct
	Union
	Pointer
	Image
	SamplerType
)

var scalars = [...]struct {
	name string
	size int
}{
	Void: {"void", 0}, Bool: {"bool", 1},
	Char: {"char", 1}, UChar: {"uchar", 1}, Short: {"short", 2}, UShort: {"ushort", 2},
	Int: {"int", 4}, UInt: {"uint", 4}, Long: {"long", 8}, ULong: {"ulong", 8},
	Half: {"half", 2}, Float: {"float", 4}, Double: {"double", 8},
}

// IsScalar reports whether k is bool or a number.
func (k Kind) IsScalar() bool { return Bool <= k && k <= Double }

// A Space is an address space.
type Space uint8

// The address spaces.
const (
	Private Space = iota
	Global
	Constant
	Local
)

// String returns the qualifier's name in OpenCL C.
func (s Space) String() string { return [...]string{"private", "global", "constant", "local"}[s] }

// Access says what a kernel may do with an image.
type Access uint8

// The access qualifiers.
const (
	ReadOnly Access = iota
	WriteOnly
	ReadWrite
)

// String returns the qualifier's name in OpenCL C.
func (a Access) String() string { return [...]string{"read_only", "write_only", "read_write"}[a] }

// A Type is an OpenCL C type with its layout. Types hold no cycles: a pointer
// inside a struct has Void as its Elem.
type Type struct {
	Kind Kind
	// Name is the spelling of a struct, a union, a typedef or an Unknown type.
	Name   string
	Size   int     // bytes; a 3-vector has the size of a 4-vector; 0 if Unknown
	Elem   *Type   // Vector, Array, Pointer
	Len    int     // Vector, Array
	Fields []Field // Struct, Union
	Space  Space   // Pointer
	Const  bool    // Pointer: what it points to is const
	Shape  ImageShape
	Access Access // Image
	// Signless marks an integer from a SPIR-V module, which may have either sign.
	Signless bool
}

// A Field is a member of a struct or a union.
type Field struct {
	Name   string
	Offset int
	Type   *Type
}

// Scalar returns the type of a kind from Void to Double.
func Scalar(k Kind) *Type { return &Type{Kind: k, Size: scalars[k].size} }

// VectorOf returns the vector of n scalars.
func VectorOf(k Kind, n int) *Type {
	slots := n
	if n == 3 {
		slots = 4
	}
	return &Type{Kind: Vector, Size: slots * scalars[k].size, Elem: Scalar(k), Len: n}
}

// Admits reports whether numbers of kind k can be the scalar type t.
func (t *Type) Admits(k Kind) bool {
	return k == t.Kind || t.Signless && Bool <= k && k <= ULong && scalars[k].size == t.Size
}

// ReadOnly reports whether a pointer or an image cannot be written through.
func (t *Type) ReadOnly() bool {
	if t.Kind == Image {
		return t.Access == ReadOnly
	}
	return t.Const || t.Space == Constant
}

// String spells the type in OpenCL C. A typedef of a number or a vector is
// spelled as what it stands for.
func (t *Type) String() string {
	switch t.Kind {
	case Unknown, Struct, Union:
		if t.Name == "" {
			return "struct"
		}
		return t.Name
	case Vector:
		return t.Elem.String() + strconv.Itoa(t.Len)
	case Array:
		return t.Elem.String() + "[" + strconv.Itoa(t.Len) + "]"
	case Pointer:
		if t.Const && t.Space != Constant {
			return t.Space.String() + " const " + t.Elem.String() + "*"
		}
		return t.Space.String() + " " + t.Elem.String() + "*"
	case Image:
		return t.Access.String() + " " + t.Shape.String()
	case SamplerType:
		return "sampler_t"
	}
	return scalars[t.Kind].name
}
