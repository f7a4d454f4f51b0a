package spirv

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// asLane returns a scalar as a component of a vector, where true is -1.
func asLane(v *value, text string) string {
	if v.typ.Kind == types.Bool {
		return "-(int)" + text
	}
	return text
}

// compose builds a composite from what form gives for each of its parts.
func (s *scope) compose(t *types.Type, ids []spv.ID, form func(*value) string) *value {
	parts, texts := make([]string, len(ids)), make([]string, len(ids))
	for i, id := range ids {
		v := s.value(id)
		if t.IsAggregate() {
			v = retyped(member(t, uint64(i)), v)
		}
		if parts[i], texts[i] = form(v), v.text; t.Kind == types.Vector {
			parts[i], texts[i] = asLane(v, parts[i]), asLane(v, texts[i])
		}
		s.spend(len(parts[i]))
	}
	if t.IsAggregate() {
		return aggregate(t, parts)
	}
	v := vector(t, texts)
	v.init = vector(t, parts).text
	return v
}

func (s *scope) construct(t *types.Type, in *spv.Instruction) *value {
	return s.compose(t, in.Args, func(v *value) string { return v.text })
}

func (s *scope) copyObject(_ *types.Type, in *spv.Instruction) *value {
	v := s.value(in.Args[0])
	if v.specific != nil {
		return v.specific
	}
	return v
}

// path returns what follows a composite to name a nested part, and whether
// that is a component of a vector.
func path(t *types.Type, indices []uint32) (text string, isLane bool) {
	for _, i := range indices {
		text, isLane = text+selector(t, uint64(i)), t.Kind == types.Vector
		t = member(t, uint64(i))
	}
	return text, isLane
}

func (s *scope) extract(t *types.Type, in *spv.Instruction) *value {
	whole := s.value(in.Args[0])
	part, _ := path(whole.typ, in.Args[1:])
	return written(t, whole.text+part)
}

func (s *scope) insert(t *types.Type, in *spv.Instruction) *value {
	x, name := s.value(in.Args[0]), local(in.Result)
	text := x.text
	part, isLane := path(t, in.Args[2:])
	if isLane {
		text = asLane(x, text)
	}
	s.statement("%s %s = %s; %[2]s%[4]s = %s", t.Name, name, s.value(in.Args[1]).text, part, text)
	return written(t, name)
}

func (s *scope) shuffle(t *types.Type, in *spv.Instruction) *value {
	const undefined = 1<<32 - 1
	var parts []string
	for _, i := range in.Args[2:] {
		from := s.value(in.Args[0])
		if i == undefined {
			i = 0
		} else if n := uint32(from.typ.Lanes()); i >= n {
			from, i = s.value(in.Args[1]), i-n
		}
		part, _ := path(from.typ, []uint32{i})
		lists.Push(&parts, from.text+part)
	}
	return vector(t, parts)
}

// Not every driver takes a subscript on a vector.
func (s *scope) extractLane(t *types.Type, in *spv.Instruction) *value {
	v, index := s.value(in.Args[0]), s.value(in.Args[1])
	var b bytes.Buffer
	for i := uint64(1); i < uint64(v.typ.Lanes()); i++ {
		fmt.Fprintf(&b, "%s == %d ? %s%s : ", index.text, i, v.text, component(i))
	}
	return written(t, b.String()+v.text+component(0))
}

func (s *scope) insertLane(t *types.Type, in *spv.Instruction) *value {
	v, x, index := s.value(in.Args[0]), s.value(in.Args[1]), s.value(in.Args[2])
	parts := make([]string, t.Lanes())
	for i := range parts {
		parts[i] = fmt.Sprintf("(%s)(%s == %d ? %s : %s%s)", strings.TrimRight(plain(t), "0123456789"), index.text, i, asLane(x, x.text), v.text, component(uint64(i)))
	}
	return vector(t, parts)
}
