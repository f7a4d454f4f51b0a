package gogen

import (
	"fmt"
	"slices"
	"strings"
)

// reference writes a pointer or slice of type t, or "" if there is none to be had.
func (g *generator) reference(t *typ) string {
	// derived keeps these from nesting without end.
	derived := func(write func() string) func() string {
		return func() string {
			if g.nested > deepestExpr {
				return ""
			}
			return write()
		}
	}
	choices := []choice{
		{4, func() string { return g.read(t) }},
		{1, func() string { return g.fresh(t) }},
		{3, derived(func() string { return g.callFor(t) })},
	}
	if t.kind == slice {
		choices = append(choices, choice{10, func() string { return g.subslice(t) }})
	} else {
		choices = append(choices, choice{10, func() string { return g.address(t) }}, choice{3, derived(func() string { return g.fromSlice(t, t.elem) })})
	}
	if t.nilable || t.kind == slice && t.n == 0 {
		choices = append(choices, choice{3, func() string { return "(" + t.name + ")(nil)" }})
	}
	return g.oneOf(choices...)
}

// someSpace picks a space that holds values of type t, if there is one.
func (g *generator) someSpace(t *typ) space {
	p, _ := g.find(func(p place) bool { return p.typ.name == t.name })
	return p.space
}

// someReference picks the type of a pointer to a place, or of a slice of one.
func (g *generator) someReference() *typ {
	t := g.narrowReference()
	if g.mixes && g.chance(70) {
		t.space = anywhere | t.space&frozen
	}
	return t
}

// narrowReference picks one that stays in the place's space.
func (g *generator) narrowReference() *typ {
	p, ok := g.find(func(p place) bool { return p.typ.kind == slice || p.typ.kind == array && p.typ.isPlain() })
	if ok && g.chance(60) {
		s := p.elementSpace()
		if p.typ.n > 0 && g.chance(15) {
			return pointerTo(arrayOf(g.between(1, min(p.typ.n, 4)), p.typ.elem), s)
		}
		return sliceOf(g.between(0, min(p.typ.n, 5)), p.typ.elem, s)
	}
	p, ok = g.target((*typ).isPlain)
	if !ok || g.chance(15) {
		p, _ = g.find(func(p place) bool { return p.typ.isPlain() })
	}
	t := pointerTo(p.typ, p.space)
	t.nilable = g.chance(30)
	return t
}

func (p place) elementSpace() space {
	if p.typ.kind == slice {
		return p.typ.space
	}
	return p.space
}

func (g *generator) address(t *typ) string {
	p, ok := g.find(func(p place) bool {
		return p.typ.name == t.elem.name && t.space.accepts(p.space) && p.level <= g.deepest
	})
	if !ok {
		return ""
	}
	return "(&" + p.text + ")"
}

// fresh writes a reference to memory that no variable names.
func (g *generator) fresh(t *typ) string {
	if !t.space.accepts(private) || g.deepest < g.level {
		return ""
	}
	longer := *t
	longer.n += g.IntN(3)
	switch {
	case t.kind == slice && g.chance(30):
		return fmt.Sprintf("make(%s, %d, %d)", t.name, longer.n, longer.n+g.IntN(3))
	case t.kind == slice:
		return g.composite(&longer, g.value)
	case t.elem.isScalar() || g.chance(30):
		return "new(" + t.elem.name + ")"
	}
	return "(&" + g.composite(t.elem, g.value) + ")"
}

// subslice writes a slice expression of type t.
func (g *generator) subslice(t *typ) string {
	p, ok := g.find(func(p place) bool {
		sliceable := p.typ.kind == slice || p.typ.kind == array
		return sliceable && p.typ.elem.name == t.elem.name && p.typ.n >= t.n && t.space.accepts(p.elementSpace()) && p.level <= g.deepest
	})
	if !ok {
		return ""
	}
	// The low bound is at most a, and the high one is from a+t.n to b.
	n := p.typ.n
	a := g.between(0, n-t.n)
	b := g.between(a+t.n, n)
	bounds := []string{pick(g, "", g.bounded(0, a)), g.bounded(a+t.n, b)}
	switch g.IntN(8) {
	case 0, 1:
		bounds[1] = ""
	case 2, 3:
		bounds = append(bounds, g.bounded(b, n))
	case 4:
		if isName(p.text) {
			bounds[1] = "cap(" + p.text + ")"
		}
	}
	// A stray bound that passes its check must still leave t.n elements.
	if i := g.IntN(len(bounds)); (t.n == 0 || i == 2) && g.risk(50) {
		bounds[i] = g.stray(n)
	} else if g.risk(8) {
		bounds[1] = fmt.Sprintf("max(%s, %d)", g.stray(n+1), a+t.n)
	}
	return p.text + "[" + strings.Join(bounds, ":") + "]"
}

// fromSlice converts a slice to t, which is the array type arr or a pointer to it.
func (g *generator) fromSlice(t, arr *typ) string {
	if arr.kind != array {
		return ""
	}
	from := sliceOf(arr.n, arr.elem, t.space)
	if t == arr {
		from.space = g.someSpace(arr.elem) | frozen
	}
	if g.risk(15) {
		from.n = 0
	}
	s := g.expr(from)
	if s == "" {
		return ""
	}
	return "(" + t.name + ")(" + s + ")"
}

// pointerTest writes a comparison of pointers, or one that guards a pointer's use.
func (g *generator) pointerTest() string {
	p, ok := g.find(func(p place) bool { return p.typ.kind == pointer && p.typ.elem.isPlain() })
	switch {
	case !ok:
		return ""
	case p.typ.nilable && isName(p.text) && g.chance(70):
		return fmt.Sprintf(pick(g, "(%s != nil && *%[1]s != %s)", "(%s == nil || *%[1]s == %s)"), p.text, g.value(p.typ.elem))
	}
	other := g.expr(p.typ)
	if other == "" {
		other = "nil"
	}
	return fmt.Sprintf("(%s %s %s)", p.text, pick(g, "==", "!="), other)
}

// references lists the pointers and slices of a holder.
func (t *typ) references() []*typ {
	if t.kind == array {
		return []*typ{t.elem}
	}
	var list []*typ
	for _, f := range t.fields {
		if f.typ.isReference() {
			list = append(list, f.typ)
		}
	}
	return list
}

// declareHolder declares a type that holds pointers or slices, and a variable of it.
func (g *generator) declareHolder() string {
	t := arrayOf(g.between(2, 3), g.someReference())
	under := t.name
	if g.chance(70) {
		t = &typ{kind: structure}
		var lines []string
		for _, ft := range []*typ{g.someReference(), g.smallType(), g.someReference()}[g.IntN(2):] {
			t.fields = append(t.fields, field{name: g.name("f"), typ: ft})
			lines = append(lines, t.fields[len(t.fields)-1].name+" "+ft.name)
		}
		under = "struct{ " + strings.Join(lines, "; ") + " }"
	}
	t.name, t.holder = g.name("View"), true
	home := private
	if references := t.references(); slices.ContainsFunc(references, func(r *typ) bool { return r.space.mayBeTable() }) {
		// The translator takes a write through any part for one to the table.
		home |= frozen
		for _, r := range references {
			r.space |= frozen
		}
	}
	variable := g.declare(t)
	if variable == "" {
		return ""
	}
	holder := &g.places[len(g.places)-1]
	holder.space = home
	if g.chance(40) {
		p := place{text: g.name("v"), typ: pointerTo(t, home), space: frozen, level: g.level}
		g.add(p)
		variable += optional(fmt.Sprintf("%s := &%s\n_ = %[1]s\n", p.text, holder.text))
	}
	return fmt.Sprintf("type %s %s\n%s", t.name, under, variable)
}

// sliceStatement writes a call that changes a slice's elements.
func (g *generator) sliceStatement() string {
	mayPanic := g.mayPanic
	g.mayPanic = false // p may be written twice
	p, ok := g.find(func(p place) bool {
		return (p.typ.kind == slice || p.typ.kind == array && p.typ.isPlain()) && p.elementSpace()&frozen == 0
	})
	g.mayPanic = mayPanic
	if !ok {
		return ""
	}
	elem := p.typ.elem
	t := sliceOf(g.IntN(p.typ.n+1), elem, p.elementSpace())
	dst := g.expr(t)
	return g.oneOf(
		choice{8, func() string {
			from := sliceOf(g.IntN(p.typ.n+1), elem, pick(g, t.space, t.space, g.someSpace(elem))|frozen)
			src := g.expr(from)
			if src == "" {
				return ""
			}
			if g.chance(50) {
				return fmt.Sprintf("copy(%s, %s)\n", dst, src)
			}
			return fmt.Sprintf("%s += uint64(copy(%s, %s))\n", g.sum, dst, src)
		}},
		choice{4, func() string { // within itself, up or down
			return fmt.Sprintf("copy(%s[%s:], %[1]s[%[3]s:])\n", p.text, g.bounded(0, min(p.typ.n, 2)), g.bounded(0, min(p.typ.n, 1)))
		}},
		choice{2, func() string { return "clear(" + dst + ")\n" }},
		choice{1, func() string { return "slices.Reverse(" + dst + ")\n" }},
		choice{1, func() string { return fmt.Sprintf("lib.Rotate(%s, %s)\n", dst, g.value(elem)) }},
	)
}
