package spirv

import (
	"cmp"
	"fmt"
	"math/bits"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
)

// phi reads the variable that its block's predecessors have set.
func (s *scope) phi(t *types.Type, in *spv.Instruction) *value {
	return written(t, fmt.Sprint("p", in.Result))
}

// variable starts a scalar or vector at zero: a compiler sets one component of
// a vector by reading all of it, which must not count as a mistake.
func (s *scope) variable(t *types.Type, in *spv.Instruction) {
	s.needPointer(t)
	elem, name, init := t.Elem, local(in.Result), ""
	v := &value{typ: t, text: "((" + t.Name + ")&" + name + ")", id: in.Result, object: name}
	switch {
	case elem.Space != lang.Private:
		damaged("line %d declares a %v variable within a function", spv.Line(s.index), elem.Space)
	case isOpaque(elem):
		if v.text = zero(t).text; len(in.Args) > 1 {
			v.held = s.value(in.Args[1])
		}
		s.values[in.Result] = v
		return
	case len(in.Args) > 1:
		init = " = " + s.value(in.Args[1]).initializer()
	case !elem.IsAggregate():
		init = " = " + zero(elem).text
	}
	s.statement("%s %s%s%s", elem.Name, name, s.aligned(in.Result, elem), init)
	s.values[in.Result] = v
}

// memoryAccess decodes a set of memory operands. The alignment is 0 if it is not given.
//
//go:noinline
func memoryAccess(words []uint32) (qualifier string, align int64, rest []uint32) {
	if len(words) == 0 {
		return "", 0, nil
	}
	mask, rest := words[0], words[1:]
	if mask&spv.MemoryAccessVolatile != 0 {
		qualifier = "volatile "
	}
	if mask&spv.MemoryAccessAligned != 0 && len(rest) > 0 {
		align, rest = int64(rest[0]&-rest[0]), rest[1:]
	}
	aliasLists := bits.OnesCount32(mask & (spv.MemoryAccessAliasScopeINTELMask | spv.MemoryAccessNoAliasINTELMask))
	rest = rest[min(aliasLists, len(rest)):]
	return qualifier, align, rest
}

// qualify returns the qualifier of an access through any of the pointers.
func (s *scope) qualify(asked string, pointers ...*value) string {
	for _, p := range pointers {
		if s.volatile[p.typ.Elem.Space] {
			return "volatile "
		}
	}
	return asked
}

// object returns the t that p points to.
func (s *scope) object(p *value, t *types.Type, operands []uint32) string {
	qualifier, align, _ := memoryAccess(operands)
	qualifier = s.qualify(qualifier, p)
	switch {
	case align != 0 && align < t.Align() && p.object == "":
		t = t.Named(s.helper(fmt.Sprintf("%s_a%d", t.Name, align), "typedef %s NAME __attribute__((aligned(%d)));", t.Name, align))
	case t.Name != p.typ.Elem.Name || qualifier != "":
	case p.object != "":
		return p.object
	default:
		return "*" + p.text
	}
	return "*(" + qualifier + s.pointerTo(t, p.typ.Elem.Space).Name + ")" + p.text
}

func (s *scope) load(t *types.Type, in *spv.Instruction) *value {
	switch p := s.lookUp(in.Args[0]); {
	case isOpaque(t) && p.held == nil:
		lacks("an image or sampler in memory")
	case isOpaque(t):
		return p.held
	case p.declaration != "" && p.object != "": // a built-in variable, whose address is not needed
		return written(t, p.object)
	}
	return written(t, s.anywhere(s.pointer(in.Args[0]), func(p *value) string { return s.object(p, t, in.Args[1:]) }))
}

// store follows an image or sampler into a variable, which C cannot have.
func (s *scope) store(t *types.Type, in *spv.Instruction) *value {
	p, x := s.pointer(in.Args[0]), s.value(in.Args[1])
	if isOpaque(x.typ) {
		if p.held != nil && p.held.text != x.text {
			failChoice()
		}
		p.held = x
		return nil
	}
	return written(t, s.anywhere(p, func(p *value) string { return s.object(p, x.typ, in.Args[2:]) + " = " + x.text }))
}

func (s *scope) copyMemory(t *types.Type, in *spv.Instruction) *value {
	to, from, operands := s.pointer(in.Args[0]), s.pointer(in.Args[1]), in.Args[2:]
	size, known, natural := uint64(to.typ.Elem.Size()), true, to.typ.Elem.Align()
	if in.Op == spv.OpCopyMemorySized {
		size, known = s.numbers[operands[0]]
		operands, natural = operands[1:], 1
	}
	qualifier, align, rest := memoryAccess(operands)
	align = cmp.Or(align, natural)
	if other, second, _ := memoryAccess(rest); len(rest) > 0 { // the source has its own operands
		qualifier, align = cmp.Or(qualifier, other), min(align, cmp.Or(second, natural))
	}
	qualifier = s.qualify(qualifier, to, from)
	if known && size <= maxTypeBytes {
		return written(t, s.copyBytes(to, from, int64(size), align, qualifier))
	}
	count, word := s.value(in.Args[2]).text, numberType(types.UChar, 1)
	return written(t, s.between(to, from, word, func(to, from *value) string {
		name := fmt.Sprintf("copy_%v_%v_%s", to.typ.Elem.Space, from.typ.Elem.Space, strings.TrimSpace(qualifier))
		s.helper(name, "static void NAME(%s%sto, %[1]s%[3]sfrom, ulong n) { for (ulong i = 0; i < n; i++) to[i] = from[i]; }",
			qualifier, to.typ.Name, from.typ.Name)
		return name + "(" + list([]string{to.text, from.text, count}) + ")"
	}))
}

// between is anywhere for two pointers, which it casts to point to elem.
func (s *scope) between(to, from *value, elem *types.Type, access func(to, from *value) string) string {
	return s.anywhere(to, func(to *value) string {
		return s.anywhere(from, func(from *value) string { return access(s.cast(to, elem, to.text), s.cast(from, elem, from.text)) })
	})
}

// copyBytes copies a struct of words, which has no padding to leave out.
func (s *scope) copyBytes(to, from *value, size, align int64, qualifier string) string {
	if size == 0 {
		return "(void)0"
	}
	const widest = 16
	align = max(min(align, size&-size, widest), 1)
	word := min(align, 4)
	block := &types.Type{Kind: types.Struct, Name: s.helper(fmt.Sprintf("block%d_a%d", size, align),
		"typedef struct __attribute__((aligned(%d))) { u%d e[%d]; } NAME %s;", align, 8*word, size/word, mayAlias)}
	return s.between(to, from, block, func(to, from *value) string {
		return fmt.Sprintf("(void)(*(%s%s)%s = *(%[1]s%[4]s)%s)", qualifier, to.typ.Name, to.text, from.typ.Name, from.text)
	})
}
