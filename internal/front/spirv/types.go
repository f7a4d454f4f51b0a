package spirv

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/spv/clenv"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// A module's types are held as the front end's. Integers are unsigned. A type's
// Name is its name in generated code; that of an Invalid one says why it cannot
// be translated.

// The limits on a type.
const (
	maxTypeDepth = 255 // the specification's limit for structs
	maxTypeBytes = 1 << 40
)

var spaces = map[uint32]lang.Space{
	spv.StorageClassFunction: lang.Private, spv.StorageClassPrivate: lang.Private, spv.StorageClassInput: lang.Private,
	spv.StorageClassCrossWorkgroup: lang.Global, spv.StorageClassUniformConstant: lang.Constant,
	spv.StorageClassWorkgroup: lang.Local, spv.StorageClassGeneric: lang.Generic,
}

//go:noinline
func invalidType(format string, args ...any) *types.Type {
	return &types.Type{Kind: types.Invalid, Name: fmt.Sprintf(format, args...) + " is not supported on this device"}
}

// typeOf returns the type that id names, which may be Invalid.
func (m *Module) typeOf(id spv.ID) *types.Type {
	t := m.types[id]
	if _, defined := m.defs[id]; !defined {
		return invalidType("an unknown type")
	} else if t == nil {
		damaged("%%%d is not a type, or is used before it is declared", id)
	}
	return t
}

func (m *Module) readType(in *spv.Instruction) {
	id := in.Result
	part := func(of spv.ID) *types.Type {
		if m.depths[id] = max(m.depths[id], m.depths[of]+1); m.depths[id] > maxTypeDepth {
			fail(unsupported("a type exceeds the limit of %d levels of nesting", maxTypeDepth))
		}
		return m.typeOf(of)
	}
	var t *types.Type
	switch in.Op {
	case spv.OpTypeForwardPointer:
		if id = in.Args[0]; m.types[id] != nil || m.def(id).Op != spv.OpTypePointer {
			return
		}
		t = pointerType(in.Args[1], types.Scalar(types.Void).Named("void"))
	case spv.OpTypePointer:
		t = pointerType(in.Args[0], part(in.Args[1]))
	case spv.OpTypeVector:
		t = vectorType(part(in.Args[0]), in.Args[1])
	case spv.OpTypeArray:
		t = m.arrayType(part(in.Args[0]), in.Args[1])
	case spv.OpTypeStruct:
		t = m.structType(in, part)
	case spv.OpTypeSampledImage:
		t = part(in.Args[0])
	default:
		t = simpleType(in)
	}
	m.refuse(m.defs[id], m.checkLayout(in.Result, t))
	if err := m.refusals[m.defs[id]]; err != nil {
		t = &types.Type{Kind: types.Invalid, Name: err.Error()}
	}
	if t.Name == "" {
		t.Name = "t" + strconv.Itoa(int(id))
	}
	if forward := m.types[id]; forward != nil {
		*forward = *t
	} else {
		m.types[id] = t
	}
}

// numberType returns a scalar or vector, with a name such as f32x4.
func numberType(k types.Kind, lanes int) *types.Type {
	name := "u" + strconv.Itoa(8*k.Size())
	if k.IsFloat() {
		name = "f" + name[1:]
	}
	t := types.Scalar(k).Named(name)
	if lanes == 1 {
		return t
	}
	return &types.Type{Kind: types.Vector, Len: int64(lanes), Elem: t, Name: name + "x" + strconv.Itoa(lanes)}
}

func simpleType(in *spv.Instruction) *types.Type {
	named := func(k types.Kind) *types.Type { return types.Scalar(k).Named(k.String()) }
	switch in.Op {
	case spv.OpTypeVoid:
		return named(types.Void)
	case spv.OpTypeBool:
		return named(types.Bool)
	case spv.OpTypeSampler:
		return named(types.Sampler)
	case spv.OpTypeEvent: // a copy is waited for at once, so its event says nothing
		return numberType(types.ULong, 1)
	case spv.OpTypeOpaque:
		return &types.Type{Kind: types.Struct, Record: &types.Record{}}
	case spv.OpTypeInt, spv.OpTypeFloat:
		for _, k := range [...]types.Kind{types.UChar, types.UShort, types.UInt, types.ULong, types.Half, types.Float, types.Double} {
			if uint32(8*k.Size()) == in.Args[0] && k.IsFloat() == (in.Op == spv.OpTypeFloat) {
				return numberType(k, 1)
			}
		}
		return invalidType("a number of %d bits", in.Args[0])
	case spv.OpTypeImage:
		shape := slices.Index(clenv.ImageShapes[:], [3]uint32(in.Args[1:]))
		access := append(in.Args[7:], 0)[0]
		if shape < 0 || in.Args[4] != 0 || access > uint32(lang.ReadWrite) {
			return invalidType("an image of this shape")
		}
		t := types.ImageOf(lang.ImageShape(shape), lang.ImageAccess(access))
		return t.Named(t.String())
	}
	return invalidType("%v", in.Op)
}

func pointerType(class uint32, elem *types.Type) *types.Type {
	space, ok := spaces[class]
	switch {
	case !ok:
		return invalidType("the storage class %s", spv.KindStorageClass.Name(class))
	case elem.Kind == types.Invalid:
		return elem
	}
	return types.PointerTo(inSpace(elem, space))
}

// inSpace is [types.Type.In] without its copy of an array's elements.
func inSpace(t *types.Type, space lang.Space) *types.Type {
	c := *t
	c.Space = space
	return &c
}

func vectorType(elem *types.Type, lanes uint32) *types.Type {
	switch {
	case elem.Kind == types.Invalid:
		return elem
	case !elem.Kind.IsArithmetic() || !types.ValidLanes(int(lanes)):
		return invalidType("a vector of %d components of this type", lanes)
	case elem.Kind == types.Bool: // true is -1, as C's comparisons give it
		return &types.Type{Kind: types.Vector, Len: int64(lanes), Elem: elem, Name: "int" + strconv.Itoa(int(lanes))}
	}
	return numberType(elem.Kind, int(lanes))
}

// storable returns an Invalid type if t cannot be part of an aggregate.
func storable(t *types.Type) *types.Type {
	if t.Kind != types.Invalid && (!t.Complete() || isOpaque(t)) {
		return invalidType("an array or struct that holds %s", t.Kind)
	}
	return t
}

func isOpaque(t *types.Type) bool { return t.Kind == types.Image || t.Kind == types.Sampler }

func (m *Module) arrayType(elem *types.Type, length spv.ID) *types.Type {
	n, ok := m.numbers[length]
	switch elem = storable(elem); {
	case elem.Kind == types.Invalid:
		return elem
	case !ok:
		return invalidType("an array whose length cannot be computed")
	case n > maxTypeBytes/uint64(max(elem.Size(), 1)):
		return invalidType("an array of more than %d bytes", int64(maxTypeBytes))
	}
	return types.ArrayOf(elem, int64(n))
}

func (m *Module) structType(in *spv.Instruction, part func(spv.ID) *types.Type) *types.Type {
	r, packed := &types.Record{Tag: m.names[in.Result]}, m.has(in.Result, spv.DecorationCPacked)
	for i, id := range in.Args {
		t := storable(part(id))
		if t.Kind == types.Invalid {
			return t
		}
		lists.Push(&r.Fields, &types.Field{Name: m.memberNames[[2]uint32{in.Result, uint32(i)}], Type: t, Packed: packed})
	}
	if r.Layout(1, 0); r.Size > maxTypeBytes {
		return invalidType("a struct of more than %d bytes", int64(maxTypeBytes))
	}
	return &types.Type{Kind: types.Struct, Record: r}
}

// member returns the type of part i of a composite.
func member(t *types.Type, i uint64) *types.Type {
	switch {
	case t.Kind == types.Struct && i < uint64(len(t.Record.Fields)):
		return t.Record.Fields[i].Type
	case (t.Kind == types.Array || t.Kind == types.Vector) && i < uint64(t.Len):
		return t.Elem
	}
	damaged("a %v has no part %d", t.Kind, i)
	return nil
}
