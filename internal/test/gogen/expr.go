package gogen

import (
	"fmt"
	"slices"
	"strings"
)

const deepestExpr = 2

// value writes an expression of type t. It may be constant, so Go would refuse some
// operations on it. It is "" only if t is not plain.
func (g *generator) value(t *typ) string {
	if t.isScalar() && g.chance(15) {
		return g.constant(t)
	}
	return g.expr(t)
}

// expr is like value, but what it writes is never constant.
func (g *generator) expr(t *typ) string {
	g.nested++
	defer func() { g.nested-- }()
	switch {
	case t.isReference():
		return g.reference(t)
	case t.kind == function:
		return g.functionValue(t)
	case t.holder:
		return g.oneOf(choice{1, func() string { return g.read(t) }}, choice{2, func() string { return g.composite(t, g.value) }})
	case g.nested > deepestExpr || g.nested > 1 && g.chance(35):
		return g.leaf(t)
	}
	return g.oneOf(
		choice{4, func() string { return g.leaf(t) }},
		choice{20, func() string { return g.operation(t) }},
		choice{6, func() string { return g.callFor(t) }},
		choice{1, func() string { return g.tick(t) }},
		choice{1, func() string { return g.generic(t) }},
		choice{1, func() string { return g.partOfValue(t) }},
		choice{4, func() string {
			p, _ := g.unchecked(func(p place) bool { return t.accepts(p.typ) })
			return p.text
		}},
	)
}

// leaf writes an expression of a plain type with as little in it as may be.
func (g *generator) leaf(t *typ) string {
	return g.oneOf(
		choice{12, func() string { return g.read(t) }},
		choice{1, func() string {
			switch t.kind {
			case integer:
				p, _ := g.find(func(p place) bool { return p.typ.isInteger() }) // there is always the sum
				return convert(t, p.text)
			case float:
				p, _ := g.find(func(p place) bool { return p.typ.isReal() })
				return convert(t, p.text)
			case complexNumber:
				return convert(t, fmt.Sprintf("complex(%s, %s)", g.leaf(t.elem), g.leaf(t.elem)))
			case boolean:
				return convert(t, fmt.Sprintf("%s&%d == 0", g.leaf(g.someInteger()), g.between(1, 4)))
			}
			return g.composite(t, g.value)
		}},
	)
}

func convert(t *typ, x string) string { return t.name + "(" + x + ")" }

func (g *generator) operation(t *typ) string {
	switch t.kind {
	case integer:
		return g.integerOperation(t)
	case float:
		return g.floatOperation(t)
	case complexNumber:
		return g.complexOperation(t)
	case boolean:
		if t == boolT {
			return g.condition()
		}
		return convert(t, g.condition())
	}
	return g.oneOf(
		choice{3, func() string { return g.composite(t, g.value) }},
		choice{3, func() string { return g.read(t) }},
		choice{2, func() string { return g.fromSlice(t, t) }},
	)
}

// partOfValue writes a field or element of an array or struct that need not be a variable.
func (g *generator) partOfValue(t *typ) string {
	wanted := func(p place) bool { return t.accepts(p.typ) }
	whole := place{typ: g.someType(func(u *typ) bool { return !t.accepts(u) && g.leadsTo(place{typ: u}, wanted) })}
	if !g.leadsTo(whole, wanted) {
		return ""
	}
	whole.text = g.expr(whole.typ)
	return g.descend(whole, wanted).text
}

// condition writes an expression of type bool.
func (g *generator) condition() string {
	return g.oneOf(
		choice{10, func() string {
			return g.binary(g.someType((*typ).isReal), pick(g, "<", "<=", ">", ">=", "==", "!="))
		}},
		choice{4, func() string { return fmt.Sprintf("(%s&%d != 0)", g.expr(g.someInteger()), g.between(1, 7)) }},
		choice{1, func() string { return fmt.Sprintf("(%s %s %s)", g.widened(), pick(g, "<", ">=", "=="), g.widened()) }},
		choice{3, func() string { return g.binary(g.anyType(), pick(g, "==", "!=")) }},
		choice{6, func() string { return g.binary(boolT, pick(g, "&&", "||")) }},
		choice{2, func() string { return "(!" + g.expr(boolT) + ")" }},
		choice{1, func() string { return g.library(boolT) }},
		choice{3, g.pointerTest},
	)
}

// binary writes an operation on two values of type t, of which one may be an untyped constant.
func (g *generator) binary(t *typ, op string) string {
	x, y := g.expr(t), g.operand(t)
	if g.chance(25) {
		x, y = y, x
	}
	return fmt.Sprintf("(%s %s %s)", x, op, y)
}

// operand writes a value for a place that gives untyped constants the type t.
func (g *generator) operand(t *typ) string {
	if t.isScalar() && g.chance(25) {
		return g.untyped(t)
	}
	return g.expr(t)
}

// composite writes a literal of an array, slice or struct type, or "" if one of its parts is.
func (g *generator) composite(t *typ, write func(*typ) string) string {
	var keys []string
	var types []*typ
	for _, f := range t.fields {
		keys, types = append(keys, f.name), append(types, f.typ)
	}
	if t.kind != structure {
		for i := range t.n {
			keys, types = append(keys, fmt.Sprint(i)), append(types, t.elem)
		}
	}
	// With keys, parts come in any order, and most may be left out.
	order, keyed := g.Perm(len(keys)), t.padded || t.leaves() > 6 || g.chance(35)
	if !keyed {
		slices.Sort(order)
	}
	var parts []string
	for _, i := range order {
		setsLength := t.kind == slice && i == t.n-1
		if keyed && !t.holder && !setsLength && g.chance(45) {
			continue
		}
		part := write(types[i])
		if part == "" {
			return ""
		}
		if keyed {
			part = keys[i] + ": " + part
		}
		parts = append(parts, part)
	}
	return t.name + "{" + strings.Join(parts, ", ") + "}"
}

// tick writes a call that the clock notes.
func (g *generator) tick(t *typ) string {
	switch {
	case !g.clock:
		return ""
	case t.isReal() && g.chance(50):
		return convert(t, "clock.Next()")
	}
	return fmt.Sprintf("lib.Tick(&clock, %d, %s)", g.between(1, 99), g.value(t))
}

// generic writes a call of one of package lib's generic functions.
func (g *generator) generic(t *typ) string {
	return g.oneOf(
		choice{2, func() string { return fmt.Sprintf("lib.Choose(%s, %s, %s)", g.expr(boolT), g.expr(t), g.operand(t)) }},
		choice{1, func() string {
			if t.kind == structure { // Go's compiler crashes if that is compared
				return ""
			}
			return fmt.Sprintf("lib.PairOf(%s, %s).Swapped().A", g.value(g.anyType()), g.value(t))
		}},
		choice{1, func() string { return fmt.Sprintf("lib.Curry(%s)(%s)", g.value(t), g.expr(boolT)) }},
		choice{2, func() string {
			return fmt.Sprintf("lib.Last(%s, %s)", g.value(t), g.reference(sliceOf(0, t, g.someSpace(t)|frozen)))
		}},
	)
}

// header makes an expression fit for the head of an if, for or switch.
func header(x string) string {
	if strings.Contains(x, "{") {
		return "(" + x + ")"
	}
	return x
}

func isName(x string) bool { return !strings.ContainsAny(x, "([") }
