package kernelgen

import (
	"fmt"
	"strings"
)

// A form writes an expression of exactly type t, with operands of the given depth.
type form func(g *generator, t typ, depth int) string

var leafForms, integerForms, floatForms []choice[form]

func init() {
	leafForms = []choice[form]{
		{10, (*generator).variable}, {2, func(g *generator, t typ, _ int) string { return g.literal(t) }},
		{3, (*generator).foreignVariable}, {1, (*generator).query}, {1, (*generator).ownElement},
	}
	common := []choice[form]{
		{6, (*generator).variable}, {4, (*generator).conversion}, {3, (*generator).conditional},
		{3, (*generator).rearranged}, {2, (*generator).called}, {2, (*generator).loaded},
	}
	integerForms = append([]choice[form]{
		{10, (*generator).wrapping}, {3, (*generator).bounded}, {6, (*generator).bitwise}, {3, (*generator).division},
		{4, (*generator).integerBuiltin}, {2, (*generator).comparison}, {1, (*generator).reinterpreted},
	}, common...)
	floatForms = append([]choice[form]{{12, (*generator).floatArithmetic}, {5, (*generator).floatBuiltin}}, common...)
}

// expr returns an expression of type t that can stand as an operand.
func (g *generator) expr(t typ, depth int) string {
	forms := integerForms
	switch {
	case depth < 0:
		if p, ok := g.find(func(p place) bool { return p.typ == t && p.length == 0 }); ok {
			return p.name
		}
		return g.literal(t)
	case depth == 0:
		forms = leafForms
	case t.isFloat():
		forms = floatForms
	}
	for {
		if text := weighted(g, forms)(g, t, depth-1); text != "" {
			return replaceable(fmt.Sprintf("((%v)1)", t), text)
		}
	}
}

// fill replaces each @ in pattern with a new expression, and each T with the type.
func (g *generator) fill(pattern string, t typ, depth int) string {
	parts := strings.Split(strings.ReplaceAll(pattern, "T", t.String()), "@")
	for i := 1; i < len(parts); i++ {
		parts[i] = g.expr(t, depth) + parts[i]
	}
	return strings.Join(parts, "")
}

func (g *generator) variable(t typ, depth int) string {
	if p, ok := g.find(func(p place) bool { return p.typ == t }); ok {
		return g.access(p, depth+1)
	}
	return ""
}

func (g *generator) foreignVariable(t typ, depth int) string {
	p, ok := g.find(func(place) bool { return true })
	if !ok {
		return ""
	}
	x := g.access(p, depth+1)
	if p.typ.lanes == t.lanes {
		return g.convert(t, p.typ, x)
	}
	if p.typ.lanes > 1 {
		x += g.swizzle(p.typ.lanes, 1)
	}
	return fmt.Sprintf("((%v)(%s))", t, g.convert(t.by(1), p.typ.by(1), x))
}

func (g *generator) query(t typ, _ int) string {
	if !g.inKernel || t.lanes > 1 {
		return ""
	}
	names := []string{"global_size", "global_offset"}
	if g.groupSize > 0 {
		names = append(names, "group_id", "num_groups", "local_size")
	}
	if g.same == varying {
		names = append(names, "global_id", "global_id")
		if g.groupSize > 0 {
			names = append(names, "local_id")
		}
	}
	return fmt.Sprintf("((%v)get_%s(%d))", t, pick(g, names...), g.IntN(len(g.c.Global)))
}

func (g *generator) ownElement(t typ, _ int) string {
	if !g.inKernel || g.same != varying {
		return ""
	}
	if o := pick(g, g.outputs...); o.typ == t {
		return g.element(o, g.id())
	}
	return ""
}

func (g *generator) conversion(t typ, depth int) string {
	from := g.anyType().by(t.lanes)
	return g.convert(t, from, g.expr(from, depth))
}

func (g *generator) convert(to, from typ, x string) string {
	rounding := pick(g, "", "", "", "_rte", "_rtz", "_rtp", "_rtn")
	switch {
	case to == from:
		return x
	case from.isFloat() && !to.isFloat():
		if g.Builtin && g.chance(50) {
			return fmt.Sprintf("convert_%v_sat%s(%s)", to, rounding, x)
		}
		// fmax also turns a NaN into a number.
		low, high := 0, min(1<<(8*min(to.size, 3)-1)-1, 1<<20)
		if to.class == 'i' {
			low = -high
		}
		return fmt.Sprintf("convert_%v%s(fmin(fmax(%s, (%v)(%d)), (%[4]v)(%[6]d)))", to, rounding, x, from, low, high)
	case to.isFloat() && g.Builtin && g.chance(20):
		return fmt.Sprintf("convert_%v%s(%s)", to, rounding, x)
	case !to.isFloat() && g.chance(20):
		return fmt.Sprintf("convert_%v_sat(%s)", to, x)
	case to.lanes == 1:
		return fmt.Sprintf("((%v)%s)", to, x)
	}
	return fmt.Sprintf("convert_%v(%s)", to, x)
}

var relations = []string{"<", "<=", ">", ">=", "==", "!="}

// condition returns a scalar that is 0 or 1.
func (g *generator) condition(depth int) string {
	var text string
	switch t, n := g.anyType(), g.IntN(10); {
	case n < 2 && depth > 0:
		text = fmt.Sprintf("(%s %s %s%s)", g.condition(depth-1), pick(g, "&&", "||"), pick(g, "", "!"), g.condition(depth-1))
	case n < 4 && g.inKernel && g.same == varying:
		text = pick(g,
			fmt.Sprintf("(%s %s %d)", g.id(), pick(g, relations...), g.IntN(g.items)),
			fmt.Sprintf("(%s %% %d == 0)", g.id(), g.between(2, 20)))
	case n < 6:
		text = fmt.Sprintf("((%s & %d) != 0)", g.expr(tUint, depth), 1<<g.IntN(5))
	case t.lanes > 1:
		text = g.fill(pick(g, "any", "all")+"(@ "+pick(g, relations...)+" @)", t, depth)
	default:
		text = g.fill("(@ "+pick(g, relations...)+" @)", t, depth)
	}
	return replaceable("1", text)
}

func (g *generator) conditional(t typ, depth int) string {
	if t.lanes > 1 && g.chance(60) {
		return g.fill(pick(g, "select(@, @, @ < @)", "(@ > @ ? @ : @)"), t, depth)
	}
	return fmt.Sprintf("((%v)(%s ? %s : %s))", t, g.condition(depth), g.expr(t, depth), g.expr(t, depth))
}

// swizzle picks n different components, or any n if there are too few.
func (g *generator) swizzle(lanes, n int) string {
	text, order := ".s", g.Perm(lanes)
	for i := range n {
		text += fmt.Sprintf("%x", order[i%lanes])
	}
	return text
}

func (g *generator) rearranged(t typ, depth int) string {
	if t.lanes > 1 && t.lanes <= 4 && g.chance(50) {
		return fmt.Sprintf("((%v)(%s))", t, g.list(t.lanes, func() string { return g.expr(t.by(1), depth) }))
	}
	from := pick(g, g.types...)
	if from.lanes == 1 || from.by(1) != t.by(1) {
		return ""
	}
	return g.expr(from, depth) + g.swizzle(from.lanes, t.lanes)
}

func (g *generator) called(t typ, depth int) string {
	if len(g.helpers) == 0 || !g.inKernel && g.chance(70) {
		return ""
	}
	h := pick(g, g.helpers...)
	if h.pointer || h.result.lanes != t.lanes {
		return ""
	}
	return g.convert(t, h.result, g.call(h, "", depth))
}

// loaded reads a struct's field, or an array as another type than its own.
func (g *generator) loaded(t typ, depth int) string {
	if f := pick(g, g.record.fields...); f.typ == t && g.inKernel {
		return fmt.Sprintf("structs[%s].%s", g.index(g.items, depth), g.access(f, depth))
	}
	p, ok := g.find(func(p place) bool { return p.typ == t.by(1) && p.length >= t.lanes })
	switch {
	case !ok:
		return ""
	case t.lanes > 1 && g.chance(50):
		return fmt.Sprintf("vload%d(%s, %s)", t.lanes, g.indexInto(p, p.length/t.lanes, depth), p.name)
	case t.lanes > 1:
		return fmt.Sprintf("vload%d(0, %s + (%s))", t.lanes, p.name, g.indexInto(p, p.length-t.lanes+1, depth))
	case t.isFloat():
		return ""
	}
	return fmt.Sprintf("((%v)((%s uchar *)%s)[%s])", t, p.space, p.name, g.indexInto(p, p.length*t.size, depth))
}
