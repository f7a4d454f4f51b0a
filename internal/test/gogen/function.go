package gogen

import (
	"fmt"
	"slices"
	"strings"
)

// A signature describes a function. A uint64 comes before its params, to be its sum.
type signature struct {
	params, results []*typ
	variadic        bool
	typeParam       *typ
	mutates         bool // it writes to what its caller can see
	risky           bool
	size            int // statements, with those of the functions that it calls
}

type method struct {
	name      string
	sig       *signature
	byPointer bool
}

// typeParameterBits makes constants fit every integer type. The type parameter
// is called signed as well, since it may be.
const typeParameterBits = 7

func functionType(sig *signature) *typ {
	params := append([]string{"uint64"}, names(sig.params)...)
	if sig.variadic {
		params[len(params)-1] = "..." + sig.params[len(sig.params)-1].elem.name
	}
	name := fmt.Sprintf("func(%s) (%s)", strings.Join(params, ", "), strings.Join(names(sig.results), ", "))
	return &typ{kind: function, name: name, sig: sig}
}

func names(types []*typ) []string {
	var list []string
	for _, t := range types {
		list = append(list, t.name)
	}
	return list
}

// plainSignature makes one whose parameters and results hold no references.
func (g *generator) plainSignature(mutates bool) *signature {
	sig := &signature{mutates: mutates}
	for range g.IntN(3) {
		sig.params = append(sig.params, g.anyType())
	}
	results := pick(g, 1, 1, 1, 2, 3)
	if mutates && g.chance(40) {
		results = 0
	}
	for range results {
		sig.results = append(sig.results, g.anyType())
	}
	return sig
}

func (g *generator) declareFunctions() string {
	text := ""
	for range g.IntN(5) {
		text += optional(g.oneOf(choice{1, g.declareMethod}, choice{1, g.declareFunction}))
	}
	return text
}

func callersSpace(mutates bool) space {
	if mutates {
		return callers
	}
	return callers | frozen
}

func (g *generator) declareMethod() string {
	t := g.someType((*typ).isOwn)
	if !t.isOwn() {
		return ""
	}
	m := method{name: g.name("Do"), byPointer: g.chance(50)}
	m.sig = g.plainSignature(m.byPointer && g.chance(70))
	receiver := place{text: g.name("r"), typ: t, fixed: true}
	if m.byPointer {
		receiver.typ = pointerTo(t, callersSpace(m.sig.mutates))
	}
	outer := g.scope
	g.add(receiver)
	text := fmt.Sprintf("func (%s %s) %s%s\n", receiver.text, receiver.typ.name, m.name, g.function(m.sig))
	g.scope = outer
	t.methods = append(t.methods, m)
	return text
}

func (g *generator) declareFunction() string {
	outer := g.scope
	name, typeParams := g.packageName("fn"), ""
	var param *typ
	if g.chance(30) {
		param, typeParams = &typ{kind: integer, name: "T", bits: typeParameterBits, signed: true}, "[T lib.Integer]"
		if g.chance(30) {
			param, typeParams = &typ{kind: float, name: "T"}, "[T lib.Float]"
		}
		g.types = []*typ{param, param, param, g.anyType(), g.anyType()}
	}
	sig := g.plainSignature(g.chance(40))
	if param != nil {
		sig.typeParam, sig.params = param, append(sig.params, param)
	}

	// Parameters that are not plain, and perhaps a result that refers to one.
	for i := range 2 {
		if sig.mutates && i == 0 || g.chance(30) {
			elem, s := g.anyType(), callersSpace(sig.mutates)
			t := pick(g, pointerTo(elem, s), sliceOf(g.IntN(3), elem, s))
			sig.params = append(sig.params, t)
			if len(sig.results) > 0 && g.chance(25) {
				sig.results[0] = t
			}
		}
	}
	if g.chance(25) {
		t := g.anyType()
		sig.params = append(sig.params, functionType(&signature{params: []*typ{t}, results: []*typ{t}, size: 1}))
	}
	if g.chance(20) {
		sig.params, sig.variadic = append(sig.params, sliceOf(0, g.anyType(), spread|frozen)), true
	}
	text := fmt.Sprintf("func %s%s%s\n", name, typeParams, g.function(sig))
	g.scope = outer
	g.add(place{text: name, typ: functionType(sig), space: frozen})
	return text
}

// parameters brings a function's parameters into scope, and writes them.
func (g *generator) parameters(sig *signature) string {
	g.sum = g.name("sum")
	g.add(place{text: g.sum, typ: uint64T, space: frozen, level: g.level})
	params := []string{g.sum + " uint64"}
	for i, t := range sig.params {
		p := place{text: g.name("p"), typ: t, level: g.level}
		if t.kind == function {
			p.space = frozen
		}
		g.add(p)
		if sig.variadic && i == len(sig.params)-1 {
			params = append(params, p.text+" ..."+t.elem.name)
		} else {
			params = append(params, p.text+" "+t.name)
		}
	}
	return "(" + strings.Join(params, ", ") + ")"
}

// functionBudget is the most statements of a function, or a literal.
const functionBudget = 8

// function writes what follows a function's name. The caller restores the scope.
func (g *generator) function(sig *signature) string {
	budget, risky := g.budget, g.risky
	g.budget, g.risky, g.jumps = functionBudget, false, nil
	g.depth = max(g.depth, 1)
	declared := len(g.places)
	params := g.parameters(sig)
	results, named := names(sig.results), g.chance(35)
	named = named && !slices.ContainsFunc(sig.results, (*typ).isReference) // which would start as nil
	for i, t := range sig.results {
		if named {
			p := place{text: g.name("res"), typ: t, level: g.level, fixed: true}
			g.add(p)
			results[i] = p.text + " " + t.name
		}
	}
	g.leave = func() string { return g.returning(sig, named) }
	body := g.statements(g.between(1, 3)) + g.gather(declared+1)
	g.mayPanic = true
	body += g.leave()
	// Two literals may share the signature.
	sig.size += 1 + functionBudget - g.budget
	sig.risky = sig.risky || g.risky
	g.budget, g.risky = budget, risky
	return fmt.Sprintf("%s (%s) {\n%s}", params, strings.Join(results, ", "), body)
}

func (g *generator) returning(sig *signature, named bool) string {
	if named && g.chance(40) {
		return "return\n"
	}
	var values []string
	for _, t := range sig.results {
		x := g.operand(t)
		if t.isInteger() && g.chance(70) {
			x = fmt.Sprintf("%s + %s(%s)", x, t.name, g.sum)
		}
		values = append(values, x)
	}
	return "return " + strings.Join(values, ", ") + "\n"
}

// enterLiteral starts the scope of a function literal.
func (g *generator) enterLiteral(mutates bool) {
	g.level++
	if mutates {
		return
	}
	outer := g.places
	g.places = nil
	for _, p := range outer {
		changes := p.typ.kind == function && p.typ.sig.mutates
		if changes || p.typ.holder || p.typ.kind == pointer && p.typ.elem.holder {
			continue
		}
		p.space |= frozen
		if p.typ.isReference() {
			t := *p.typ
			t.space |= frozen
			p.typ = &t
		}
		g.add(p)
	}
}

func (g *generator) declareClosure() string {
	if g.depth > 1 {
		return ""
	}
	sig := g.plainSignature(g.chance(60))
	literal := func() string {
		outer := g.scope
		defer func() { g.scope = outer }()
		g.enterLiteral(sig.mutates)
		return "func" + g.function(sig)
	}
	if g.chance(80) {
		return g.declareFunctionValue(literal(), sig)
	}
	condition, first, second := header(g.expr(boolT)), literal(), literal()
	text := g.declareFunctionValue(first, sig)
	return text + optional(fmt.Sprintf("if %s {\n%s = %s\n}\n", condition, g.places[len(g.places)-1].text, second))
}

func (g *generator) declareMethodValue() string {
	f, ok := g.findMethod(func(*signature) bool { return true })
	// The translator cannot tell that a method value leaves a table as it is.
	if !ok || f.space.mayBeTable() {
		return ""
	}
	return g.declareFunctionValue(f.text, f.typ.sig)
}

func (g *generator) declareFunctionValue(value string, sig *signature) string {
	p := place{text: g.name("do"), typ: functionType(sig), space: frozen, level: g.level}
	g.add(p)
	return fmt.Sprintf("%s := %s\n_ = %[1]s\n", p.text, value)
}

// functionValue writes an argument of the function type t. It neither changes anything nor panics.
func (g *generator) functionValue(t *typ) string {
	p, ok := g.find(func(p place) bool {
		return p.typ.name == t.name && !p.typ.sig.mutates && !p.typ.sig.risky && p.typ.sig.typeParam == nil
	})
	if ok && g.chance(70) {
		return p.text
	}
	outer, mayPanic := g.scope, g.mayPanic
	defer func() { g.scope, g.mayPanic = outer, mayPanic }()
	g.mayPanic = false
	g.enterLiteral(false)
	result := t.sig.results[0]
	return fmt.Sprintf("func%s %s { return %s }", g.parameters(t.sig), result.name, g.value(result))
}
