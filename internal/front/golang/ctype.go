package golang

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/cleat-go/cleat/internal/front/golang/load"
	"github.com/cleat-go/cleat/internal/lang"
)

const kernPath = "github.com/cleat-go/cleat/kern"

var (
	boolType    = types.Typ[types.Bool]
	intType     = types.Typ[types.Int]
	byteType    = types.Typ[types.Uint8]
	runeType    = types.Typ[types.Int32]
	float32Type = types.Typ[types.Float32]
	float64Type = types.Typ[types.Float64]
)

var basicNames = map[types.BasicKind]string{
	types.Bool: "uchar",
	types.Int8: "char", types.Int16: "short", types.Int32: "int", types.Int64: "long", types.Int: "long",
	types.Uint8: "uchar", types.Uint16: "ushort", types.Uint32: "uint", types.Uint64: "ulong", types.Uint: "ulong", types.Uintptr: "ulong",
	types.Float32: "float", types.Float64: "double",
	types.Complex64: "go_complex64", types.Complex128: "go_complex128",
}

// is reports whether t is a basic type with any of the properties.
func is(t types.Type, info types.BasicInfo) bool {
	b, ok := t.Underlying().(*types.Basic)
	return ok && b.Info()&info != 0
}

func isScalar(t types.Type) bool { return is(t, types.IsBoolean|types.IsInteger|types.IsFloat) }
func isSigned(t types.Type) bool { return is(t, types.IsInteger) && !is(t, types.IsUnsigned) }

func sizeOf(t types.Type) int64 { return load.Sizes.Sizeof(t) }
func bitsOf(t types.Type) int64 { return 8 * sizeOf(t) }

// partType returns the type of a complex number's parts.
func partType(t types.Type) types.Type {
	if bitsOf(t) == 64 {
		return float32Type
	}
	return float64Type
}

// KernName returns the name of a type of package kern, or "".
func KernName(t types.Type) string {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() == nil || named.Obj().Pkg().Path() != kernPath {
		return ""
	}
	return named.Obj().Name()
}

// isItem reports whether t is kern.Item, or is defined from it. C needs no value for one.
func isItem(t types.Type) bool {
	s, ok := t.Underlying().(*types.Struct)
	if !ok || s.NumFields() == 0 || s.Field(0).Pkg() == nil || s.Field(0).Pkg().Path() != kernPath {
		return false
	}
	item := s.Field(0).Pkg().Scope().Lookup("Item")
	return item != nil && types.Identical(s, item.Type().Underlying())
}

// isHandle reports whether t is an image, which only a parameter can supply.
func isHandle(t types.Type) bool {
	return KernName(t) == "Image" || KernName(t) == "Image3D"
}

// isPlain reports whether t has bytes and no pointers, so that C can hold it in one variable.
func (t *translator) isPlain(typ types.Type) bool {
	plain, ok := t.plain[typ]
	if ok {
		return plain
	}
	switch u := typ.Underlying().(type) {
	case *types.Basic:
		plain = basicNames[u.Kind()] != ""
	case *types.Array:
		plain = u.Len() > 0 && t.isPlain(u.Elem())
	case *types.Struct:
		plain = sizeOf(u) != 0 && !isHandle(typ) && !isItem(typ)
		for f := range u.Fields() {
			plain = plain && (sizeOf(f.Type()) == 0 || t.isPlain(f.Type()))
		}
	}
	t.plain[typ] = plain
	return plain
}

// ctype returns the C type with the layout of plain data. Types that Go can convert to
// each other get the same one.
func (t *translator) ctype(typ types.Type) string {
	if name, ok := t.ctypes[typ]; ok {
		return name
	}
	var name string
	switch u := typ.Underlying().(type) {
	case *types.Basic:
		name = basicNames[u.Kind()]
	case *types.Array: // in a struct, so that it can be assigned
		name = t.unit.Intern(fmt.Sprintf("typedef struct { %s e[%d]; }", t.ctype(u.Elem()), u.Len()), "go_array", ";")
	case *types.Struct:
		hint := "struct"
		if named, ok := types.Unalias(typ).(*types.Named); ok {
			hint = lang.EscapeGoName(named.Obj().Name())
		}
		name = t.unit.Intern("typedef struct { "+t.members(u)+"}", "go_"+hint, ";")
	}
	t.ctypes[typ] = name
	return name
}

// members declares a struct's fields. C places them as Go does, except around those that
// have no size: C has none such, while in Go they align what follows and pad the end.
func (t *translator) members(s *types.Struct) string {
	var b strings.Builder
	var end, align int64 = 0, 1
	padTo := func(offset, natural int64) {
		if offset-end >= natural {
			fmt.Fprintf(&b, "uchar pad%d[%d]; ", end, offset-end)
		}
	}
	for i, offset := range load.Sizes.Offsetsof(slices.Collect(s.Fields())) {
		f := s.Field(i).Type()
		if sizeOf(f) == 0 {
			continue
		}
		padTo(offset, alignOf(f))
		fmt.Fprintf(&b, "%s %s; ", t.ctype(f), memberName(s, i))
		end, align = offset+sizeOf(f), max(align, alignOf(f))
	}
	padTo(sizeOf(s), align)
	return b.String()
}

// alignOf returns the alignment that C gives to plain data.
func alignOf(t types.Type) int64 {
	switch u := t.Underlying().(type) {
	case *types.Array:
		return alignOf(u.Elem())
	case *types.Struct:
		align := int64(1)
		for f := range u.Fields() {
			if sizeOf(f.Type()) != 0 {
				align = max(align, alignOf(f.Type()))
			}
		}
		return align
	}
	return load.Sizes.Alignof(t)
}

func memberName(s *types.Struct, i int) string {
	if s.Field(i).Name() == "_" {
		return fmt.Sprint("blank", i)
	}
	return "f_" + lang.EscapeGoName(s.Field(i).Name())
}

// unsignedName returns the C type in which arithmetic on an integer type wraps.
func unsignedName(t types.Type) string {
	if bitsOf(t) == 64 {
		return "ulong"
	}
	return "uint"
}

// elemOf returns the type of the elements of an array, a slice or a string, or what a
// pointer points to.
func elemOf(t types.Type) types.Type {
	if u, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
		return u.Elem()
	}
	return byteType
}

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

// arrayLen returns the length of an array type, and whether t is one.
func arrayLen(t types.Type) (int64, bool) {
	if a, ok := t.Underlying().(*types.Array); ok {
		return a.Len(), true
	}
	return 0, false
}
