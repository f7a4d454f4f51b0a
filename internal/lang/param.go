package lang

import (
	"slices"
	"strconv"

	"github.com/cleat-go/cleat/internal/sys/lists"
)

// Signatures are the parameters of each kernel, by its name.
type Signatures map[string][]Param

// A Param is a parameter of a kernel.
type Param struct {
	Name string
	Type *Type
	// Accessors are those that the kernel may use on an image. The set is empty if
	// it uses none, or if that is not known.
	Accessors Accessors
}

// Accessors is a set of the families of functions that read and write images.
type Accessors uint8

// The families, by the numbers that they handle.
const (
	FloatAccessors    Accessors = 1 << iota // read_imagef, read_imageh and their write_ twins
	SignedAccessors                         // read_imagei and write_imagei
	UnsignedAccessors                       // read_imageui and write_imageui
)

// AccessorSuffixes has the ending of each family's names, by the number of its bit.
var AccessorSuffixes = [...]string{"f", "i", "ui"}

// Suffixes lists the endings of the families in the set.
//
//go:noinline
func (a Accessors) Suffixes() (list []string) {
	for bit, suffix := range AccessorSuffixes {
		if a&(1<<bit) != 0 {
			lists.Push(&list, suffix)
		}
	}
	return list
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
	// Go marks the types of a kernel in Go. Name then has their spelling in Go, and a
	// complex number is a Vector.
	Go bool
}

// A Field is a member of a struct or a union.
type Field struct {
	Name   string
	Offset int
	Type   *Type
}

// Scalar returns the type of a kind from Void to Double.
//
//go:noinline
func Scalar(k Kind) *Type {
	if k == Void {
		return &Type{Kind: Void}
	}
	return &Type{Kind: k, Size: k.Size()}
}

// VectorOf returns the vector of n scalars.
//
//go:noinline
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
// spelled as what it stands for. A type of Go's is spelled in Go.
func (t *Type) String() string {
	if t.Go {
		return t.Name
	}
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

// Equal reports whether two types, which may be nil, are the same in every respect.
func (t *Type) Equal(u *Type) bool {
	if t == nil || u == nil {
		return t == u
	}
	sameField := func(a, b Field) bool { return a.Name == b.Name && a.Offset == b.Offset && a.Type.Equal(b.Type) }
	sameSize := t.Kind == u.Kind && t.Size == u.Size && t.Len == u.Len
	sameSpelling := t.Name == u.Name && t.Signless == u.Signless
	sameQualifiers := t.Space == u.Space && t.Const == u.Const && t.Shape == u.Shape && t.Access == u.Access
	return sameSize && sameSpelling && sameQualifiers && t.Elem.Equal(u.Elem) && slices.EqualFunc(t.Fields, u.Fields, sameField)
}
