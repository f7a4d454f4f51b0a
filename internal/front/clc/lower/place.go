package lower

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
)

// place is where an object lives: in memory, in IR variables, or, for a vector
// that is only read, in a value.
type place struct {
	typ     *types.Type // of the whole object
	pointer ir.Pointer
	align   int64  // of the pointer; 0 if nothing is known
	first   ir.Var // the components are consecutive variables
	held    value

	picks []int     // a swizzle's components of the object; nil for all
	index *ir.Value // chooses one of those at run time
	pos   source.Pos
}

func (p *place) inMemory() bool { return p.pointer.Region != nil }

func (p *place) count() int {
	if p.picks != nil {
		return len(p.picks)
	}
	return components(p.typ)
}

// pick returns which component of the object is the place's component i. The
// fourth component of a 3-vector does not exist.
func (p *place) pick(i int) (component int, exists bool) {
	if p.picks != nil {
		i = p.picks[i]
	}
	return i, i < components(p.typ)
}

func (p *place) flags() ir.Flags {
	if p.typ.Qual&(types.Volatile|types.Atomic) != 0 {
		return ir.Volatile
	}
	return 0
}

func componentType(t *types.Type, i int) ir.Type {
	if t.Kind == types.Pointer && i == 0 {
		return ir.Reg
	}
	return lib.Types[t.Lane()]
}

func (l *lowerer) newVariables(t *types.Type) place {
	p := place{typ: t}
	for i := range components(t) {
		if x := l.f.NewVar(componentType(t, i)); i == 0 {
			p.first = x
		}
	}
	return p
}

// place returns the object that e designates.
func (l *lowerer) place(e *ast.Expr) (p place) {
	l.descend(e.Pos)
	switch e.Op {
	case ast.Ref:
		l.surveyUse(e.Pos, e.Var)
		l.at(e.Pos)
		p = l.variable(e.Var)
	case ast.Literal:
		l.declare(e.Var)
		p = l.variable(e.Var)
	case ast.Deref:
		p = place{typ: e.Type, pointer: pointerOf(l.value(e.X)), align: alignOf(e, 0)}
	case ast.Member:
		record := pointerOf(l.value(e.X))
		p = place{typ: e.Type, pointer: l.b.Advance(record, int64(e.Val)), align: alignOf(e, 0)}
	case ast.Swizzle:
		p = l.place(e.X)
		p.picks = e.Picks(p.picks, p.typ.Lanes())
	case ast.Lane:
		p = l.place(e.X)
		p.index = l.value(e.Y)[0]
		if p.inMemory() && p.picks == nil {
			lane := p.typ.Elem.With(p.typ.Qual, p.typ.Space)
			p = place{typ: lane, pointer: l.b.Index(p.pointer, p.index, lane.Size()), align: ir.AlignAt(p.align, lane.Size())}
		}
	default:
		p = place{typ: e.Type, held: l.value(e)}
	}
	l.depth--
	p.pos = e.Pos
	return p
}

func (l *lowerer) load(p *place) value {
	if p.pos != 0 {
		l.at(p.pos)
	}
	switch {
	case p.typ.IsAggregate():
		return l.pointerValue(p.pointer)
	case p.typ.Kind == types.Pointer && p.inMemory():
		return l.pointerValue(l.b.PointerAt(l.b.LoadIn(p.span(0, 8), ir.I64, ir.B64, p.pointer, p.flags())))
	}
	v := l.each(p.count(), func(i int) *ir.Value { return l.loadComponent(p, i) })
	if p.index == nil {
		return v
	}
	x := v[0]
	for i := 1; i < len(v); i++ {
		x = l.b.Select(l.b.Imm(ir.OpEq, p.index, int64(i)), v[i], x)
	}
	return l.one(x)
}

func (l *lowerer) loadComponent(p *place, i int) *ir.Value {
	b, k := l.b, p.typ.Lane()
	switch i, exists := p.pick(i); {
	case !exists:
		return l.f.Const(lib.Types[k], 0)
	case p.held != nil:
		return p.held[i]
	case p.inMemory():
		return b.LoadIn(p.componentSpan(i), lib.Types[k], lib.Cells[k], l.componentAt(p, i), p.flags())
	default:
		return b.Get(p.first + ir.Var(i))
	}
}

func (l *lowerer) componentAt(p *place, i int) ir.Pointer {
	if i == 0 {
		return p.pointer
	}
	return l.b.Advance(p.pointer, int64(i*p.typ.Lane().Size()))
}

// storeFrom is store for v, the value of e, which may be an aggregate. With no e, that is a
// whole variable.
func (l *lowerer) storeFrom(p *place, v value, e *ast.Expr) {
	if !p.typ.IsAggregate() {
		l.store(p, v)
		return
	}
	if p.pos != 0 {
		l.at(p.pos)
	}
	l.copyAggregate(p, aggregate(p.typ, v, e), p.flags())
}

// aggregate returns the place of a value of type t, as for storeFrom.
func aggregate(t *types.Type, v value, e *ast.Expr) place {
	p := wholeAt(t, pointerOf(v))
	if e != nil {
		p.align = alignOf(e, 0)
	}
	return p
}

// wholeAt returns the place of a t that is aligned as its type says.
//
//go:noinline
func wholeAt(t *types.Type, at ir.Pointer) place { return place{typ: t, pointer: at, align: t.Align()} }

// store sets a place that is no aggregate.
func (l *lowerer) store(p *place, v value) {
	b := l.b
	if p.pos != 0 {
		l.at(p.pos)
	}
	switch {
	case p.typ.Kind == types.Pointer && p.inMemory():
		b.StoreIn(p.span(0, 8), ir.B64, p.pointer, b.Address(pointerOf(v)), p.flags())
		return
	case p.index != nil:
		x := v[0]
		v = l.each(p.count(), func(i int) *ir.Value {
			return b.Select(b.Imm(ir.OpEq, p.index, int64(i)), x, l.loadComponent(p, i))
		})
	}
	for i, x := range v {
		switch i, exists := p.pick(i); {
		case !exists:
		case p.inMemory():
			b.StoreIn(p.componentSpan(i), lib.Cells[p.typ.Lane()], l.componentAt(p, i), x, p.flags())
		default:
			b.Set(p.first+ir.Var(i), x)
		}
	}
}
