package gogen

import (
	"fmt"
	"slices"
	"strings"
)

// allMethods lists t's methods with those that it gets by embedding.
func (t *typ) allMethods() []method {
	methods := slices.Clone(t.methods)
	for _, f := range t.fields {
		if f.embedded {
			methods = append(methods, f.typ.allMethods()...)
		}
	}
	return methods
}

// findMethod picks a method value whose signature passes the test.
func (g *generator) findMethod(test func(*signature) bool) (place, bool) {
	usable := func(p place) []method {
		if p.typ.kind == pointer && !p.typ.nilable {
			p = place{typ: p.typ.elem, space: p.typ.space}
		}
		return slices.DeleteFunc(p.typ.allMethods(), func(m method) bool { return !test(m.sig) || m.sig.mutates && !p.writable() })
	}
	p, ok := g.find(func(p place) bool { return len(usable(p)) > 0 })
	if !ok || len(usable(p)) == 0 { // writing p has spent some of the budget that the test goes by
		return place{}, false
	}
	m := pick(g, usable(p)...)
	f := place{text: p.text + "." + m.name, typ: functionType(m.sig), space: p.space}
	hasExpression := !m.byPointer
	if p.typ.kind == pointer {
		f.space, hasExpression = p.typ.space, !p.typ.space.mayBeTable()
	}
	if hasExpression {
		f.receiver = &p
	}
	return f, true
}

func methodExpression(f place) string {
	return "(" + f.receiver.typ.name + ")" + strings.TrimPrefix(f.text, f.receiver.text)
}

// callee picks a function or method that passes the test and that the budget allows.
func (g *generator) callee(test func(*signature) bool) (place, bool) {
	fits := func(sig *signature) bool { return sig.size <= g.budget+2 && test(sig) }
	if g.chance(50) {
		if f, ok := g.findMethod(fits); ok {
			return f, true
		}
	}
	return g.find(func(p place) bool { return p.typ.kind == function && fits(p.typ.sig) })
}

// An instance gives a function's type parameter and its caller's space their meanings.
type instance struct {
	param, arg *typ
	space      space
}

func (in instance) of(t *typ) *typ {
	switch {
	case t == in.param:
		return in.arg
	case t.kind == pointer:
		return pointerTo(in.of(t.elem), in.space)
	case t.kind == slice:
		return sliceOf(t.n, in.of(t.elem), in.space)
	case t.kind == function:
		return functionType(&signature{params: in.all(t.sig.params), results: in.all(t.sig.results)})
	}
	return t
}

func (in instance) all(types []*typ) []*typ {
	var list []*typ
	for _, t := range types {
		list = append(list, in.of(t))
	}
	return list
}

// instantiate picks an instance, for which the first result is of type want if that can be.
func (g *generator) instantiate(sig *signature, want *typ) instance {
	in := instance{param: sig.typeParam}
	if in.param != nil {
		in.arg = g.someType(func(t *typ) bool { return t.kind == in.param.kind })
		if want != nil && want.kind == in.param.kind {
			in.arg = want
		} else if in.arg.kind != in.param.kind {
			in.arg = float32T
		}
	}
	if i := slices.IndexFunc(sig.params, (*typ).isReference); i >= 0 {
		in.space = g.someSpace(in.of(sig.params[i].elem))
	}
	if want != nil && want.isReference() {
		in.space = want.space
	}
	if sig.mutates && in.space&frozen != 0 {
		in.space = private
	}
	return in
}

// call writes a call of f, or "" if there are no arguments for it.
func (g *generator) call(f place, in instance) string {
	sig := f.typ.sig
	if sig.risky && !g.claimPanic() {
		return ""
	}
	g.budget -= sig.size / 2
	args := []string{g.operand(uint64T)}
	if f.receiver != nil && g.chance(20) {
		f.text, args = methodExpression(f), append([]string{f.receiver.text}, args...)
	}
	for i, t := range in.all(sig.params) {
		switch {
		case !sig.variadic || i < len(sig.params)-1:
			args = append(args, g.value(t))
		case g.chance(30):
			args = append(args, g.expr(sliceOf(0, t.elem, g.someSpace(t.elem)|frozen))+"...")
		default:
			for range g.IntN(4) {
				args = append(args, g.operand(t.elem))
			}
		}
	}
	if slices.Contains(args, "") {
		return ""
	}
	if in.param != nil && g.chance(30) {
		f.text += "[" + in.arg.name + "]"
	}
	return f.text + "(" + strings.Join(args, ", ") + ")"
}

// callFor writes a call that changes nothing, and gives a value of type t.
func (g *generator) callFor(t *typ) string {
	f, ok := g.callee(func(sig *signature) bool {
		if sig.mutates || len(sig.results) != 1 {
			return false
		}
		r := sig.results[0]
		return r.name == t.name || r == sig.typeParam && r.kind == t.kind || r.isInteger() && t.isReal()
	})
	if !ok {
		return ""
	}
	in := g.instantiate(f.typ.sig, t)
	result, text := in.of(f.typ.sig.results[0]), g.call(f, in)
	switch {
	case text == "" || t.accepts(result):
		return text
	case result.isInteger() && t.isReal():
		return convert(t, text)
	}
	return ""
}

// callStatement writes a call that may change things, and declares its results.
func (g *generator) callStatement() string {
	f, ok := g.callee(func(*signature) bool { return true })
	if !ok {
		return ""
	}
	in := g.instantiate(f.typ.sig, nil)
	call := g.call(f, in)
	if call == "" {
		return ""
	}
	if len(f.typ.sig.results) == 0 || f.typ.sig.mutates && g.chance(15) {
		return call + "\n"
	}
	if g.chance(30) {
		return g.assignResults(in.all(f.typ.sig.results)) + " = " + call + "\n"
	}
	var left, blanks []string
	for _, t := range in.all(f.typ.sig.results) {
		left, blanks = append(left, g.variable(t)), append(blanks, "_")
	}
	return fmt.Sprintf("%s := %s\n%s = %[1]s\n", strings.Join(left, ", "), call, strings.Join(blanks, ", "))
}

// assignResults writes where a call's results go. They are whole variables, since
// the call might change an index or a pointer.
func (g *generator) assignResults(results []*typ) string {
	var left []string
	for _, t := range results {
		p, ok := g.find(func(p place) bool {
			return p.text != "" && isName(p.text) && p.writable() && t.isPlain() && p.typ.name == t.name
		})
		if !ok {
			p.text = "_"
		}
		left = append(left, p.text)
	}
	return strings.Join(left, ", ")
}
