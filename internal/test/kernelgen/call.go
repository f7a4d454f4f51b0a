package kernelgen

import (
	"fmt"
	"slices"
	"strings"
)

// noinline marks a function that is to stay a call. A Case can do without it.
const noinline = "__attribute__((noinline)) "

// Inlined returns c with no function marked to stay a call.
func (c *Case) Inlined() *Case {
	plain := *c
	plain.marked = strings.ReplaceAll(c.marked, noinline, "")
	return &plain
}

// attribute returns what stands before a function.
func (g *generator) attribute() string {
	if g.Calls && g.chance(80) {
		return noinline
	}
	return ""
}

// A procedure is a function that works through pointers. It is written to suit
// the places of its first call.
type procedure struct {
	name     string
	value    typ     // of its first parameter and, unless it returns an S, of its result
	pointers []place // what the others point to
	record   bool    // it returns an S
}

// callProcedure calls a new procedure or an old one, perhaps with one place twice.
func (g *generator) callProcedure() string {
	const mostProcedures = 5
	if len(g.procedures)+g.nested < mostProcedures && (len(g.procedures) == 0 || g.chance(35)) {
		g.declareProcedure()
	}
	if len(g.procedures) == 0 {
		return ""
	}
	f := pick(g, g.procedures...)
	args := []string{g.with(pick(g, varying, calm), func() string { return g.expr(f.value, 1) })}
	for _, param := range f.pointers {
		arg := g.pointerFor(param)
		if arg == "" {
			return ""
		}
		args = append(args, arg)
	}
	name, call := g.name("v"), fmt.Sprintf("%s(%s)", f.name, strings.Join(args, ", "))
	if f.record {
		g.addRecord(name, varying)
		return fmt.Sprintf("S %s = %s;\n", name, call)
	}
	g.add(place{name: name, typ: f.value, writable: true})
	return fmt.Sprintf("%v %s = %s;\n", f.value, name, call)
}

// pointerFor returns an argument that suits a parameter, or "".
func (g *generator) pointerFor(param place) string {
	p, ok := g.find(func(p place) bool {
		if p.typ != param.typ || param.writable && !p.writable {
			return false
		}
		return param.length == 0 || p.space == param.space && p.length >= param.length && (param.inRecord || !p.inRecord)
	})
	switch {
	case !ok:
		return ""
	case param.length == 0:
		return "&" + g.access(p, 0)
	}
	return p.name + " + " + pick(g, "0", "0", fmt.Sprint(g.IntN(p.length-param.length+1)), fmt.Sprintf("(uint)%s %% %d", g.smallInt(0), p.length-param.length+1))
}

func (g *generator) declareProcedure() {
	f := procedure{name: g.name("procedure"), value: g.anyType(), record: g.chance(25)}
	first := place{name: g.name("p"), typ: f.value, writable: true}
	params := []string{first.declaration()}
	for range g.between(1, 4) {
		p, ok := g.find(func(p place) bool { return p.length > 0 || p.writable })
		if !ok {
			break
		}
		name := g.name("p")
		p.name, p.same, p.length = name, varying, min(p.length, pick(g, p.length, 2, 4))
		if p.length == 0 {
			p.name, p.space = "(*"+name+")", ""
		}
		f.pointers, params = append(f.pointers, p), append(params, fmt.Sprintf("%s %v *%s", p.space, p.typ, name))
	}

	// The body sees only the table, its parameters and its ids.
	outer, budget, inKernel := g.scope, g.budget, g.inKernel
	g.scope = scope{places: slices.Concat(g.places[:1], f.pointers), depth: 1}
	g.budget, g.inKernel = g.between(1, 6), false
	g.nested++
	g.add(first)
	g.add(place{name: "((int)(get_global_id(0) & 0xffff))", typ: tInt})
	if g.groupSize > 0 {
		g.add(place{name: "((int)get_local_id(0))", typ: tInt})
	}
	resultType, result := f.value.String(), func() string { return g.expr(f.value, 2) }
	if f.record {
		resultType, result = "S", g.recordValue
	}
	g.jumps = []jump{{text: "return " + result() + ";"}}
	var body string
	for g.budget > 0 {
		body += g.statement()
	}
	text := fmt.Sprintf("%s%s %s(%s) {\n%sreturn %s;\n}\n", g.attribute(), resultType, f.name, strings.Join(params, ", "), body, result())
	g.nested--
	g.scope, g.budget, g.inKernel = outer, budget, inKernel
	g.procedures, g.functions = append(g.procedures, f), g.functions+optional(text)
}
