package spirv

import (
	"cmp"
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/spv/clenv"
)

var (
	byteType = types.Scalar(types.UChar)
	intType  = types.Scalar(types.Int)
	sizeType = types.Scalar(types.ULong)

	classes = [...]uint32{
		lang.NoSpace: spv.StorageClassFunction, lang.Private: spv.StorageClassFunction,
		lang.Global: spv.StorageClassCrossWorkgroup, lang.Constant: spv.StorageClassUniformConstant,
		lang.Local: spv.StorageClassWorkgroup, lang.Generic: spv.StorageClassGeneric,
	}

	kindCapabilities = map[types.Kind]uint32{
		types.UChar: spv.CapabilityInt8, types.UShort: spv.CapabilityInt16, types.ULong: spv.CapabilityInt64,
		types.Half: spv.CapabilityFloat16Buffer, types.Double: spv.CapabilityFloat64,
	}
)

// typ returns the type of a C value, in which a bool is a byte.
func (w *writer) typ(t *types.Type) id {
	k := t.Kind
	if k.IsInteger() {
		k = k.Unsigned()
	}
	if c, ok := kindCapabilities[k]; ok {
		w.need(c)
	}
	switch {
	case k.IsInteger():
		return w.global(spv.OpTypeInt, 0, uint32(8*k.Size()), 0)
	case k.IsFloat():
		return w.global(spv.OpTypeFloat, 0, uint32(8*k.Size()))
	case k == types.Vector:
		return w.vectorType(w.typ(t.Elem), t.Lanes())
	case k == types.Pointer:
		return w.pointerType(t.Elem, t.Elem.Space)
	case k == types.Array:
		return w.global(spv.OpTypeArray, 0, w.typ(t.Elem), w.integer(sizeType, uint64(max(t.Len, 1))))
	case t.IsRecord():
		return w.record(t.Record).id
	case k == types.Image:
		return w.imageType(t)
	case k == types.Sampler:
		return w.global(spv.OpTypeSampler, 0)
	case k == types.Event:
		return w.global(spv.OpTypeEvent, 0)
	}
	return w.global(spv.OpTypeVoid, 0)
}

func (w *writer) vectorType(elem id, lanes int) id {
	if lanes == 1 {
		return elem
	} else if lanes > 4 {
		w.need(spv.CapabilityVector16)
	}
	return w.global(spv.OpTypeVector, 0, elem, uint32(lanes))
}

// boolType returns the type of a comparison of two values of type t.
func (w *writer) boolType(t *types.Type) id {
	return w.vectorType(w.global(spv.OpTypeBool, 0), t.Lanes())
}

func (w *writer) pointerType(elem *types.Type, space lang.Space) id {
	if elem.Kind == types.Void || elem.IsRecord() && !elem.Complete() {
		elem = byteType
	}
	if space == lang.Generic {
		w.need(spv.CapabilityGenericPointer)
	}
	return w.global(spv.OpTypePointer, 0, classes[space], w.typ(elem))
}

func (w *writer) imageType(t *types.Type) id {
	shape := clenv.ImageShapes[t.Shape]
	w.need(spv.CapabilityImageBasic)
	if c, ok := map[uint32]uint32{spv.Dim1D: spv.CapabilitySampled1D, spv.DimBuffer: spv.CapabilitySampledBuffer}[shape[0]]; ok {
		w.need(c)
	}
	if t.Access == lang.ReadWrite {
		w.need(spv.CapabilityImageReadWrite)
	}
	return w.global(spv.OpTypeImage, 0, w.typ(types.Scalar(types.Void)), shape[0], shape[1], shape[2], 0, 0, 0, uint32(t.Access))
}

// record is a struct type that has a C record's layout. Members are reached by
// their offsets, so it matters only for sizes, initializers and signatures.
type record struct {
	id       id
	align    int64 // as SPIR-V lays it out
	fields   []*types.Field
	volatile bool // some member is
}

func (w *writer) record(r *types.Record) *record {
	if known := w.records[r]; known != nil {
		return known
	}
	out, tag := &record{}, "struct."
	fields := r.Fields
	out.volatile = slices.ContainsFunc(fields, func(f *types.Field) bool { return w.hasVolatile(f.Type) })
	if r.Union {
		word := types.Scalar([...]types.Kind{1: types.UChar, 2: types.UShort, 4: types.UInt, 8: types.ULong}[min(r.Align, 8)])
		fields, tag = []*types.Field{{Type: types.ArrayOf(word, r.Size/word.Size())}}, "union."
	}
	packed := !w.layOut(out, fields, r.Size, false)
	if packed {
		w.layOut(out, fields, r.Size, true)
	}
	members := make([]id, len(out.fields))
	for i, f := range out.fields {
		members[i] = w.typ(f.Type)
	}
	out.id, w.records[r] = w.newID(0), out
	w.globals.add(spv.OpTypeStruct, 0, out.id, members...)
	w.name(out.id, tag+cmp.Or(r.Tag, r.Typedef, "anon"))
	for i, f := range out.fields {
		if f.Name != "" {
			w.names.add(spv.OpMemberName, 0, 0, spv.AppendString([]uint32{out.id, uint32(i)}, f.Name)...)
		}
	}
	if packed {
		w.decorate(out.id, spv.DecorationCPacked)
	}
	return out
}

// layOut lists the fields, with padding where alignment would not give enough.
// It reports whether their offsets and the size can be had that way.
func (w *writer) layOut(r *record, fields []*types.Field, size int64, packed bool) bool {
	r.fields, r.align = nil, 1
	end, ok := int64(0), true
	reach := func(offset, align int64) {
		ok = ok && offset%align == 0
		if offset-end >= align {
			r.fields = append(r.fields, &types.Field{Name: "_pad", Type: types.ArrayOf(byteType, offset-end), Offset: end})
		}
	}
	for _, f := range fields {
		if f.Type.Size() == 0 {
			continue
		}
		t, align := withoutPointees(f.Type), int64(1)
		if !packed {
			align = w.alignment(t)
		}
		reach(f.Offset, align)
		r.fields = append(r.fields, &types.Field{Name: f.Name, Type: t, Offset: f.Offset})
		end, r.align = f.Offset+t.Size(), max(r.align, align)
	}
	reach(size, r.align)
	return ok
}

func (w *writer) alignment(t *types.Type) int64 {
	switch {
	case t.Kind == types.Array:
		return w.alignment(t.Elem)
	case t.IsRecord():
		return w.record(t.Record).align
	}
	return t.Size()
}

// withoutPointees makes pointers point to bytes, so that no type contains itself.
func withoutPointees(t *types.Type) *types.Type {
	switch t.Kind {
	case types.Pointer:
		return types.PointerTo(byteType.In(t.Elem.Space))
	case types.Array:
		return types.ArrayOf(withoutPointees(t.Elem), t.Len)
	}
	return t
}
