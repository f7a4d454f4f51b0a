package spirv

import (
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// A target is a result, or a member of a struct type.
type target struct {
	id     spv.ID
	member int // counted from 1; 0 for the result itself
}

func memberOf(id spv.ID, index uint32) target { return target{id, 1 + int(index)} }

// readDecorations gives each target its decorations: its own, and then its groups'.
func (m *Module) readDecorations() {
	for i, in := range m.binary.Instructions {
		switch in.Op {
		case spv.OpDecorate, spv.OpDecorateId, spv.OpDecorateString:
			m.decorate(target{id: in.Args[0]}, m.refusals[i], in.Args[1:])
		case spv.OpMemberDecorate, spv.OpMemberDecorateString:
			m.decorate(memberOf(in.Args[0], in.Args[1]), m.refusals[i], in.Args[2:])
		}
	}
	for _, in := range m.binary.Instructions {
		if in.Op != spv.OpGroupDecorate && in.Op != spv.OpGroupMemberDecorate {
			continue
		}
		refusal, group := m.refusals[m.defs[in.Args[0]]], m.decorations[target{id: in.Args[0]}]
		for rest := in.Args[1:]; len(rest) > 0; rest = rest[1:] {
			to := target{id: rest[0]}
			if in.Op == spv.OpGroupMemberDecorate {
				to, rest = memberOf(rest[0], rest[1]), rest[1:]
			}
			m.decorate(to, refusal, group...)
		}
	}
}

// decorate keeps the decorations that are honoured. A refusal passes to the
// instruction that defines the target.
func (m *Module) decorate(to target, refusal error, list ...[]uint32) {
	const most = 32
	def, defined := m.defs[to.id]
	if !defined {
		return
	}
	m.refuse(def, refusal)
	for _, d := range list {
		name := spv.KindDecoration.Name(d[0])
		same := func(e []uint32) bool { return slices.Equal(d[:min(len(d), 2)], e[:min(len(e), 2)]) }
		switch {
		case !vocabulary[spv.KindDecoration].honoured.has(name):
		case !m.canHonour(d, to):
			m.refuse(def, unsupported("the decoration %s on this %v is not supported on this device", name, m.at(def).Op))
		case !lists.Any(m.decorations[to], same):
			m.decorations[to] = append(m.decorations[to], d)
		}
	}
	if len(m.decorations[to]) > most {
		damaged("%%%d has more than %d decorations", to.id, most)
	}
}

// canHonour reports whether a decoration is where the translation looks for it,
// or where it changes nothing.
func (m *Module) canHonour(d []uint32, to target) bool {
	def := m.def(to.id)
	op := def.Op
	if op == spv.OpSpecConstantOp {
		op = spv.Op(def.Args[0])
	}
	switch {
	case op == spv.OpDecorationGroup, d[0] == spv.DecorationVolatile, d[0] == spv.DecorationCoherent:
		return true
	case to.member > 0:
		return d[0] == spv.DecorationOffset
	}
	switch d[0] {
	case spv.DecorationOffset:
		return false
	case spv.DecorationArrayStride:
		return op == spv.OpTypeArray || op == spv.OpTypePointer
	case spv.DecorationCPacked:
		return op == spv.OpTypeStruct
	case spv.DecorationBuiltIn:
		return op == spv.OpVariable && def.Args[0] != spv.StorageClassFunction
	case spv.DecorationSaturatedConversion:
		return conversionOf(op).valid
	case spv.DecorationFPRoundingMode: // arithmetic rounds to nearest
		return conversionOf(op).valid || roundings[d[1]%4] == "_rte"
	case spv.DecorationAlignment, spv.DecorationAlignmentId: // on a type it would move members
		return def.Type != 0
	}
	return true
}

// decoration returns the operands of the decoration of id that starts with the
// given words.
//
//go:noinline
func (m *Module) decoration(id spv.ID, start ...uint32) (operands []uint32, ok bool) {
	for _, d := range m.decorations[target{id: id}] {
		if len(d) >= len(start) && slices.Equal(d[:len(start)], start) {
			return d[len(start):], true
		}
	}
	return nil, false
}

func (m *Module) has(id spv.ID, decoration ...uint32) bool {
	_, ok := m.decoration(id, decoration...)
	return ok
}

func (m *Module) hasAttribute(param spv.ID, attribute uint32) bool {
	return m.has(param, spv.DecorationFuncParamAttr, attribute)
}

// checkLayout returns an error unless the type id, which is t, is laid out as
// its decorations say. OpenCL's own layout is the only one that C can write.
func (m *Module) checkLayout(id spv.ID, t *types.Type) error {
	if stride, ok := m.decoration(id, spv.DecorationArrayStride); ok && t.Kind != types.Invalid && int64(stride[0]) != t.Elem.Size() {
		return unsupported("an ArrayStride of %d, for elements of %d bytes, is not supported on this device", stride[0], t.Elem.Size())
	}
	if t.Kind != types.Struct {
		return nil
	}
	for i, f := range t.Record.Fields {
		for _, d := range m.decorations[memberOf(id, uint32(i))] {
			if d[0] == spv.DecorationOffset && int64(d[1]) != f.Offset {
				return unsupported("an Offset of %d, for a member that OpenCL puts at %d, is not supported on this device", d[1], f.Offset)
			}
		}
	}
	return nil
}

// volatileSpaces returns the address spaces in which every access must be
// volatile. A pointer to an object that is decorated so may go anywhere, and
// nothing marks the accesses through it. LLVM marks each of them, and uses the
// decoration only to record a parameter's qualifier.
func (m *Module) volatileSpaces() (found [lang.Generic + 1]bool) {
	if tool := m.generator(); tool == llvmTranslator || tool == llvmBackEnd {
		return found
	}
	isVolatile := func(d []uint32) bool { return d[0] == spv.DecorationVolatile || d[0] == spv.DecorationCoherent }
	for to, list := range m.decorations {
		def := m.def(to.id)
		if def.Op == spv.OpDecorationGroup || !lists.Any(list, isVolatile) {
			continue
		}
		if t := m.types[def.Type]; t != nil && t.Kind == types.Pointer && t.Elem.Space != lang.Generic {
			found[t.Elem.Space] = true
		} else { // it could be in any space that work-items share
			found[lang.Global], found[lang.Local] = true, true
		}
		found[lang.Generic] = true
	}
	return found
}
