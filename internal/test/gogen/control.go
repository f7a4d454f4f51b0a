package gogen

import (
	"fmt"
	"slices"
	"strings"
)

// allow lets the statements of the scope make these jumps too.
func (g *generator) allow(jumps ...string) { g.jumps = append(slices.Clip(g.jumps), jumps...) }

func (g *generator) jump() string {
	condition := header(g.expr(boolT))
	g.mayPanic = true
	switch {
	case g.leave != nil && (len(g.jumps) == 0 || g.chance(15)):
		return fmt.Sprintf("if %s {\n%s}\n", condition, g.leave())
	case len(g.jumps) > 0:
		return fmt.Sprintf("if %s {\n%s\n}\n", condition, pick(g, g.jumps...))
	}
	return ""
}

// skip writes a block that a goto may leave.
func (g *generator) skip() string {
	label := g.name("L")
	body := g.block(func() { g.allow("goto "+label, "goto "+label, "goto "+label) })
	return fmt.Sprintf("{\n%s}\n%s:\n%s++\n", body, label, g.sum)
}

func (g *generator) ifStatement() string {
	outer := g.scope
	defer func() { g.scope = outer }()
	if p, ok := g.find(func(p place) bool { return p.typ.nilable }); ok && g.chance(50) {
		name := g.variable(pointerTo(p.typ.elem, p.typ.space))
		return fmt.Sprintf("if %s := %s; %[1]s != nil {\n%[3]s}\n", name, header(p.text), g.block(nil))
	}
	text := "if "
	if g.chance(15) {
		t := g.someInteger()
		value := header(g.value(t))
		text += fmt.Sprintf("%s := %s; %[1]s&3 == 0 || ", g.variable(t), value)
	}
	text += header(g.expr(boolT)) + " {\n" + g.block(nil) + "}"
	if g.chance(20) {
		g.mayPanic = true
		text += optional(" else if " + header(g.expr(boolT)) + " {\n" + g.block(nil) + "}")
	}
	if g.chance(40) {
		text += optional(" else {\n" + g.block(nil) + "}")
	}
	return text + "\n"
}

func (g *generator) switchStatement() string {
	label, t, tag := g.name("L"), boolT, ""
	switch g.IntN(4) {
	case 0:
	case 1:
		t = g.anyType()
		tag = header(g.expr(t))
	default:
		t = g.someInteger()
		tag = header(g.expr(t)) + " & 7"
	}
	if g.chance(10) {
		tag = g.sum + "++; " + tag
	}
	text := fmt.Sprintf("%s:\nswitch %s {\n", label, tag)

	clauses := g.between(1, 4)
	fallback, constants := g.IntN(clauses+1), g.Perm(8) // Go refuses a constant that comes twice
	for i := range clauses {
		g.mayPanic = true
		var values []string
		for range g.between(1, 2) {
			if t.isInteger() && g.chance(80) {
				values, constants = append(values, fmt.Sprint(constants[0])), constants[1:]
			} else {
				values = append(values, g.expr(t))
			}
		}
		if i == fallback {
			text += "default:\n"
		} else {
			text += "case " + strings.Join(values, ", ") + ":\n"
		}
		text += g.block(func() { g.allow("break", "break "+label) })
		if i < clauses-1 && g.chance(30) {
			text += optional("fallthrough\n")
		}
	}
	return text + "}\n"
}

// loop writes a loop of at most a few turns, or over a slice.
func (g *generator) loop() string {
	outer := g.scope
	defer func() { g.scope = outer }()
	if g.chance(8) {
		return g.gotoLoop()
	}
	label := g.name("L")
	head := g.oneOf(choice{5, g.counting}, choice{2, g.while}, choice{3, g.rangeInteger}, choice{6, g.rangeElements}, choice{1, g.rangeString}, choice{3, g.rangeFunction})
	g.level++
	g.allow("break", "continue", "break "+label, "continue "+label)
	gathered := g.gather(len(outer.places))
	before, head, _ := strings.Cut(head, markLoop)
	return before + label + ":\n" + head + gathered + g.block(nil) + "}\n"
}

// markLoop stands before the word "for" in a loop's head, where its label is to go.
const markLoop = "\x00"

// iterationVariable brings into scope a variable that the coming loop's body may only read.
func (g *generator) iterationVariable(t *typ, below int) string {
	p := place{text: g.name("i"), typ: t, space: frozen, level: g.level + 1, below: below}
	g.add(p)
	return p.text
}

// turns writes an integer of type t from 0 to n.
func (g *generator) turns(t *typ, n int) string {
	return header(convert(t, g.bounded(min(1, g.IntN(4)), n)))
}

func (g *generator) counting() string {
	t, n := g.someInteger(), g.between(1, 5)
	limit, also := g.turns(t, n), ""
	if g.chance(20) {
		also = " && " + header(g.expr(boolT))
	}
	switch g.IntN(6) {
	case 0:
		return fmt.Sprintf(markLoop+"for %s := %s; %[1]s > 0%[3]s; %[1]s-- {\n", g.iterationVariable(t, n+1), limit, also)
	case 1:
		return fmt.Sprintf(markLoop+"for %s, %s := %s(0), %s; %[1]s < %[2]s%[5]s; %[1]s, %[2]s = %[1]s+1, %[2]s-1 {\n",
			g.iterationVariable(t, n), g.iterationVariable(t, n+1), t.name, limit, also)
	case 2: // it ends by wrapping
		return fmt.Sprintf(markLoop+"for %s := uint8(%d); %[1]s >= 100%[3]s; %[1]s += 50 {\n", g.iterationVariable(uint8T, 0), g.between(90, 255), also)
	}
	return fmt.Sprintf(markLoop+"for %s := %s(0); %[1]s < %[3]s%[4]s; %[1]s%[5]s {\n", g.iterationVariable(t, n), t.name, limit, also, pick(g, "++", "++", " += 2"))
}

func (g *generator) while() string {
	condition, n := header(g.expr(boolT)), g.between(1, 4)
	i := g.iterationVariable(intT, n+1)
	if g.chance(50) {
		return fmt.Sprintf("%s := 0\n"+markLoop+"for %[1]s < %d && %s {\n%[1]s++\n", i, n, condition)
	}
	return fmt.Sprintf("%s := 0\n"+markLoop+"for {\nif %[1]s++; %[1]s > %d || %s {\nbreak\n}\n", i, n, condition)
}

func (g *generator) gotoLoop() string {
	label, n := g.name("L"), g.between(1, 4)
	i := g.iterationVariable(intT, n+1)
	g.level++
	body := g.block(func() { g.allow("goto " + label) })
	return fmt.Sprintf("{\n%s := 0\n%s:\nif %[1]s++; %[1]s <= %[3]d {\n%[4]sgoto %[2]s\n}\n}\n", i, label, n, body)
}

func (g *generator) rangeInteger() string {
	t, n := g.someType(func(t *typ) bool { return t.isInteger() && t.bits != typeParameterBits }), g.between(1, 5)
	limit := g.turns(t, n)
	if g.chance(20) {
		limit = header(fmt.Sprintf("%s %% %d", g.expr(t), n+1)) // which may be negative
	}
	return g.rangeHead(limit, n, t)
}

func (g *generator) rangeElements() string {
	p, ok := g.find(func(p place) bool {
		t := p.typ
		if t.kind == pointer && !t.nilable {
			t = t.elem
		}
		return (t.kind == array || t.kind == slice) && t.elem.isPlain()
	})
	if !ok {
		return ""
	}
	t := p.typ
	switch {
	case t.kind == pointer:
		t = t.elem
	case t.kind == slice && t.space&frozen != 0 && isName(p.text): // it may be long
		p.text = fmt.Sprintf("%s[:min(len(%[1]s), 5)]", p.text)
	case g.chance(30):
		p.text = g.expr(t)
	}
	if t.kind == slice {
		return g.rangeHead(header(p.text), 0, intT, t.elem)
	}
	return g.rangeHead(header(p.text), t.n, intT, t.elem)
}

func (g *generator) rangeString() string { return g.rangeHead(someString(g), 0, intT, int32T) }

func (g *generator) rangeFunction() string {
	t := g.anyType()
	s := g.expr(sliceOf(g.IntN(2), t, g.someSpace(t)|frozen))
	if s == "" || g.chance(40) {
		return g.rangeHead("lib."+pick(g, "Count", "Twice")+"("+g.turns(intT, 4)+")", 4, intT)
	}
	if g.chance(30) {
		return g.rangeHead(header("slices.Values("+s+")"), 0, t)
	}
	return g.rangeHead(header("slices."+pick(g, "All", "Backward")+"("+s+")"), 0, intT, t)
}

// rangeHead writes the head of a loop over x, which gives values of these types.
// The first is less than below, if that is not 0.
func (g *generator) rangeHead(x string, below int, types ...*typ) string {
	types = types[:pick(g, len(types), len(types), g.IntN(len(types)+1))]
	if len(types) == 0 {
		return markLoop + "for range " + x + " {\n"
	}
	var left []string
	if g.chance(15) {
		g.mayPanic = false
		for _, t := range types {
			p, ok := g.target(t.accepts)
			if !ok {
				p.text = "_"
			}
			left = append(left, header(p.text))
		}
		return fmt.Sprintf(markLoop+"for %s = range %s {\n", strings.Join(left, ", "), x)
	}
	used := ""
	for _, t := range types {
		left = append(left, g.iterationVariable(t, below))
		used += "_ = " + left[len(left)-1] + "\n"
		below = 0
		if g.chance(30) { // the body may change its copy
			p := &g.places[len(g.places)-1]
			p.space, p.below = private, 0
		}
	}
	return fmt.Sprintf(markLoop+"for %s := range %s {\n%s", strings.Join(left, ", "), x, used)
}
