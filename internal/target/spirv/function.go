package spirv

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/source"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
)

// frame is the function being written. A record is passed as a pointer to a
// copy, and returned through a pointer that comes before the parameters.
type frame struct {
	locals section // OpVariables
	block  *block
	slots  map[*ast.Var]place
	result place // has only a type, unless that is a record

	onBreak, onContinue *block
	labels              map[*ast.Stmt]*block
	old                 *place // what ast.Old reads
	prior               id     // what it read
}

type block struct {
	label       id
	code        section
	decorations section // which go with the block if it cannot be reached
	next        []*block
	pos         source.Pos // of its last OpLine
}

func (w *writer) newBlock() *block { return &block{label: w.newID(0)} }

// op adds an instruction that has a result.
func (w *writer) op(op spv.Op, typ id, args ...uint32) id {
	result := w.newID(typ)
	w.block.code.add(op, typ, result, args...)
	return result
}

// do adds an instruction that has none.
func (w *writer) do(op spv.Op, args ...uint32) { w.block.code.add(op, 0, 0, args...) }

// mark decorates a result of the current block.
func (w *writer) mark(result id, decoration ...uint32) {
	w.block.decorations.add(spv.OpDecorate, 0, 0, append([]uint32{result}, decoration...)...)
}

// end ends the block. What follows cannot be reached until another is entered.
func (w *writer) end(op spv.Op, args []uint32, next ...*block) {
	w.do(op, args...)
	w.block.next, w.block = next, w.newBlock()
}

func (w *writer) jump(to *block) { w.end(spv.OpBranch, []uint32{to.label}, to) }

func (w *writer) branch(c id, yes, no *block) {
	w.end(spv.OpBranchConditional, []uint32{c, yes.label, no.label}, yes, no)
}

func (w *writer) enter(b *block) {
	w.jump(b)
	w.block = b
}

// passed returns the type in which a value of type t is passed.
func (w *writer) passed(t *types.Type) id {
	if t.IsRecord() {
		return w.pointerType(t, lang.Private)
	}
	return w.typ(t)
}

func (w *writer) resultType(fn *ast.Func) id {
	if fn.Type.Elem.IsRecord() {
		return w.typ(types.Scalar(types.Void))
	}
	return w.typ(fn.Type.Elem)
}

// function writes fn. An entry point cannot be called, so a kernel that is gets
// written twice.
func (w *writer) function(fn *ast.Func, self id, entry bool) {
	first := w.newBlock()
	w.frame, w.pos = &frame{block: first, slots: map[*ast.Var]place{}, labels: map[*ast.Stmt]*block{}}, fn.Pos
	var params section
	signature := []id{w.resultType(fn)}
	param := func(t *types.Type) id {
		p := w.newID(w.passed(t))
		params.add(spv.OpFunctionParameter, w.passed(t), p)
		signature = append(signature, w.passed(t))
		return p
	}
	w.result.typ = fn.Type.Elem
	if w.result.typ.IsRecord() {
		w.result = objectAt(param(w.result.typ), w.result.typ, lang.Private)
	}
	for _, v := range fn.Params {
		w.parameter(v, param(v.Type), entry)
	}
	w.stmt(fn.Body)
	w.leave()

	// Only now are the variables known, which must open the first block.
	w.code.add(spv.OpFunction, signature[0], self, spv.FunctionControlNone, w.global(spv.OpTypeFunction, 0, signature...))
	w.code = append(w.code, params...)
	first.code = append(w.locals, first.code...)
	for _, b := range spv.OrderBlocks(first, func(b *block) []*block { return b.next }) {
		w.code.add(spv.OpLabel, 0, b.label)
		w.code, w.decorations = append(w.code, b.code...), append(w.decorations, b.decorations...)
	}
	w.code.add(spv.OpFunctionEnd, 0, 0)
}

func (w *writer) parameter(v *ast.Var, p id, entry bool) {
	t := v.Type
	attribute := func(a uint32) { w.decorate(p, spv.DecorationFuncParamAttr, a) }
	switch {
	case t.IsRecord():
		w.slots[v] = objectAt(p, t, lang.Private)
		if entry {
			attribute(spv.FunctionParameterAttributeByVal)
			w.decorate(p, spv.DecorationAlignment, uint32(t.Align()))
		}
	case v.Changes == 0 && !v.Addressed:
		w.slots[v] = place{typ: t, held: p}
	default:
		w.store(w.slot(v), p)
	}
	if entry {
		w.name(p, v.Name)
	}
	if entry && t.Kind == types.Pointer && t.Qual&types.Restrict != 0 {
		attribute(spv.FunctionParameterAttributeNoAlias)
	}
}

// leave returns without a value from the source.
func (w *writer) leave() {
	if result := w.result.typ; result.Kind == types.Void || result.IsRecord() {
		w.end(spv.OpReturn, nil)
	} else {
		w.end(spv.OpReturnValue, []id{w.null(result)})
	}
}

// call returns the result, and for a record its place.
func (w *writer) call(e *ast.Expr) (id, place) {
	if w.callees[e.Func] == 0 {
		w.callees[e.Func], w.pending = w.newID(0), append(w.pending, e.Func)
	}
	// A callee in another translation unit has its own types for records, and so for
	// pointers to them.
	args, callee := []id{w.callees[e.Func]}, e.Func.Type
	var result place
	if e.Type.IsRecord() {
		result = w.temporary(e.Type)
		args = append(args, w.bitcast(w.passed(callee.Elem), result.pointer))
	}
	for i, a := range e.Args {
		var x id
		if a.Type.IsRecord() {
			p := w.temporary(a.Type)
			w.assign(p, a)
			x = p.pointer
		} else {
			x = w.value(a)
		}
		if a.Type.IsRecord() || a.Type.Kind == types.Pointer {
			x = w.bitcast(w.passed(callee.Params[i]), x)
		}
		args = append(args, x)
	}
	x := w.op(spv.OpFunctionCall, w.resultType(e.Func), args...)
	if e.Type.Kind == types.Pointer {
		x = w.bitcast(w.typ(e.Type), x)
	}
	return x, result
}
