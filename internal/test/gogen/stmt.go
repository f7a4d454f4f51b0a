package gogen

import (
	"fmt"
	"slices"
	"strings"
)

func (g *generator) statements(n int) string {
	var b strings.Builder
	for i := 0; i < n && (i == 0 || g.budget > 0); i++ {
		g.budget--
		g.mayPanic = true
		b.WriteString(optional(g.statement()))
	}
	return b.String()
}

func (g *generator) statement() string {
	nesting := 0 // the weight of statements that hold others
	if g.budget > 0 {
		nesting = max(3-g.depth, 0)
	}
	return g.oneOf(
		choice{8, func() string { return g.declare(g.anyType()) }},
		choice{8, func() string { return g.declare(g.someReference()) }},
		choice{2, g.declareHolder},
		choice{nesting, g.declareClosure},
		choice{2, g.declareMethodValue},
		choice{14, g.assignment},
		choice{10, g.update},
		choice{5, g.tuple},
		choice{10, g.callStatement},
		choice{6, g.sliceStatement},
		choice{3, func() string { return g.gatherOne(pick(g, g.places...)) }},
		choice{3 * g.depth, g.jump},
		choice{2, g.panicking},
		choice{2 * nesting, g.sweepStatement},
		choice{3 * nesting, g.ifStatement},
		choice{2 * nesting, g.switchStatement},
		choice{6 * nesting, g.loop},
		choice{nesting, g.skip},
	)
}

// block writes statements in a scope of their own. Before them, enter may add to the scope.
func (g *generator) block(enter func()) string {
	outer := g.scope
	defer func() { g.scope = outer }()
	g.depth++
	if enter != nil {
		enter()
	}
	return g.shadow(len(outer.places)) + g.statements(g.between(1, 3)) + g.gather(len(outer.places))
}

// shadow may declare a variable with the name of one of the first n.
func (g *generator) shadow(n int) string {
	i := g.IntN(n)
	p := g.places[i]
	ordinary := p.space == private && p.typ.isPlain() && !p.fixed && isName(p.text)
	if !ordinary || !g.chance(25) {
		return ""
	}
	g.mayPanic = true
	value := g.value(p.typ)
	g.places = slices.Clone(g.places)
	g.places[i].level = g.level
	return optional(fmt.Sprintf("%s := %s\n_ = %[1]s\n", p.text, value))
}

// gather adds to the sum the variables from the nth on.
func (g *generator) gather(n int) string {
	text := ""
	for _, p := range g.places[n:] {
		text += optional(g.gatherOne(p))
	}
	return text
}

// gatherOne adds to the sum some of the numbers that p leads to.
func (g *generator) gatherOne(p place) string {
	terms := terms(p.text, p.typ)
	if len(terms) == 0 {
		return ""
	}
	g.Shuffle(len(terms), func(i, j int) { terms[i], terms[j] = terms[j], terms[i] })
	text := fmt.Sprintf("%s = %[1]s*31", g.sum)
	for i, term := range terms[:min(len(terms), 6)] {
		text += " + " + term
		if i > 0 {
			text += fmt.Sprint("*", 2*i+1)
		}
	}
	return text + "\n"
}

// terms lists the parts of x, each as a uint64.
func terms(x string, t *typ) []string {
	var list []string
	switch t.kind {
	case integer:
		return []string{"uint64(" + x + ")"}
	case float:
		return []string{"lib.Bits(" + x + ")"}
	case complexNumber:
		return []string{"lib.Bits(real(" + x + "))", "lib.Bits(imag(" + x + "))"}
	case boolean:
		return []string{"lib.Bit(" + x + ")"}
	case pointer:
		if t.nilable {
			return terms(x+" == nil", boolT)
		}
		return terms("(*"+x+")", t.elem)
	case slice:
		list = []string{"uint64(len(" + x + "))", "uint64(cap(" + x + "))"}
	}
	for i := range min(t.n, 5) {
		list = append(list, terms(fmt.Sprintf("%s[%d]", x, i), t.elem)...)
	}
	for _, f := range t.fields {
		list = append(list, terms(x+"."+f.name, f.typ)...)
	}
	return list
}

// variable brings a new one into scope, and returns its name.
func (g *generator) variable(t *typ) string {
	p := place{text: g.name("v"), typ: t, level: g.level}
	g.add(p)
	return p.text
}

func (g *generator) declare(t *typ) string {
	if (t.isPlain() || t.nilable) && g.chance(15) {
		return fmt.Sprintf("var %s %s\n_ = %[1]s\n", g.variable(t), t.name)
	}
	value := g.value(t)
	switch {
	case value == "":
		return ""
	case g.chance(20):
		return fmt.Sprintf("var %s %s = %s\n_ = %[1]s\n", g.variable(t), t.name, value)
	}
	return fmt.Sprintf("%s := %s\n_ = %[1]s\n", g.variable(t), value)
}

// assigned writes a value for p, which lives as long as p does.
func (g *generator) assigned(p place) string {
	g.deepest = p.level
	defer func() { g.deepest = anyLevel }()
	return g.operand(p.typ)
}

func (g *generator) anyTarget() (place, bool) {
	if p, ok := g.unchecked(place.writable); ok {
		return p, true
	}
	return g.target(func(*typ) bool { return true })
}

func (g *generator) assignment() string {
	p, ok := g.anyTarget()
	if !ok {
		return ""
	}
	value := g.assigned(p)
	if value == "" || value == p.text {
		return ""
	}
	return p.text + " = " + value + "\n"
}

// update writes an assignment with an operator.
func (g *generator) update() string {
	p, ok := g.target((*typ).isNumber)
	if !ok {
		return ""
	}
	t, op := p.typ, pick(g, "+", "-")
	if t.isInteger() {
		op = pick(g, "+", "+", "-", "*", "&", "|", "^", "^", "&^", "/", "%", "<<", ">>")
	}
	switch {
	case g.chance(12):
		return p.text + pick(g, "++", "--") + "\n"
	case op == "/" || op == "%":
		return fmt.Sprintf("%s %s= %s\n", p.text, op, g.divisor(t))
	case op == "<<" || op == ">>":
		return fmt.Sprintf("%s %s= %s\n", p.text, op, g.count())
	}
	return fmt.Sprintf("%s %s= %s\n", p.text, op, g.operand(t))
}

// tuple writes an assignment to several places, which often read each other.
func (g *generator) tuple() string {
	var left, right []string
	g.nested++
	defer func() { g.nested-- }()
	for range g.between(2, 3) {
		p, ok := g.anyTarget()
		if !ok {
			return ""
		}
		left, right = append(left, p.text), append(right, g.assigned(p))
	}
	if slices.Contains(right, "") {
		return ""
	}
	if g.chance(35) {
		g.mayPanic = false // each place is written twice
		p, _ := g.target((*typ).isPlain)
		q, ok := g.target(func(t *typ) bool { return p.typ != nil && t.name == p.typ.name })
		if ok && p.text != q.text {
			left, right = []string{p.text, q.text}, []string{q.text, p.text}
		}
	}
	return strings.Join(left, ", ") + " = " + strings.Join(right, ", ") + "\n"
}

func (g *generator) panicking() string {
	if !g.risk(60) {
		return ""
	}
	condition := header(g.expr(boolT))
	value := pick(g, `"no \"way\" 100% ??/ é"`, g.expr(pick(g, integers...)))
	return fmt.Sprintf("if %s {\npanic(%s)\n}\n", condition, value)
}
