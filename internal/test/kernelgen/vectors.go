package kernelgen

import (
	"fmt"
	"strings"
)

// chooseVectors keeps a kernel to vectors of 32- and 64-bit numbers, mostly of one length.
func (g *generator) chooseVectors() {
	t := pick(g, tFloat, tFloat, tFloat, tUint, tUint, tUlong, typ{'f', 8, 1})
	n := pick(g, 4, 4, 4, 8, 8, 16, pick(g, 2, 3))
	other := pick(g, tFloat, tUint, tInt, t).by(pick(g, n, n, 4))
	g.types = []typ{tInt, t, t.by(n), t.by(n), t.by(n), t.by(n), other}
}

// ownVectors writes a loop that gathers an item's own vectors from an input, and stores them
// or leaves them for the statements that follow.
func (g *generator) ownVectors() string {
	in, ok := g.find(func(p place) bool {
		return p.length == g.inputLength() && p.same == uniform && p.typ.size >= 4 && p.typ.class != 'i'
	})
	if !ok {
		return ""
	}
	t := in.typ
	if t.lanes == 1 {
		t.lanes = pick(g, 4, 4, 8, 16)
	}
	load := func() string {
		index := pick(g, "id", "id + k", "id * 2 + k", "id * 4 + k", "k", fmt.Sprintf("%d - id + k", g.items), "id * (n / 99 % 4) + k",
			fmt.Sprintf("(k & 1) * %d + id", g.items), g.index(in.length-20, 0), g.index(in.length-20, 0))
		index = fmt.Sprintf("(%s) + %d", index, g.IntN(3)+g.reach())
		if t == in.typ {
			return fmt.Sprintf("%s[%s]", in.name, index)
		}
		return pick(g, fmt.Sprintf("vload%d(0, %s + %s)", t.lanes, in.name, index), fmt.Sprintf("vload%d((%s) / %[1]d, %[3]s)", t.lanes, index, in.name))
	}
	a, b := place{name: g.name("v"), typ: t, writable: true}, place{name: g.name("v"), typ: t, writable: true}
	text := fmt.Sprintf("%s = %s, %s = %s;\n", a.declaration(), g.expr(t, 0), b.name, g.literal(t))
	var body string
	for range g.between(1, 4) {
		sum, part := pick(g, a.name, b.name), func() string { return fmt.Sprintf("%x", g.IntN(t.lanes)) }
		body += optional(pick(g,
			fmt.Sprintf("%s += %s * %s;\n", sum, load(), load()),
			fmt.Sprintf("%s += %s * (%v)%s;\n", sum, load(), t.by(1), g.expr(t.by(1), 0)),
			fmt.Sprintf("%s += %s * %s.s%s;\n", sum, load(), load(), part()),
			fmt.Sprintf("%s -= %s.s%s;\n", sum, load(), strings.ReplaceAll(g.list(t.lanes, part), ", ", "")),
			fmt.Sprintf("%s = %s < %s ? %s : %s;\n", sum, a.name, load(), b.name, load()),
			fmt.Sprintf("if (%s) %s += %s;\n", g.condition(0), sum, load()),
			fmt.Sprintf("if (%s) %s;\n", g.condition(0), pick(g, "break", "continue")),
			fmt.Sprintf("%s.s%s = %s.s%s;\n", sum, part(), a.name, part()),
			fmt.Sprintf("%s.hi += %s.lo;\n", sum, load()),
		))
	}
	text += fmt.Sprintf("for (int k = 0; k < %s; k++) {\n%s}\n", pick(g, "1", "3", "n % 5", "n % 5", "id % 5"), body)
	for n := g.IntN(3); g.together && n > 0; n-- { // they wait at barriers, and not all items change them
		text += optional(barrier + fmt.Sprintf("for (int k = 1; k < 2; k++) if (%s) %s += %s;\n", pick(g, "true", g.condition(0)), pick(g, a.name, b.name), load()))
	}
	for _, o := range g.outputs {
		if o.typ == t {
			text += optional(fmt.Sprintf("%s %s %s * %s;\n", g.element(o, g.id()), pick(g, "=", "+="), a.name, b.name))
		}
	}
	if g.chance(50) {
		g.add(a)
		g.add(b)
	}
	return text
}
