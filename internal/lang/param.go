package lang

import "strconv"

// Signatures are the parameters of each kernel, by its name.
type Signatures map[string][]Param

// A Param is a parameter of a kernel.
type Param struct {
	Name string
	Type *Type
}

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
	Access ImageAccess // Image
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
func Scalar(k Kind) *Type {
	if k == Void {
		return &Type{Kind: Void}
	}
	return &Type{Kind: k, Size: k.Size()}
}

// VectorOf returns the vector of n scalars.
func VectorOf(k Kind, n int) *Type {
	slots := n
	if n == 3 {
		slots = 4
	}
	return &Type{Kind: Vector, Size: slots * k.Size(), Elem: Scalar(k), Len: n}
}

// Admits reports whether numbers of kind k can be the scalar type t.
func (t *Type) Admits(k Kind) bool {
	return k == t.Kind || t.Signless && k.IsInteger() && k.Size() == t.Size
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
	}
	return t.Kind.String()
}
