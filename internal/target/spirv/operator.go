package spirv

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/spv/clenv"
)

var operators = [...]clenv.Choice{
	ast.Neg: {spv.OpSNegate, spv.OpSNegate, spv.OpFNegate}, ast.Complement: {spv.OpNot},
	ast.Add: {spv.OpIAdd, spv.OpIAdd, spv.OpFAdd}, ast.Sub: {spv.OpISub, spv.OpISub, spv.OpFSub}, ast.Mul: {spv.OpIMul, spv.OpIMul, spv.OpFMul},
	ast.Div: {spv.OpSDiv, spv.OpUDiv, spv.OpFDiv}, ast.Rem: {spv.OpSRem, spv.OpUMod},
	ast.Shl: {spv.OpShiftLeftLogical}, ast.Shr: {spv.OpShiftRightArithmetic, spv.OpShiftRightLogical},
	ast.And: {spv.OpBitwiseAnd}, ast.Xor: {spv.OpBitwiseXor}, ast.Or: {spv.OpBitwiseOr},
	ast.Less:      {spv.OpSLessThan, spv.OpULessThan, spv.OpFOrdLessThan},
	ast.Greater:   {spv.OpSGreaterThan, spv.OpUGreaterThan, spv.OpFOrdGreaterThan},
	ast.LessEq:    {spv.OpSLessThanEqual, spv.OpULessThanEqual, spv.OpFOrdLessThanEqual},
	ast.GreaterEq: {spv.OpSGreaterThanEqual, spv.OpUGreaterThanEqual, spv.OpFOrdGreaterThanEqual},
	ast.Eq:        {spv.OpIEqual, spv.OpIEqual, spv.OpFOrdEqual},
	ast.NotEq:     {spv.OpINotEqual, spv.OpINotEqual, spv.OpFUnordNotEqual},
	ast.AndAnd:    {spv.OpLogicalAnd}, ast.OrOr: {spv.OpLogicalOr},
}

func (w *writer) operands(e *ast.Expr) (x, y id) { return ast.Operands(e, w.value) }

// fused writes a sum with a product in it as mad, as LLVM does.
func (w *writer) fused(t id, f ast.Fusion) id {
	x, y, z := ast.FusedOperands(f, w.value, w.operands)
	if f.NegateProduct {
		x = w.op(spv.OpFNegate, t, x)
	}
	if f.NegateAddend {
		z = w.op(spv.OpFNegate, t, z)
	}
	mad, _ := spv.StdNumber("mad")
	return w.op(spv.OpExtInst, t, w.std, mad, x, y, z)
}

func (w *writer) binary(e *ast.Expr) id {
	t, k := e.Type, e.Type.Lane()
	if f, ok := e.Fusion(); ok {
		return w.fused(w.typ(t), f)
	}
	x, y := w.operands(e)
	// OpenCL C takes a shift's count modulo the width, and SPIR-V does not.
	isShift, last := e.Op == ast.Shl || e.Op == ast.Shr, uint64(8*k.Size()-1)
	if isShift && (e.Y.Op != ast.Const || e.Y.Val > last) {
		y = w.op(spv.OpBitwiseAnd, w.typ(t), y, w.integer(t, last))
	}
	result := w.op(operators[e.Op].On(k), w.typ(t), x, y)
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
		return w.op(operators[e.Op].On(t.Lane()), w.boolType(t), w.compare(ast.NotEq, t, x, w.null(t)), w.compare(ast.NotEq, t, y, w.null(t)))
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
	return w.op(operators[op].On(t.Lane()), w.boolType(t), x, y)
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
