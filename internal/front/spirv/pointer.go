package spirv

import (
	"cmp"
	"fmt"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
)

// Many drivers have no generic pointers. For them one is written as a global
// pointer whose top two bits, which no real address has unequal, mark it as
// local or private, and each access tests those bits. Where a generic pointer
// plainly comes from a specific one, accesses use that instead.

// tags gives the top two bits.
var tags = [lang.Generic + 1]int{lang.Local: 1, lang.Private: 2}

// isNull finds the pointers that stay null, without a tag. On NVIDIA's driver
// the first local object lies at the address of a null local pointer.
const isNull = `#ifdef __NV_CL_C_VERSION
#define NAME(p, tag) ((tag) != 1 && (p) == 0)
#else
#define NAME(p, tag) ((p) == 0)
#endif`

// pointerTo returns a pointer type that the module may not have.
func (t *translator) pointerTo(elem *types.Type, space lang.Space) *types.Type {
	name, qualifier := elem.Name, space
	if isOpaque(elem) { // nothing is really stored
		name = "u8"
	}
	if space == lang.Generic && !t.builtin {
		qualifier = lang.Global
	}
	return types.PointerTo(inSpace(elem, space)).Named(fmt.Sprintf("%v %s *", qualifier, name))
}

// pointer returns the value of id, in its specific space if that is known.
func (s *scope) pointer(id spv.ID) *value { return s.specific(s.value(id)) }

func (s *scope) specific(v *value) *value {
	if v.typ.Kind != types.Pointer {
		damaged("line %d uses %%%d as a pointer", spv.Line(s.index), v.id)
	}
	return cmp.Or(v.specific, v)
}

// cast returns text as a pointer to elem, in the space that p points into.
func (s *scope) cast(p *value, elem *types.Type, text string) *value {
	t := s.pointerTo(elem, p.typ.Elem.Space)
	return written(t, "(("+t.Name+")"+text+")")
}

// asDeclared gives a pointer the type t that the module has for it, which may
// be generic where p is specific.
func (s *scope) asDeclared(t *types.Type, p *value) *value {
	if t.Kind != types.Pointer || p.typ.Kind != types.Pointer {
		return p
	} else if t.Elem.Space != lang.Generic || p.typ.Elem.Space == lang.Generic {
		c := *p
		c.typ = t
		return &c
	}
	text := p.text
	if tag := tags[p.typ.Elem.Space]; tag != 0 && !s.builtin {
		text = fmt.Sprintf("(%s(%s, %d) ? 0ul : (ulong)%[2]s | %[3]dul << 62)", s.helper("is_null", isNull), text, tag)
	} else if p.typ.Elem.Space == lang.Constant {
		text = "(ulong)" + text
	}
	return &value{typ: t, text: "((" + t.Name + ")" + text + ")", id: p.id, specific: p}
}

// within returns whether the generic pointer p points into a space, and p there.
func (s *scope) within(p *value, space lang.Space) (test string, q *value) {
	t := s.pointerTo(p.typ.Elem, space)
	switch address := "(ulong)" + p.text; {
	case s.builtin:
		return fmt.Sprintf("(to_%v(%s) != 0)", space, p.text), written(t, "(("+t.Name+")"+p.text+")")
	case space == lang.Global:
		return fmt.Sprintf("(%s >> 62 == 0 || %[1]s >> 62 == 3)", address), written(t, p.text)
	default:
		return fmt.Sprintf("(%s >> 62 == %d)", address, tags[space]), written(t, fmt.Sprintf("((%s)(%s << 2 >> 2))", t.Name, address))
	}
}

// through returns the expression that access gives for p in the space that it
// turns out to point into, which is global or one of the others.
func (s *scope) through(p *value, access func(p *value) string, others ...lang.Space) string {
	if p.typ.Elem.Space != lang.Generic || s.builtin {
		return access(p)
	}
	text := "("
	for _, space := range others {
		test, q := s.within(p, space)
		text += test + " ? (" + access(q) + ") : "
	}
	_, q := s.within(p, lang.Global)
	return text + "(" + access(q) + "))"
}

// anywhere is through for any space.
func (s *scope) anywhere(p *value, access func(p *value) string) string {
	return s.through(p, access, lang.Local, lang.Private)
}

// subtract drops the tag from the distance between a generic pointer and a
// specific one, which clang takes without converting either.
func (s *scope) subtract(t *types.Type, in *spv.Instruction) *value {
	x, y := s.addressedSpace(in.Args[0]), s.addressedSpace(in.Args[1])
	mixed := x == lang.Generic && tags[y] != 0 || y == lang.Generic && tags[x] != 0
	if mixed && !s.builtin && t.Kind == types.ULong {
		return result(t, s.fill("(long)($0 - $1 << 2) >> 2", in.Args))
	}
	return s.wrapping(t, in)
}

// addressedSpace returns the space of the pointer whose address the integer id
// is, if it is one.
func (s *scope) addressedSpace(id spv.ID) lang.Space {
	if in := s.def(id); in.Op == spv.OpConvertPtrToU {
		if t := s.types[s.def(in.Args[0]).Type]; t != nil && t.Kind == types.Pointer {
			return t.Elem.Space
		}
	}
	return lang.NoSpace
}

func (s *scope) needPointer(t *types.Type) {
	if t.Kind != types.Pointer {
		damaged("the result of line %d should be a pointer", spv.Line(s.index))
	}
}

func (s *scope) toSpecific(t *types.Type, in *spv.Instruction) *value {
	s.needPointer(t)
	p := s.pointer(in.Args[0])
	if p.typ.Elem.Space == t.Elem.Space {
		return s.cast(p, t.Elem, p.text)
	} else if p.typ.Elem.Space != lang.Generic {
		return zero(t)
	}
	test, q := s.within(p, t.Elem.Space)
	v := s.cast(q, t.Elem, q.text)
	if in.Op == spv.OpGenericCastToPtrExplicit {
		v.text = test + " ? " + v.text + " : " + zero(t).text
	}
	return v
}

func (s *scope) pointerSemantics(t *types.Type, in *spv.Instruction) *value {
	p := s.value(in.Args[0])
	s.specific(p)
	isLocal, _ := s.within(p, lang.Local)
	return result(t, fmt.Sprintf("%s ? %d : %d", isLocal, spv.MemorySemanticsWorkgroupMemory, spv.MemorySemanticsCrossWorkgroupMemory))
}

func (s *scope) sizeOf(t *types.Type, in *spv.Instruction) *value {
	return result(t, "sizeof("+s.pointer(in.Args[0]).typ.Elem.Name+")")
}

// bitcast also converts between pointers and integers, and to generic pointers.
func (s *scope) bitcast(t *types.Type, in *spv.Instruction) *value {
	x := s.value(in.Args[0])
	switch from, to := x.typ.Kind == types.Pointer, t.Kind == types.Pointer; {
	case from && to:
		p := s.specific(x)
		v := s.cast(p, t.Elem, p.text)
		v.start = p.start
		return v
	case from && t.Kind == types.Vector:
		return result(t, "(ulong)"+x.text)
	case to && x.typ.Kind == types.Vector:
		return written(t, "("+t.Name+")as_ulong("+x.text+")")
	case from || to:
		return written(t, "("+t.Name+")(ulong)"+x.text)
	case isMaskOf(t, x.typ):
		return packMask(t, x)
	case isMaskOf(x.typ, t):
		return unpackMask(t, x)
	case x.typ.Lane() == types.Bool || t.Lane() == types.Bool || x.typ.Size() != t.Size():
		lacks("a bitcast from %s to %s", plain(x.typ), plain(t))
	}
	return written(t, "as_"+plain(t)+"("+x.text+")")
}

// chain keeps the types of arrays and structs, which tell a compiler more than
// offsets in bytes would.
func (s *scope) chain(t *types.Type, in *spv.Instruction) *value {
	s.needPointer(t)
	p, indices := s.pointer(in.Args[0]), in.Args[1:]
	text, elem, start := p.text, p.typ.Elem, p.start
	if s.byteChains[in.Result] {
		return s.cast(p, t.Elem, "("+s.cast(p, t.Elem, p.text).text+" + "+s.value(indices[len(indices)-1]).signed()+")")
	}
	for i, id := range indices {
		index := s.value(id).signed()
		n, known := s.numbers[id]
		if !known || n != 0 {
			start = 0
		}
		switch {
		case i == 0 && isStepped(in.Op):
			text = "(" + text + " + " + index + ")"
		case elem.Kind == types.Array:
			text, elem = "("+text+"->e + "+index+")", elem.Elem
		case elem.Kind == types.Vector:
			text, elem = "("+s.cast(p, elem.Elem, text).text+" + "+index+")", elem.Elem
		case elem.Kind == types.Struct && known:
			text, elem = fmt.Sprintf("(&%s->m%d)", text, n), member(elem, n)
		default:
			damaged("line %d indexes a %v", spv.Line(s.index), elem.Kind)
		}
	}
	v := s.cast(p, t.Elem, text)
	v.start = start
	return v
}

// isStepped reports whether a chain's first index steps over whole objects.
func isStepped(op spv.Op) bool {
	return op == spv.OpPtrAccessChain || op == spv.OpInBoundsPtrAccessChain
}
