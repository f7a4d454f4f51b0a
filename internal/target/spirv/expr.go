package spirv

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/spv/clenv"
)

// value evaluates an expression. An aggregate's result is of no use.
func (w *writer) value(e *ast.Expr) id {
	if e.Type.Lane() == types.Half {
		w.need(spv.CapabilityFloat16)
	}
	if e.Type.IsAggregate() {
		return w.place(e).pointer
	}
	switch e.Op {
	case ast.Const:
		return w.constant(e.Type, e.Val)
	case ast.Ref, ast.Literal, ast.Deref, ast.Member, ast.Swizzle, ast.Lane:
		return w.read(e)
	case ast.AddrOf:
		p := w.place(e.X)
		return w.movePointer(p.pointer, p.space, e.Type)
	case ast.Convert:
		return w.convert(e)
	case ast.Bitcast:
		return w.reinterpret(w.value(e.X), e.X.Type, e.Type)
	case ast.Vector:
		return w.vector(e)
	case ast.Neg, ast.Complement:
		return w.op(operators[e.Op].On(e.Type.Lane()), w.typ(e.Type), w.value(e.X))
	case ast.PtrAdd, ast.PtrDiff:
		return w.pointerArithmetic(e)
	case ast.Cond:
		return w.choice(e)
	case ast.Comma:
		w.value(e.X)
		return w.value(e.Y)
	case ast.Assign, ast.PostAssign:
		return w.update(e)
	case ast.Old:
		w.prior = w.load(*w.old)
		return w.prior
	case ast.Call:
		result, _ := w.call(e)
		return result
	case ast.Builtin:
		return w.builtin(e)
	case ast.Statements:
		w.stmt(e.Body)
		if e.X == nil {
			return 0
		}
		return w.value(e.X)
	}
	if e.Op >= ast.Less {
		return w.fromBool(e.Type, w.test(e))
	}
	return w.binary(e)
}

func (w *writer) read(e *ast.Expr) id {
	switch {
	case e.Type.Kind == types.Void:
		return w.value(e.X)
	case e.Op == ast.Ref && e.Var.Value != nil && e.Var.Value.Base == nil:
		return w.constant(e.Type, e.Var.Value.Lanes...)
	}
	return w.load(w.place(e))
}

func (w *writer) update(e *ast.Expr) id {
	target := w.place(e.X)
	old, prior := w.old, w.prior
	w.old = &target
	x := w.value(e.Y)
	w.store(target, x)
	if e.Op == ast.PostAssign {
		x = w.prior
	}
	w.old, w.prior = old, prior
	return x
}

// vector joins scalars only, which is all that some drivers can.
func (w *writer) vector(e *ast.Expr) id {
	var parts []id
	for _, a := range e.Args {
		x := w.value(a)
		if a.Type.Kind != types.Vector {
			parts = append(parts, x)
			continue
		}
		for i := range uint32(a.Type.Lanes()) {
			parts = append(parts, w.op(spv.OpCompositeExtract, w.typ(a.Type.Elem), x, i))
		}
	}
	return w.join(e.Type, parts)
}

// join builds a vector one component at a time, as LLVM does: older drivers
// take OpCompositeConstruct only on constants.
func (w *writer) join(t *types.Type, parts []id) id {
	v := w.null(t)
	for i, part := range parts {
		v = w.op(spv.OpCompositeInsert, w.typ(t), part, v, uint32(i))
	}
	return v
}

func (w *writer) splat(t *types.Type, x id) id {
	v := w.join(t, []id{x})
	return w.shuffle(w.typ(t), v, v, make([]int, t.Lanes()))
}

// shuffle picks components from x and then y, counted as one vector.
func (w *writer) shuffle(typ, x, y id, picks []int) id {
	args := []uint32{x, y}
	for _, pick := range picks {
		args = append(args, uint32(pick))
	}
	return w.op(spv.OpVectorShuffle, typ, args...)
}

// resize cuts a vector of kind k to n components, or pads it.
func (w *writer) resize(x id, k types.Kind, n int) id {
	return w.shuffle(w.typ(types.Vec(k, n)), x, x, []int{0, 1, 2, 3}[:n])
}

func (w *writer) reinterpret(x id, from, to *types.Type) id {
	if from.Lanes() == to.Lanes() {
		return w.bitcast(w.typ(to), x)
	}
	if from.Lanes() == 3 {
		x = w.resize(x, from.Lane(), 4)
	}
	if to.Lanes() == 3 {
		return w.resize(w.bitcast(w.typ(types.Vec(to.Lane(), 4)), x), to.Lane(), 3)
	}
	return w.bitcast(w.typ(to), x)
}

func (w *writer) convert(e *ast.Expr) id {
	from, to := e.X.Type, e.Type
	switch {
	case to.Kind == types.Bool:
		return w.fromBool(to, w.test(e.X))
	case to.Kind == types.Sampler && from.Kind != types.Sampler:
		return w.sampler(e.X)
	}
	switch x := w.value(e.X); {
	case to.Kind == types.Event && from.Kind != types.Event:
		return w.null(to)
	case from.Kind == types.Pointer && to.Kind == types.Pointer && e.X.Op == ast.Const:
		return w.constant(to, e.X.Val)
	case from.Kind == types.Pointer && to.Kind == types.Pointer:
		return w.movePointer(x, from.Elem.Space, to)
	case to.Kind == types.Pointer:
		return w.op(spv.OpConvertUToPtr, w.typ(to), w.number(x, from, sizeType))
	case !to.Lane().IsArithmetic():
		return x
	case from.Kind == types.Pointer:
		return w.op(spv.OpConvertPtrToU, w.typ(to), x)
	case from.Lanes() != to.Lanes():
		return w.splat(to, x)
	default:
		return w.number(x, from, to)
	}
}

// number is C's conversion between arithmetic types of one length.
func (w *writer) number(x id, from, to *types.Type) id {
	if w.typ(from) == w.typ(to) {
		return x
	}
	return w.op(conversion(from.Lane(), to.Lane()), w.typ(to), x)
}

func conversion(from, to types.Kind) spv.Op {
	switch {
	case from.IsFloat():
		return clenv.Choice{spv.OpConvertFToS, spv.OpConvertFToU, spv.OpFConvert}.On(to)
	case to.IsFloat():
		return clenv.Choice{spv.OpConvertSToF, spv.OpConvertUToF}.On(from)
	}
	return clenv.Choice{spv.OpSConvert, spv.OpUConvert}.On(from)
}

// choice is the conditional operator.
func (w *writer) choice(e *ast.Expr) id {
	switch t := e.X.Type; {
	case t.Kind == types.Vector:
		return w.op(spv.OpSelect, w.typ(e.Type), w.negative(t, w.value(e.X)), w.value(e.Args[0]), w.value(e.Args[1]))
	case e.Type.Kind == types.Void:
		w.ifElse(e.X, func() { w.value(e.Args[0]) }, func() { w.value(e.Args[1]) })
		return 0
	case e.Type.Kind == types.Image || e.Type.Kind == types.Sampler:
		return w.op(spv.OpSelect, w.typ(e.Type), w.test(e.X), w.value(e.Args[0]), w.value(e.Args[1]))
	}
	p := w.temporary(e.Type.Plain())
	w.ifElse(e.X, func() { w.assign(p, e.Args[0]) }, func() { w.assign(p, e.Args[1]) })
	return w.load(p)
}
