package golang

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// A place is what an expression designates: one of its spots, or none if a check has
// failed. Then a load gives zero and a store does nothing. All that selects a spot is
// stable, so a place stays the same whatever is assigned later.
type place struct {
	typ   types.Type
	spots []spot
}

type spot struct {
	when string // "" for always
	value
}

func placeOf(v value) place { return place{v.typ, []spot{{value: v}}} }

// nowhere stands for a place that was refused.
func nowhere(t types.Type) place { return place{typ: t} }

// within returns a part of a place.
func (p place) within(t types.Type, part func(value) place) place {
	out := place{typ: t}
	for _, outer := range p.spots {
		for _, inner := range part(outer.value).spots {
			out.spots = append(out.spots, spot{both(outer.when, inner.when), inner.value})
		}
	}
	return out
}

func (p place) guarded(guard string) place {
	return place{p.typ, []spot{{when: guard}}}.within(p.typ, func(value) place { return p })
}

// place returns where an expression lies. One that is not addressable lies in its value.
func (k *kernel) place(e ast.Expr) place {
	e = ast.Unparen(e)
	if k.info.Types[e].Value != nil {
		return placeOf(k.expr(e))
	}
	switch e := e.(type) {
	case *ast.Ident:
		if v, ok := k.info.ObjectOf(e).(*types.Var); ok {
			return k.variable(e, v)
		}
	case *ast.SelectorExpr:
		switch sel := k.info.Selections[e]; {
		case sel == nil:
			return k.place(e.Sel)
		case sel.Kind() == types.FieldVal:
			p := k.place(e.X)
			k.pos = e.Sel.Pos()
			return k.follow(p, sel.Index())
		}
	case *ast.StarExpr:
		p := k.expr(e.X)
		k.pos = e.Star
		return k.dereference(p)
	case *ast.IndexExpr:
		if _, generic := k.typeOf(e.X).(*types.Signature); !generic {
			return k.index(e)
		}
	}
	return placeOf(k.expr(e))
}

func (k *kernel) variable(name *ast.Ident, v *types.Var) place {
	k.pos = name.Pos()
	if v.Parent() == v.Pkg().Scope() {
		return k.table(v)
	}
	for f := k.frame; f != nil; f = f.outer {
		if found, ok := f.variables[v]; ok {
			return placeOf(found)
		}
	}
	return nowhere(k.typeOf(name)) // its declaration was refused
}

// follow selects fields, through any pointers on the way.
func (k *kernel) follow(p place, path []int) place {
	for _, i := range path {
		if isPointer(p.typ) {
			p = k.dereference(k.load(p))
		}
		t := p.typ.Underlying().(*types.Struct).Field(i).Type()
		p = p.within(t, func(v value) place { return placeOf(k.field(v, i)) })
	}
	return p
}

// checkNil panics if a pointer or a function is nil.
func (k *kernel) checkNil(v value) (guard string) {
	valid := v.valid()
	if valid.notNil {
		return valid.c
	}
	return k.check(valid, "nil", intValue(0), intValue(0))
}

func (k *kernel) dereference(pointer value) place {
	guard, base := k.checkNil(pointer), pointer.base()
	p := place{typ: elemOf(pointer.typ)}
	if base.pointee != nil {
		p.spots = []spot{{value: base.pointee.withType(p.typ)}}
	} else {
		p.spots = k.element(k.stable(base), intValue(0)).spots
	}
	return p.guarded(guard)
}

// element returns what lies i elements after a base. Both are stable, and i is in bounds.
func (k *kernel) element(base, i value) place {
	if base.cell == nil {
		p := place{typ: base.typ}
		for _, a := range addresses(base) {
			if a.c != "0" {
				p.spots = append(p.spots, spot{a.when, value{typ: base.typ, c: a.c + "[" + i.c + "]", home: a.points}})
			}
		}
		return p
	}
	p, tag := place{typ: base.typ}, k.stable(k.advance(base, i))
	targets := k.targets(tag)
	for _, t := range targets {
		p.spots = append(p.spots, spot{chooses(tag, t, targets), t.spread})
	}
	return p
}

// advance moves a base on by n elements.
func (k *kernel) advance(base, n value) value {
	if step, known := n.int(); known && step == 0 || base.c == "0" {
		return base
	}
	if base.mixed {
		base.stable, base.parts = false, slices.Clone(base.parts)
		for i := range spaces {
			base.parts[i] = k.advance(base.parts[i], n)
		}
		return base
	}
	if base.cell == nil {
		return value{typ: base.typ, c: "(" + base.c + " + " + n.c + ")", points: base.points}
	}
	moved := k.binary(token.ADD, base.withType(intType), k.convert(n, intType))
	moved.typ, moved.cell = base.typ, base.cell
	return moved
}

// firstOf returns the base of an array's elements.
func (k *kernel) firstOf(array value) value {
	elem := elemOf(array.typ)
	switch {
	case array.c != "":
		return value{typ: elem, c: array.c + ".e", stable: true, points: array.home}
	case len(array.parts) == 0:
		return k.nilBase(elem)
	}
	var targets []*target
	for _, p := range array.parts {
		if p.self == nil { // a value that was put together from others
			return k.firstOf(k.copyOf("t", array))
		}
		targets = append(targets, p.self)
	}
	return tagOf(elem, targets...)
}

// copyOf returns a new variable that starts as v.
func (k *kernel) copyOf(name string, v value) value {
	out := k.newVariable(name, v.typ)
	k.assign(out, v)
	return out
}

func (k *kernel) index(e *ast.IndexExpr) place {
	if unsupported(k.typeOf(e.X)) != "" {
		k.expr(e.X)
		return nowhere(k.typeOf(e))
	}
	p := k.place(e.X)
	_, isArray := arrayLen(p.typ)
	var x value
	if !isArray {
		x = k.load(p)
	}
	i := k.stable(k.expr(e.Index))
	k.pos = e.Lbrack

	// A slice or a string has its own length. An array's is in its type.
	if !isArray && !isPointer(p.typ) {
		guard := k.checkIndex(i, k.atom(x.length()), "index")
		return k.element(k.stable(x.base()), i).guarded(guard)
	}
	if !isArray {
		p = k.dereference(x)
	}
	n, _ := arrayLen(p.typ)
	guard := k.checkIndex(i, intValue(n), "index")
	return k.inArray(p, i).guarded(guard)
}

// inArray returns an array's element at a stable index that is in bounds.
func (k *kernel) inArray(array place, i value) place {
	return array.within(elemOf(array.typ), func(v value) place {
		if v.c != "" {
			return placeOf(v.item(i))
		}
		return k.element(k.firstOf(v), i)
	})
}

// load returns what a place holds.
func (k *kernel) load(p place) value {
	return k.choose(p, p.typ, func(v value) value { return v.withType(p.typ) })
}

// choose returns a value of type t that comes from the place's spot, or else zero.
func (k *kernel) choose(p place, t types.Type, from func(value) value) value {
	switch {
	case len(p.spots) == 0:
		return k.zero(t)
	case len(p.spots) == 1 && p.spots[0].when == "":
		return from(p.spots[0].value)
	case len(p.spots) == 1 && isScalar(t):
		return k.stable(expression(t, p.spots[0].when+" ? "+from(p.spots[0].value).c+" : 0"))
	}
	out := k.newVariable("t", t)
	if len(p.spots) == 1 {
		k.branch(p.spots[0].when, func() { k.assign(out, from(p.spots[0].value)) }, func() { k.clear(out) })
		return out.frozen()
	}
	k.clear(out)
	for _, s := range p.spots {
		k.when(s.when, func() { k.assign(out, from(s.value)) })
	}
	return out.frozen()
}

func (k *kernel) store(p place, v value) {
	v = k.coerce(v, p.typ)
	// The leaves of a slice are computed from each other, and so could be changed half-way.
	// Arrays overlap in part only if one was made from a slice.
	if _, isArray := arrayLen(v.typ); v.c == "" || len(p.spots) > 1 || isArray && k.recasts {
		v = k.stable(v)
	}
	for _, s := range p.spots {
		if s.c == "" && s.self != nil && s.self.spread.stable {
			k.refuse("this changes the package-level variable %s, which a kernel may only read; pass it as an argument", s.self.name)
			return
		}
		k.when(s.when, func() { k.assign(s.value, v) })
	}
}

// address returns a pointer to a place, of type t.
func (k *kernel) address(p place, t types.Type) value {
	pointer := func(v value, valid value) value {
		base := value{typ: p.typ, c: "(&" + v.c + ")", stable: true, points: v.home, pointee: &v}
		if v.c == "" {
			base = tagOf(p.typ, v.self)
		}
		return value{typ: t, parts: []value{base, valid}, stable: true}
	}
	if len(p.spots) == 1 {
		return pointer(p.spots[0].value, validIf(p.spots[0].when))
	}
	return k.choose(p, t, func(v value) value { return pointer(v, boolValue(true)) })
}

func isTrue(v value) bool  { return v.known == constant.MakeBool(true) }
func isFalse(v value) bool { return v.known == constant.MakeBool(false) }
