package spirv

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
)

// place is where an object lives: in memory or, if it is only read, in a value.
type place struct {
	typ      *types.Type // of the whole object
	pointer  id
	space    lang.Space
	align    int64
	volatile bool // it is part of a volatile object, whatever its own type
	held     id

	picks []int // a swizzle's components of the object; nil for all
	index id    // chooses one of those at run time
	pos   source.Pos
}

func objectAt(pointer id, t *types.Type, space lang.Space) place {
	return place{typ: t, pointer: pointer, space: max(space, lang.Private), align: max(t.Align(), 1)}
}

func (w *writer) temporary(t *types.Type) place {
	typ := w.pointerType(t, lang.Private)
	p := objectAt(w.newID(typ), t, lang.Private)
	w.locals.add(spv.OpVariable, typ, p.pointer, spv.StorageClassFunction)
	if p.align > w.alignment(t) {
		w.decorate(p.pointer, spv.DecorationAlignment, uint32(p.align))
	}
	return p
}

// slot returns the place of a variable.
func (w *writer) slot(v *ast.Var) place {
	if v.Type.Space > lang.Private {
		return objectAt(w.static(v), v.Type, v.Type.Space)
	}
	p, ok := w.slots[v]
	if !ok {
		p = w.temporary(v.Type)
		w.slots[v] = p
		if v.Type.IsAggregate() { // which a fault may name
			w.name(p.pointer, v.Name)
		}
	}
	return p
}

// bitcast returns x as a typ.
func (w *writer) bitcast(typ, x id) id {
	if w.typeOf[x] == typ {
		return x
	}
	return w.op(spv.OpBitcast, typ, x)
}

// part returns the t at an offset within p.
func (w *writer) part(p place, t *types.Type, offset int64) place {
	if offset != 0 {
		bytes := w.pointerType(byteType, p.space)
		p.pointer = w.op(spv.OpInBoundsPtrAccessChain, bytes, w.bitcast(bytes, p.pointer), w.integer(sizeType, uint64(offset)))
		p.align = min(p.align, offset&-offset)
	}
	p.volatile = p.volatile || p.typ.Qual&types.Volatile != 0
	p.typ, p.pointer, p.picks = t, w.bitcast(w.pointerType(t, p.space), p.pointer), nil
	return p
}

// place returns the object that e designates, or that holds its value.
func (w *writer) place(e *ast.Expr) (p place) {
	switch e.Op {
	case ast.Ref:
		if !types.Same(e.Type, e.Var.Type) { // another translation unit defines it
			return w.part(w.slot(e.Var), e.Type, 0)
		}
		return w.slot(e.Var)
	case ast.Literal:
		w.declare(e.Var)
		return w.slot(e.Var)
	case ast.Deref:
		p = objectAt(w.value(e.X), e.Type, e.X.Type.Elem.Space)
		p.pointer = w.bitcast(w.pointerType(e.Type, p.space), p.pointer)
		p.pos, p.align = e.Pos, min(p.align, knownAlignment(e))
		return p
	case ast.Member:
		return w.part(w.place(e.X), e.Type, int64(e.Val))
	case ast.Swizzle:
		p = w.place(e.X)
		p.picks = e.Picks(p.picks, p.typ.Lanes())
		return p
	case ast.Lane:
		p = w.place(e.X)
		shared := p.pointer != 0 && p.space != lang.Private
		if shared && p.picks == nil { // touch only that component
			p = w.part(p, e.Type, 0)
			p.pointer, p.align = w.op(spv.OpInBoundsPtrAccessChain, w.typeOf[p.pointer], p.pointer, w.value(e.Y)), min(p.align, e.Type.Size())
		} else {
			p.index = w.value(e.Y)
		}
		return p
	}
	if e.Type.IsAggregate() {
		return w.aggregate(e)
	}
	return place{typ: e.Type, held: w.value(e)}
}

// knownAlignment is less than that of e's type for an element of an array in a
// packed struct.
func knownAlignment(e *ast.Expr) int64 {
	switch e.Op {
	case ast.Member:
		both := knownAlignment(e.X) | int64(e.Val)
		return both & -both
	case ast.Deref:
		for e = e.X; e.Op == ast.PtrAdd; {
			e = e.X
		}
		if e.Op == ast.AddrOf {
			return knownAlignment(e.X)
		}
		return max(e.Type.Elem.Align(), 1)
	}
	return max(e.Type.Align(), 1)
}

// aggregate returns the place of a record that is no lvalue.
func (w *writer) aggregate(e *ast.Expr) (p place) {
	switch e.Op {
	case ast.Call:
		_, p = w.call(e)
	case ast.Cond:
		p = w.temporary(e.Type)
		w.ifElse(e.X, func() { w.assign(p, e.Args[0]) }, func() { w.assign(p, e.Args[1]) })
	case ast.Assign:
		p = w.place(e.X)
		w.assign(p, e.Y)
	case ast.Comma:
		w.value(e.X)
		p = w.place(e.Y)
	case ast.Statements:
		w.stmt(e.Body)
		p = w.place(e.X)
	default:
		p = w.place(e.X)
	}
	return p
}

// access returns the operands of a load or store, and notes its line.
func (w *writer) access(p place, args ...id) []uint32 {
	w.line(p.pos)
	mask := uint32(spv.MemoryAccessAligned)
	if p.volatile || w.hasVolatile(p.typ) {
		mask |= spv.MemoryAccessVolatile
	}
	return append(args, mask, uint32(p.align))
}

// hasVolatile reports whether t, or any part of it, is volatile or atomic.
func (w *writer) hasVolatile(t *types.Type) bool {
	switch {
	case t.Qual&(types.Volatile|types.Atomic) != 0:
		return true
	case t.Kind == types.Array:
		return w.hasVolatile(t.Elem)
	}
	return t.IsRecord() && w.record(t.Record).volatile
}

func (w *writer) whole(p place) id {
	if p.pointer == 0 {
		return p.held
	}
	return w.op(spv.OpLoad, w.typ(p.typ), w.access(p, p.pointer)...)
}

func (w *writer) load(p place) id {
	x, lane := w.whole(p), types.Scalar(types.Void)
	if p.picks != nil || p.index != 0 {
		lane = p.typ.Elem
	}
	if len(p.picks) == 1 {
		x = w.op(spv.OpCompositeExtract, w.typ(lane), x, uint32(min(p.picks[0], p.typ.Lanes()-1)))
	} else if p.picks != nil {
		x = w.shuffle(w.vectorType(w.typ(lane), len(p.picks)), x, x, p.picks)
	}
	if p.index != 0 {
		x = w.op(spv.OpVectorExtractDynamic, w.typ(lane), x, p.index)
	}
	return x
}

func (w *writer) store(p place, x id) {
	if index := p.index; index != 0 {
		p.index = 0
		old := w.load(p)
		x = w.op(spv.OpVectorInsertDynamic, w.typeOf[old], old, x, index)
	}
	if p.picks == nil {
		w.do(spv.OpStore, w.access(p, p.pointer, x)...)
		return
	}
	// Other work-items may be writing the other components of a shared vector.
	var whole id
	if p.space == lang.Private {
		whole = w.whole(p)
	}
	lane := p.typ.Elem.With(p.typ.Qual, p.space)
	for i, pick := range p.picks {
		part := x
		if len(p.picks) > 1 {
			part = w.op(spv.OpCompositeExtract, w.typ(lane), x, uint32(i))
		}
		switch {
		case pick >= p.typ.Lanes():
		case whole != 0:
			whole = w.op(spv.OpCompositeInsert, w.typ(p.typ), part, whole, uint32(pick))
		default:
			w.store(w.part(p, lane, int64(pick)*lane.Size()), part)
		}
	}
	if whole != 0 {
		w.do(spv.OpStore, w.access(p, p.pointer, whole)...)
	}
}

// assign gives p the value of e, which may be an aggregate.
func (w *writer) assign(p place, e *ast.Expr) {
	if e.Type.IsAggregate() {
		w.copy(p, w.place(e))
	} else {
		w.store(p, w.value(e))
	}
}

func (w *writer) copy(to, from place) {
	if size := min(to.typ.Size(), from.typ.Size()); size > 0 {
		to.align, to.pos = min(to.align, from.align), max(to.pos, from.pos)
		to.volatile = to.volatile || from.volatile || w.hasVolatile(from.typ)
		w.do(spv.OpCopyMemorySized, w.access(to, to.pointer, from.pointer, w.integer(sizeType, uint64(size)))...)
	}
}

// movePointer converts p, which points into a space, to the pointer type t.
func (w *writer) movePointer(p id, space lang.Space, t *types.Type) id {
	to := t.Elem.Space
	p = w.bitcast(w.pointerType(t.Elem, space), p)
	switch {
	case classes[to] == classes[space]:
		return p
	case to == lang.Generic && space != lang.Constant:
		return w.op(spv.OpPtrCastToGeneric, w.typ(t), p)
	case space == lang.Generic && to != lang.Constant:
		return w.op(spv.OpGenericCastToPtr, w.typ(t), p)
	}
	return w.op(spv.OpConvertUToPtr, w.typ(t), w.op(spv.OpConvertPtrToU, w.typ(sizeType), p))
}
