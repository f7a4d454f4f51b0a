package spirv

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
)

// choices are the instructions for one operation on each sort of number.
type choices struct{ signed, unsigned, float spv.Op }

func (c choices) on(k types.Kind) spv.Op {
	switch {
	case k.IsFloat():
		return c.float
	case k.IsSigned():
		return c.signed
	}
	return c.unsigned
}

func either(integer, float spv.Op) choices { return choices{integer, integer, float} }

var operators = [...]choices{
	ast.Neg: either(spv.OpSNegate, spv.OpFNegate), ast.Complement: either(spv.OpNot, 0),
	ast.Add: either(spv.OpIAdd, spv.OpFAdd), ast.Sub: either(spv.OpISub, spv.OpFSub), ast.Mul: either(spv.OpIMul, spv.OpFMul),
	ast.Div: {spv.OpSDiv, spv.OpUDiv, spv.OpFDiv}, ast.Rem: {spv.OpSRem, spv.OpUMod, 0},
	ast.Shl: either(spv.OpShiftLeftLogical, 0), ast.Shr: {spv.OpShiftRightArithmetic, spv.OpShiftRightLogical, 0},
	ast.And: either(spv.OpBitwiseAnd, 0), ast.Xor: either(spv.OpBitwiseXor, 0), ast.Or: either(spv.OpBitwiseOr, 0),
	ast.Less:      {spv.OpSLessThan, spv.OpULessThan, spv.OpFOrdLessThan},
	ast.Greater:   {spv.OpSGreaterThan, spv.OpUGreaterThan, spv.OpFOrdGreaterThan},
	ast.LessEq:    {spv.OpSLessThanEqual, spv.OpULessThanEqual, spv.OpFOrdLessThanEqual},
	ast.GreaterEq: {spv.OpSGreaterThanEqual, spv.OpUGreaterThanEqual, spv.OpFOrdGreaterThanEqual},
	ast.Eq:        either(spv.OpIEqual, spv.OpFOrdEqual), ast.NotEq: either(spv.OpINotEqual, spv.OpFUnordNotEqual),
	ast.AndAnd: either(spv.OpLogicalAnd, spv.OpLogicalAnd), ast.OrOr: either(spv.OpLogicalOr, spv.OpLogicalOr),
}

// operands evaluates both sides of an operator. As in clang, a compound
// assignment reads its target last.
func (w *writer) operands(e *ast.Expr) (x, y id) {
	if readsOld(e.X) {
		y = w.value(e.Y)
		return w.value(e.X), y
	}
	return w.value(e.X), w.value(e.Y)
}

func readsOld(e *ast.Expr) bool {
	for e.Op == ast.Convert {
		e = e.X
	}
	return e.Op == ast.Old
}

// product returns the multiplication that e is or negates, or nil.
func product(e *ast.Expr) *ast.Expr {
	if e.Op == ast.Neg {
		e = e.X
	}
	if e.Op != ast.Mul {
		return nil
	}
	return e
}

// fused writes a sum with a product in it as mad, as LLVM does.
func (w *writer) fused(e *ast.Expr) id {
	t, left := w.typ(e.Type), product(e.X) != nil
	term, addend := e.Y, e.X
	if left {
		term, addend = e.X, e.Y
	}
	var x, y, z id
	if left || readsOld(addend) {
		x, y = w.operands(product(term))
		z = w.value(addend)
	} else {
		z = w.value(addend)
		x, y = w.operands(product(term))
	}
	if (term.Op == ast.Neg) != (e.Op == ast.Sub && !left) {
		x = w.op(spv.OpFNegate, t, x)
	}
	if e.Op == ast.Sub && left {
		z = w.op(spv.OpFNegate, t, z)
	}
	mad, _ := spv.StdNumber("mad")
	return w.op(spv.OpExtInst, t, w.std, mad, x, y, z)
}

func (w *writer) binary(e *ast.Expr) id {
	t, k := e.Type, e.Type.Lane()
	if e.Flags&ast.Contract != 0 && k != types.Half && (product(e.X) != nil || product(e.Y) != nil) {
		return w.fused(e)
	}
	x, y := w.operands(e)
	if last := uint64(8*k.Size() - 1); (e.Op == ast.Shl || e.Op == ast.Shr) && (e.Y.Op != ast.Const || e.Y.Val > last) {
		y = w.op(spv.OpBitwiseAnd, w.typ(t), y, w.integer(t, last))
	}
	result := w.op(operators[e.Op].on(k), w.typ(t), x, y)
	switch isSum := e.Op == ast.Add || e.Op == ast.Sub; {
	case e.Flags&ast.NoWrap != 0 && (isSum || e.Op == ast.Mul):
		w.mark(result, spv.DecorationNoSignedWrap)
	case k.IsFloat() && w.fastMath:
		const fast = 0x10
		w.mark(result, spv.DecorationFPFastMathMode, fast)
	case k.IsFloat() && isSum && e.Flags&ast.Contract == 0:
		w.exact = true
	}
	return result
}

func (w *writer) pointerArithmetic(e *ast.Expr) id {
	x, y := w.operands(e)
	t, elem := w.typ(e.Type), e.X.Type.Elem
	switch {
	case e.Op == ast.PtrDiff:
		distance := w.op(spv.OpISub, t, w.op(spv.OpConvertPtrToU, t, x), w.op(spv.OpConvertPtrToU, t, y))
		return w.op(spv.OpSDiv, t, distance, w.integer(sizeType, e.Val))
	case int64(e.Val) == -elem.Size():
		y = w.op(spv.OpSNegate, w.typeOf[y], y)
	case int64(e.Val) != elem.Size():
		x, y = w.bitcast(w.pointerType(byteType, elem.Space), x), w.op(spv.OpIMul, w.typeOf[y], y, w.integer(sizeType, e.Val))
	}
	return w.bitcast(t, w.op(spv.OpInBoundsPtrAccessChain, w.typeOf[x], x, y))
}

// test returns a bool, or a vector of them, that says whether e is not zero.
func (w *writer) test(e *ast.Expr) id {
	for e.Op == ast.Convert && e.Type.Kind == types.Bool {
		e = e.X
	}
	t := e.Type
	switch {
	case e.Op.IsComparison():
		x, y := w.operands(e)
		return w.compare(e.Op, e.X.Type, x, y)
	case e.Op != ast.AndAnd && e.Op != ast.OrOr:
		return w.compare(ast.NotEq, t, w.value(e), w.null(t))
	case t.Kind == types.Vector:
		x, y := w.value(e.X), w.value(e.Y)
		t = e.X.Type
		return w.op(operators[e.Op].signed, w.boolType(t), w.compare(ast.NotEq, t, x, w.null(t)), w.compare(ast.NotEq, t, y, w.null(t)))
	}
	p := w.temporary(intType)
	w.ifElse(e, func() { w.store(p, w.word(1)) }, func() { w.store(p, w.word(0)) })
	return w.compare(ast.NotEq, intType, w.load(p), w.word(0))
}

func (w *writer) compare(op ast.Op, t *types.Type, x, y id) id {
	if t.Kind == types.Pointer {
		t = sizeType
		x, y = w.op(spv.OpConvertPtrToU, w.typ(t), x), w.op(spv.OpConvertPtrToU, w.typ(t), y)
	}
	return w.op(operators[op].on(t.Lane()), w.boolType(t), x, y)
}

// negative tests the top bit of each component of x, an integer of type t.
func (w *writer) negative(t *types.Type, x id) id {
	return w.op(spv.OpSLessThan, w.boolType(t), x, w.null(t))
}

// fromBool returns 0 or 1 as a t, or in a vector 0 or -1.
func (w *writer) fromBool(t *types.Type, c id) id {
	yes := uint64(1)
	if t.Kind == types.Vector {
		yes = ^uint64(0)
	}
	return w.op(spv.OpSelect, w.typ(t), c, w.integer(t, yes), w.integer(t, 0))
}
