package gogen

import (
	"fmt"
	"math"
	"slices"
)

// A place is a variable or a part of one, or a function.
type place struct {
	text  string
	typ   *typ
	space space
	level int  // where its variable was declared
	below int  // if not 0, it is an integer from 0 to below-1
	fixed bool // no declaration may shadow it

	receiver *place // of a method value, if a method expression would take it as it is
}

const anyLevel = math.MaxInt

func (p place) writable() bool { return p.space&frozen == 0 }

// A step leads from a place to one of its parts. Its text comes last, since
// writing an index has effects on the generator.
type step struct {
	to   place
	text func(from string) string
}

func (g *generator) steps(p place) []step {
	t := p.typ
	part := func(t *typ, s space) place { return place{typ: t, space: s, level: p.level} }
	var steps []step
	switch {
	case t.nilable, t.kind == slice && t.n == 0:
		// These may panic, and are left to the callers that mean it.
	case t.kind == pointer:
		steps = append(steps, step{part(t.elem, t.space), func(from string) string { return "(*" + from + ")" }})
		if t.elem.kind == array || t.elem.kind == structure {
			steps = append(steps, g.steps(part(t.elem, t.space))...) // Go follows the pointer by itself
		}
	case t.kind == array:
		steps = append(steps, step{part(t.elem, p.space), func(from string) string { return from + "[" + g.index(t.n) + "]" }})
	case t.kind == slice:
		steps = append(steps, step{part(t.elem, t.space), func(from string) string {
			if g.chance(25) && isName(from) {
				return fmt.Sprintf("%s[%s]", from, g.indexByLength(from))
			}
			return from + "[" + g.index(t.n) + "]"
		}})
	}
	for _, f := range t.fields {
		steps = append(steps, step{part(f.typ, p.space), func(from string) string { return from + "." + f.name }})
		if f.embedded && f.typ.kind == structure {
			steps = append(steps, g.steps(part(f.typ, p.space))...)
		}
	}
	return steps
}

// leadsTo reports whether p or one of its parts passes the test.
func (g *generator) leadsTo(p place, test func(place) bool) bool {
	return test(p) || slices.ContainsFunc(g.steps(p), func(s step) bool { return g.leadsTo(s.to, test) })
}

// find picks a place that passes the test, favouring the newest variables.
func (g *generator) find(test func(place) bool) (place, bool) {
	roots := slices.DeleteFunc(slices.Clone(g.places), func(p place) bool { return !g.leadsTo(p, test) })
	if len(roots) == 0 {
		return place{}, false
	}
	return g.descend(roots[max(g.IntN(len(roots)), g.IntN(len(roots)))], test), true
}

// descend picks a part of p, which leads to one that passes the test.
func (g *generator) descend(p place, test func(place) bool) place {
	for {
		steps := slices.DeleteFunc(g.steps(p), func(s step) bool { return !g.leadsTo(s.to, test) })
		if len(steps) == 0 || test(p) && g.chance(50) {
			return p
		}
		s := pick(g, steps...)
		s.to.text = s.text(p.text)
		p = s.to
	}
}

// read writes a place that a variable of type t can be given.
func (g *generator) read(t *typ) string {
	p, _ := g.find(func(p place) bool { return t.accepts(p.typ) && (t.isPlain() || p.level <= g.deepest) })
	return p.text
}

// target picks a place to be written, whose type passes the test.
func (g *generator) target(test func(*typ) bool) (place, bool) {
	return g.find(func(p place) bool { return p.writable() && test(p.typ) })
}

// unchecked writes an access through a pointer that may be nil or a slice that may be empty.
func (g *generator) unchecked(test func(place) bool) (place, bool) {
	trusted := func(p place) place {
		t := *p.typ
		t.nilable, t.n = false, 1
		p.typ = &t
		return p
	}
	beyond := func(p place) bool { return !p.typ.isReference() && test(p) }
	p, ok := g.find(func(p place) bool {
		doubtful := p.typ.nilable || p.typ.kind == slice && p.typ.n == 0
		return doubtful && g.leadsTo(trusted(p), beyond)
	})
	if !ok || !g.risk(100) {
		return place{}, false
	}
	return g.descend(trusted(p), beyond), true
}

// index writes an index for n elements.
func (g *generator) index(n int) string {
	if g.risk(4) {
		return g.stray(n)
	}
	return g.bounded(0, n-1)
}

// stray writes an integer that is not constant, and may lie outside 0 to n-1.
func (g *generator) stray(n int) string {
	t := g.someInteger()
	x := g.expr(t)
	return pick(g, x, fmt.Sprintf("%s%%%d", x, n+1), fmt.Sprintf("%s&%d", x, n), fmt.Sprintf("%s&%d - 1", x, n), fmt.Sprintf("min(%s, %d)", x, n))
}

func (g *generator) indexByLength(s string) string {
	return g.oneOf(
		choice{1, func() string { return fmt.Sprintf("len(%s)-1", s) }},
		choice{1, func() string { return fmt.Sprintf("len(%s)/2", s) }},
		choice{2, func() string { return fmt.Sprintf("uint(%s)%%uint(len(%s))", g.expr(g.someInteger()), s) }},
	)
}

// bounded writes an integer of any type from lo to hi, which are from 0 to 126.
func (g *generator) bounded(lo, hi int) string {
	constant := func() string { return fmt.Sprint(g.between(lo, hi)) }
	if g.nested > deepestExpr {
		return constant()
	}
	g.nested++
	defer func() { g.nested-- }()
	plus := func(x string, n int) string {
		if n == 0 {
			return x
		}
		return fmt.Sprintf("%s+%d", x, n)
	}
	return g.oneOf(
		choice{5, constant},
		choice{12, func() string {
			p, ok := g.find(func(p place) bool { return p.below > 0 && p.below <= hi-lo+1 })
			if !ok {
				return ""
			}
			if g.chance(20) {
				return fmt.Sprintf("%d-%s", hi, p.text)
			}
			return plus(p.text, pick(g, lo, g.between(lo, hi+1-p.below)))
		}},
		choice{2, func() string { return plus(fmt.Sprintf("%s&%d", g.expr(g.someInteger()), hi-lo), lo) }},
		choice{3, func() string {
			return plus(fmt.Sprintf("%s%%%d", g.expr(pick(g, uint8T, uint32T, uintT)), hi-lo+1), lo)
		}},
		choice{1, func() string { return fmt.Sprintf("min(max(%s, %d), %d)", g.expr(g.someInteger()), lo, hi) }},
	)
}
