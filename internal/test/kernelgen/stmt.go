package kernelgen

import (
	"fmt"
	"slices"
)

const maxDepth = 4 // of nested blocks

var simpleStatements, compoundStatements []choice[func(*generator) string]

func init() {
	simpleStatements = []choice[func(*generator) string]{
		{6, (*generator).declare}, {2, (*generator).declarePointer}, {12, (*generator).assign}, {6, (*generator).store},
		{4, (*generator).observe}, {2, (*generator).atomic}, {1, (*generator).copyRecord}, {2, (*generator).callWithPointer},
		{5, (*generator).leave}, {8, (*generator).groupStatement}, {5, (*generator).idiom},
	}
	compoundStatements = []choice[func(*generator) string]{
		{8, (*generator).branch}, {7, (*generator).loop}, {2, (*generator).selection},
		{1, (*generator).skip}, {1, (*generator).irreducibleLoop},
	}
}

func (g *generator) statement() string {
	g.budget--
	if g.SubGroups && g.chance(25) {
		return optional(g.subGroupStatement())
	}
	for {
		choices := simpleStatements
		if g.Calls && g.chance(25) {
			choices = []choice[func(*generator) string]{{1, (*generator).callProcedure}}
		}
		if g.depth < maxDepth && g.budget > 0 && g.chance(35) {
			choices = compoundStatements
		}
		if text := weighted(g, choices)(g); text != "" {
			return optional(text)
		}
	}
}

func (g *generator) value(t typ) string {
	if t.lanes > 4 {
		return g.expr(t, g.IntN(2))
	}
	return g.expr(t, pick(g, 0, 1, 1, 2, 2, 3))
}

// block writes statements in a scope of their own, which enter may change.
// Unless together is set, no barrier may depend on what happens there.
func (g *generator) block(together bool, enter func()) string {
	outer := g.scope
	defer func() { g.scope = outer }()
	g.depth++
	g.together = together
	g.jumps = slices.DeleteFunc(slices.Clone(g.jumps), func(j jump) bool { return j.together && !together })
	if enter != nil {
		enter()
	}
	first := len(g.places)
	text := g.statement()
	for n := g.IntN(4); n > 0 && g.budget > 0; n-- {
		text += g.statement()
	}
	if g.inKernel {
		text += g.digest(g.places[first:])
	}
	return "{\n" + text + "}\n"
}

// allow lets the current block use a jump. A break or continue hides the outer one.
func (g *generator) allow(texts ...string) {
	g.jumps = slices.DeleteFunc(g.jumps, func(j jump) bool { return slices.Contains(texts, j.text) })
	for _, text := range texts {
		g.jumps = append(g.jumps, jump{text, g.together})
	}
}

// control decides how a construct is steered, and whether the group stays together in it.
func (g *generator) control() (same sameness, together bool) {
	if g.together && g.chance(55) {
		return uniform, true
	}
	return pick(g, varying, varying, calm, uniform), false
}

func (g *generator) test(same sameness) string {
	return g.with(same, func() string { return g.condition(g.IntN(3)) })
}

func (g *generator) declare() string {
	if g.chance(12) {
		name := g.name("s")
		defer g.addRecord(name, varying)
		return fmt.Sprintf("S %s = %s;\n", name, g.recordValue())
	}
	p := place{name: g.name("v"), typ: g.anyType(), space: "private", same: pick(g, varying, varying, calm, calm, uniform)}
	p.writable = p.same != uniform
	if p.writable && g.chance(25) {
		p.length = pick(g, g.between(1, 8), g.between(1, 8), g.between(9, 40))
	}
	value := g.with(p.same, func() string {
		return g.initialiser(p, func(t typ) string { return g.expr(t, g.IntN(3)-min(p.length, 1)) })
	})
	g.add(p)
	return fmt.Sprintf("%s = %s;\n", p.declaration(), value)
}

// update assigns to the lvalue x, or to some of its components.
func (g *generator) update(t typ, x string) string {
	if t.lanes > 1 && g.chance(30) {
		n := g.between(1, min(t.lanes, 4))
		x, t = x+g.swizzle(t.lanes, n), t.by(n)
	}
	ops := []string{"=", "^=", "^=", pick(g, "|=", "&=")}
	if t.isFloat() {
		ops = []string{"=", "+=", "-=", "*="}
	} else if t.class == 'u' && t.size >= 4 {
		ops = append(ops, "+=", "+=", "-=", "*=")
	}
	return fmt.Sprintf("%s %s %s;\n", x, pick(g, ops...), g.value(t))
}

func (g *generator) assign() string {
	p, ok := g.find(func(p place) bool { return p.writable })
	if !ok {
		return ""
	}
	return g.with(pick(g, p.same, p.same, p.same, varying), func() string { return g.update(p.typ, g.access(p, 1)) })
}

func (g *generator) store() string {
	if !g.inKernel {
		return ""
	}
	o := pick(g, g.outputs...)
	return g.update(o.typ, g.element(o, g.id()))
}

func (g *generator) observe() string {
	if !g.inKernel {
		return ""
	}
	t, name := g.anyType(), g.name("seen")
	return fmt.Sprintf("%v %s = %s;\n%s", t, name, g.value(t), mix(t, name))
}

// atomic makes updates whose outcome does not depend on their order.
func (g *generator) atomic() string {
	if !g.inKernel {
		return ""
	}
	o, op := pick(g, g.outputs...), g.IntN(len(commutingAtomics))
	switch n := g.IntN(10); {
	case n < 4 && (o.typ == tInt || o.typ == tUint):
		operands := pick(g, commutingAtomics[op]+"(&%s, %s)", "xchg(&%s, %s)", "cmpxchg(&%s, %s & 1, 7)")
		return fmt.Sprintf("sum += atomic_"+operands+";\n", g.element(o, g.id()), g.value(o.typ))
	case n == 4: // whoever draws which, the tickets are the same
		return fmt.Sprintf("atomic_add(counters, atomic_inc(counters + %d) * 2654435761U >> 3);\n", counters*len(commutingAtomics))
	case n == 6: // signed, on elements that nothing else updates
		return fmt.Sprintf("atomic_%s((global int *)counters + %d, %s);\n", []string{"min", "max"}[op%2], counters*len(commutingAtomics)+1+op%2, g.value(tInt))
	case n == 5:
		return fmt.Sprintf("atom_add(sums + %d, %s);\n", g.items, g.value(tUlong))
	}
	which := g.with(pick(g, varying, calm), func() string { return g.smallInt(1) })
	return fmt.Sprintf("atomic_%s(counters + %d + (%s & %d), %s);\n", commutingAtomics[op], op*counters, which, counters-1, g.value(tUint))
}

func (g *generator) copyRecord() string {
	if len(g.records) == 0 {
		return ""
	}
	return fmt.Sprintf("%s = %s ? %s : %s;\n", pick(g, g.records...), g.condition(0), g.recordValue(), g.recordValue())
}

func (g *generator) callWithPointer() string {
	if len(g.helpers) == 0 {
		return ""
	}
	h := pick(g, g.helpers...)
	p, ok := g.find(func(p place) bool { return p.writable && p.typ == h.result })
	if !ok || !h.pointer {
		return ""
	}
	result := place{name: g.name("v"), typ: h.result, writable: true}
	defer g.add(result)
	return fmt.Sprintf("%s = %s;\n", result.declaration(), g.call(h, "&"+g.access(p, 0), 1))
}

func (g *generator) leave() string {
	if len(g.jumps) == 0 {
		return ""
	}
	j := g.jumps[max(g.IntN(len(g.jumps)), g.IntN(len(g.jumps)))]
	same := pick(g, varying, varying, calm)
	if j.together {
		same = uniform
	}
	return fmt.Sprintf("if (%s) %s\n", g.test(same), j.text)
}

func (g *generator) branch() string {
	same, together := g.control()
	text := fmt.Sprintf("if (%s) %s", g.test(same), g.block(together, nil))
	if g.chance(45) {
		text += optional("else " + g.block(together, nil))
	}
	return text
}

// trips returns a small count.
func (g *generator) trips(same sameness) string {
	most := max(8-2*g.depth, 2)
	if g.chance(30) {
		return fmt.Sprint(g.between(1, most+1))
	}
	return fmt.Sprintf("(int)((uint)%s %% %d)", g.with(same, func() string { return g.smallInt(1) }), most)
}

func (g *generator) loop() string {
	same, together := g.control()
	i, n := g.name("i"), g.trips(same)
	body := g.block(together, func() {
		g.add(place{name: i, typ: tInt, same: same})
		g.allow("break;", "continue;")
	})
	switch g.IntN(6) {
	case 0:
		return fmt.Sprintf("for (int %s = %s; %[1]s > 0; %[1]s--) %[3]s", i, n, body)
	case 1:
		return fmt.Sprintf("int %s = 0;\nwhile (%[1]s++ < %s) %s%s", i, n, body, g.counted(i))
	case 2:
		return fmt.Sprintf("int %s = 0;\ndo %swhile (++%[1]s < %[3]s);\n%s", i, body, n, g.counted(i))
	case 3:
		return fmt.Sprintf("for (int %s = 1; %[1]s < 1 << %s; %[1]s *= 2) %[3]s", i, n, body)
	}
	return fmt.Sprintf("for (int %s = 0; %[1]s < %s; %[1]s++) %[3]s", i, n, body)
}

// counted uses a counter after its loop, which items may have left at different times.
func (g *generator) counted(i string) string {
	g.add(place{name: i, typ: tInt, same: calm})
	if !g.inKernel {
		return ""
	}
	return optional(mix(tInt, i))
}

func (g *generator) selection() string {
	same, together := g.control()
	text := fmt.Sprintf("switch (%s & 7) {\n", g.with(same, func() string { return g.expr(tInt, 1) }))
	for _, n := range g.Perm(9)[:g.between(1, 4)] {
		label := fmt.Sprint("case ", n)
		if n == 8 {
			label = "default"
		}
		text += optional(label + ": " + g.block(together, func() { g.allow("break;") }) + pick(g, "break;\n", "break;\n", ""))
	}
	return text + "}\n"
}

func (g *generator) skip() string {
	_, together := g.control()
	label := g.name("after")
	return g.block(together, func() { g.allow("goto " + label + ";") }) + label + ":;\n"
}

// irreducibleLoop is a loop with two ways in.
func (g *generator) irreducibleLoop() string {
	same, together := g.control()
	together = together && g.Builtin
	i := g.name("i")
	return fmt.Sprintf("int %s = 0;\nif (%s) goto %[1]smiddle;\n%[1]stop: %[3]s%[1]smiddle: %[4]sif (++%[1]s < %[5]s) goto %[1]stop;\n",
		i, g.test(same), g.block(together, nil), g.block(together, nil), g.trips(same))
}
