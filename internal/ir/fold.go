package ir

import (
	"math"
	"math/bits"
)

// fold returns something simpler that equals the pure value v, or nil. It may
// reorder v's arguments.
//
// It also keeps forms canonical, so that later passes match one shape: a
// constant is the second argument, a product by a power of two is a shift, and
// a sum of I64s has its constant outermost.
func (b *Builder) fold(v *Value) *Value {
	if len(v.Args) == 0 {
		return nil
	}
	if w := b.evaluate(v); w != nil {
		return w
	}
	if v.Op.Commutes() && v.Args[0].IsConst() && !v.Args[1].IsConst() {
		v.Args[0], v.Args[1] = v.Args[1], v.Args[0]
	}
	if w := b.foldChoice(v); w != nil {
		return w
	}
	switch op, x := v.Op, v.Args[0]; {
	case op == OpExtract && x.Op == OpInvalid: // see Func.Tuple
		return x.Args[v.Aux]
	case op == OpSelect:
		return b.foldSelect(x, v.Args[1], v.Args[2])
	case op.Is(Wrapping | HighProduct | Division):
		return b.foldArithmetic(v, x, v.Args[1])
	case op.Is(Logic):
		return b.foldLogic(op, x, v.Args[1])
	case op.Is(Shift):
		return b.foldShift(v, x, v.Args[1])
	case op.Is(Floating):
		return b.foldFloat(v, x)
	case op.Is(IntTest):
		return b.foldCompare(op, x, v.Args[1])
	}
	return b.foldConversion(v, v.Args[0])
}

// evaluate returns the constant that v is, if its arguments are constants.
func (b *Builder) evaluate(v *Value) *Value {
	var in [3]uint64
	for i, a := range v.Args {
		if !a.IsConst() {
			return nil
		}
		in[i] = a.Aux
	}
	return b.result(v, in[0], in[1], in[2])
}

// result returns the constant that v gives for these arguments, or nil. What is
// left to the machine is not folded: an argument that is a constant in only some
// launches would change it.
func (b *Builder) result(v *Value, x, y, z uint64) *Value {
	eval := v.Eval()
	if eval == nil || v.Op == OpRSqrt || v.Op == OpRSqrtGuess {
		return nil
	}
	bits := eval(x, y, z)
	tooLarge := (v.Op == OpFToS || v.Op == OpFToU) && bits == v.Type.SignBit()
	negative := v.Op == OpFToU && bits != 0 && x&v.Args[0].Type.SignBit() != 0
	if tooLarge || negative {
		return nil
	}
	return b.Func.Const(v.Type, bits)
}

// isChoice reports whether v selects between two constants.
func isChoice(v *Value) bool { return v.Op == OpSelect && v.Args[1].IsConst() && v.Args[2].IsConst() }

// foldChoice moves an operation into the arms of a choice of constants. That
// turns C's integer truth values back into Bools.
func (b *Builder) foldChoice(v *Value) *Value {
	x, y := v.Args[0], v.Last()
	if len(v.Args) > 2 || ops[v.Op].eval == nil || !isChoice(x) {
		return nil
	}
	if len(v.Args) == 1 || y.IsConst() {
		yes, no := b.result(v, x.Args[1].Aux, y.Aux, 0), b.result(v, x.Args[2].Aux, y.Aux, 0)
		if yes == nil || no == nil {
			return nil
		}
		return b.Select(x.Args[0], yes, no)
	}
	isTruth := func(z *Value) bool { return isChoice(z) && z.Args[1] == x.Args[1] && z.Args[2].Is(0) }
	switch c := x.Args[0]; {
	case !isTruth(x) || !isTruth(y):
	case v.Op.Is(Logic):
		return b.Select(b.Op(v.Op, c, y.Args[0]), x.Args[1], x.Args[2])
	case v.Op == OpNe:
		return b.Op(OpXor, c, y.Args[0])
	case v.Op == OpEq:
		return b.Not(b.Op(OpXor, c, y.Args[0]))
	}
	return nil
}

// IsNot reports whether v inverts its first argument.
//
//go:noinline
func (v *Value) IsNot() bool { return v.Op == OpXor && v.Args[1].Is(-1) }

// HasImm reports whether v is op with a constant second argument.
//
//go:noinline
func (v *Value) HasImm(op Op) bool { return v.Op == op && v.Args[1].IsConst() }

// Factor reports whether v is a constant times its first argument, and the constant.
func (v *Value) Factor() (int64, bool) {
	switch {
	case v.HasImm(OpMul):
		return v.Args[1].Int(), true
	case v.HasImm(OpShl):
		return v.Type.Signed(1 << (v.Args[1].Aux & uint64(v.Type.Bits()-1))), true
	}
	return 0, false
}

var extremes = [NumOps][2]Op{
	OpLtS: {OpMinS, OpMaxS}, OpLeS: {OpMinS, OpMaxS}, OpLtU: {OpMinU, OpMaxU}, OpLeU: {OpMinU, OpMaxU}, OpFLt: {OpFMin, OpFMax},
}

func (b *Builder) foldSelect(c, x, y *Value) *Value {
	isBool := x.Type.Elem() == Bool
	switch {
	case c.Is(1) || x == y || y.Op == OpUndef:
		return x
	case c.Is(0) || x.Op == OpUndef:
		return y
	case c.IsNot():
		return b.Select(c.Args[0], y, x)
	case isBool && y.Is(0):
		return b.Op(OpAnd, c, x)
	case isBool && x.Is(1):
		return b.Op(OpOr, c, y)
	case isBool && x.Is(0):
		return b.Op(OpAnd, b.Not(c), y)
	case isBool && y.Is(1):
		return b.Op(OpOr, b.Not(c), x)
	case c.Op.IsCompare():
		pick := extremes[c.Op]
		ok := pick[0] != OpInvalid
		if ok && c.Args[0] == x && c.Args[1] == y {
			return b.Op(pick[0], x, y)
		}
		if ok && c.Args[0] == y && c.Args[1] == x {
			return b.Op(pick[1], x, y)
		}
	}
	return nil
}

func (b *Builder) foldArithmetic(v, x, y *Value) *Value {
	t := v.Type
	if !y.IsConst() {
		return b.foldSum(v, x, y)
	}
	n, log := y.Int(), int64(bits.TrailingZeros64(y.Aux))
	power := bits.OnesCount64(y.Aux) == 1
	op := v.Op
	keepsForZero := op == OpAdd || op == OpSub || op == OpRemS || op == OpRemU
	keepsForOne := op == OpMul || op == OpDivS || op == OpDivU
	switch {
	case n == 0 && keepsForZero, n == 1 && keepsForOne:
		return x
	case n == 0, n == 1 && op == OpRemS:
		return b.Int(t, 0)
	case op == OpSub && y.Aux != t.SignBit(): // whose negative would overflow
		return b.EmitFlags(OpAdd, t, 0, v.Flags, x, b.Int(t, -n))
	case op == OpAdd && x.HasImm(OpAdd):
		return b.EmitFlags(OpAdd, t, 0, sameSign(n, x.Args[1].Int(), v.Flags&x.Flags, t), x.Args[0], b.Int(t, n+x.Args[1].Int()))
	case op == OpMul && power && n > 0:
		return b.EmitFlags(OpShl, t, 0, v.Flags, x, b.Int(t, log))
	case op == OpMul:
		return b.foldProduct(x, n)
	case op == OpDivU && power:
		return b.Imm(OpShrU, x, log)
	case op == OpRemU && power:
		return b.Imm(OpAnd, x, n-1)
	}
	return nil
}

// sameSign keeps flags if adding m and n in t cannot overflow.
func sameSign(m, n int64, flags Flags, t Type) Flags {
	if sum := t.Signed(uint64(m + n)); (m < 0) == (n < 0) && (sum < 0) != (m < 0) {
		return 0
	}
	return flags
}

// foldProduct simplifies x times n.
func (b *Builder) foldProduct(x *Value, n int64) *Value {
	if !x.Type.Wide() {
		return nil
	}
	if m, ok := x.Factor(); ok {
		return b.Imm(OpMul, x.Args[0], m*n)
	}
	if x.HasImm(OpAdd) {
		return b.Imm(OpAdd, b.Imm(OpMul, x.Args[0], n), x.Args[1].Int()*n)
	}
	return nil
}

func (b *Builder) foldSum(v, x, y *Value) *Value {
	switch op := v.Op; {
	case op != OpAdd && op != OpSub:
	case op == OpSub && x == y:
		return b.Int(v.Type, 0)
	case op == OpAdd && (rejoins(x, y) || rejoins(y, x)):
		whole := unextended(y)
		if _, scaled := y.Factor(); scaled {
			whole = unextended(x)
		}
		if v.Type != whole.Type {
			return b.Convert(OpZExt, v.Type, whole.Args[0])
		}
		return whole.Args[0]
	case op == OpSub && x.Op == OpAdd && x.Args[0] == y:
		return x.Args[1]
	case op == OpSub && x.Op == OpAdd && x.Args[1] == y:
		return x.Args[0]
	case op == OpSub && x.Op == OpMul && y.Op == OpMul && x.Args[1] == y.Args[1] && x.Args[0].HasImm(OpAdd) && x.Args[0].Args[0] == y.Args[0]:
		return b.Op(OpMul, x.Args[1], x.Args[0].Args[1]) // the length of a row, from r*n to (r+1)*n
	case op == OpSub && sameRegion(x, y):
		return b.Op(OpSub, x.Args[1], y.Args[1])
	case v.Type == I64 && x.HasImm(OpAdd):
		return b.Op(OpAdd, b.Op(op, x.Args[0], y), x.Args[1])
	case v.Type == I64 && y.HasImm(OpAdd):
		return b.Op(op, b.Op(op, x, y.Args[0]), y.Args[1])
	}
	return nil
}

// sameRegion reports whether x and y are addresses in one region.
func sameRegion(x, y *Value) bool {
	return x.Op == OpAddress && y.Op == OpAddress && x.Args[0] == y.Args[0]
}

func unextended(v *Value) *Value {
	if v.Op == OpZExt {
		return v.Args[0]
	}
	return v
}

// rejoins reports whether x is a quotient times its divisor and y the
// remainder, as when a global id is made from a group's and a local one.
func rejoins(x, y *Value) bool {
	n, scaled := x.Factor()
	if !scaled || n <= 0 {
		return false
	}
	q, r := unextended(x.Args[0]), unextended(y)
	divided := q.HasImm(OpDivU) && r.HasImm(OpRemU) && q.Args[1].Int() == n && r.Args[1].Int() == n
	shifted := q.HasImm(OpShrU) && r.HasImm(OpAnd) && 1<<q.Args[1].Aux == n && r.Args[1].Int() == n-1
	return (divided || shifted) && q.Args[0] == r.Args[0]
}

var opposites = [NumOps]Op{OpEq: OpNe, OpNe: OpEq, OpLtS: OpLeS, OpLeS: OpLtS, OpLtU: OpLeU, OpLeU: OpLtU, OpFEq: OpFNe, OpFNe: OpFEq}

func (b *Builder) foldLogic(op Op, x, y *Value) *Value {
	switch {
	case x == y && op == OpXor:
		return b.Int(x.Type, 0)
	case x == y, y.Is(0) && op != OpAnd, y.Is(-1) && op == OpAnd:
		return x
	case y.Is(0), y.Is(-1) && op == OpOr:
		return y
	case y.IsConst() && x.HasImm(op):
		return b.Op(op, x.Args[0], b.Op(op, x.Args[1], y))
	case y.IsConst() && op == OpXor && opposites[x.Op] != 0:
		return b.Op(opposites[x.Op], x.Args[1], x.Args[0])
	case op != OpAnd && x.HasImm(OpShrU) && y.HasImm(OpShl):
		return b.foldRotation(y, x)
	case op != OpAnd && x.HasImm(OpShl) && y.HasImm(OpShrU):
		return b.foldRotation(x, y)
	}
	return nil
}

func (b *Builder) foldRotation(left, right *Value) *Value {
	if left.Args[0] == right.Args[0] && left.Args[1].Int()+right.Args[1].Int() == int64(left.Type.Bits()) {
		return b.Op(OpRotl, left.Args[0], left.Args[1])
	}
	return nil
}

func (b *Builder) foldShift(v, x, y *Value) *Value {
	last := int64(v.Type.Bits() - 1)
	n := y.Int()
	switch {
	case x.Is(0), y.Is(0):
		return x
	case !y.IsConst():
	case n != n&last:
		return b.Imm(v.Op, x, n&last)
	case v.Op != OpShl && x.HasImm(v.Op) && n+x.Args[1].Int() <= last:
		return b.Imm(v.Op, x.Args[0], n+x.Args[1].Int())
	case v.Op == OpShl:
		return b.foldProduct(x, 1<<n)
	}
	return nil
}

func (b *Builder) foldFloat(v, x *Value) *Value {
	y := v.Args[min(1, len(v.Args)-1)]
	is := func(c float64) bool { return y == b.Float(v.Type, c) }
	switch op := v.Op; {
	case op == OpFNeg && x.Op == OpFNeg:
		return x.Args[0]
	case op == OpFAbs && (x.Op == OpFNeg || x.Op == OpFAbs):
		return b.Unary(OpFAbs, x.Args[0])
	case op == OpFAdd && y.Op == OpFNeg:
		return b.Op(OpFSub, x, y.Args[0])
	case op == OpFSub && y.Op == OpFNeg:
		return b.Op(OpFAdd, x, y.Args[0])
	case !y.IsConst():
	case op == OpFMul && is(1), op == OpFSub && is(0):
		return x
	case op == OpFMA && is(1):
		return b.Op(OpFAdd, x, v.Args[2])
	case op == OpFDiv:
		if frac, exp := math.Frexp(y.Float()); math.Abs(frac) == 0.5 && exp > -120 && exp < 120 {
			return b.Op(OpFMul, x, b.Float(v.Type, 1/y.Float()))
		}
	}
	return nil
}

func (b *Builder) foldCompare(op Op, x, y *Value) *Value {
	result := Bool.Like(x.Type)
	keepsOrder := x.Op == OpSExt || x.Op == OpZExt && op.Is(Equality|Natural)
	switch {
	case x == y:
		return b.Func.Const(result, op.Eval(I32)(0, 0, 0))
	case op == OpLtU && y.Is(0), op == OpLeU && x.Is(0):
		return b.Func.Const(result, bit(op == OpLeU))
	case op.Is(Equality) && sameRegion(x, y):
		return b.Op(op, x.Args[1], y.Args[1])
	case op.Is(Equality) && y.Is(0) && x.HasImm(OpRemS) && bits.OnesCount64(x.Args[1].Aux) == 1:
		return b.Op(op, b.Imm(OpAnd, x.Args[0], x.Args[1].Int()-1), y)
	case x.Op == y.Op && keepsOrder:
		return b.Op(op, x.Args[0], y.Args[0])
	}
	return nil
}

// Unfolded is the Aux of an OpTrunc that is not to become arithmetic on ints, since the long is needed anyway.
const Unfolded = 1

// Narrows reports whether the low half of the I64 v costs less than v does.
func (v *Value) Narrows() bool { return narrows(v, 4) }

func narrows(v *Value, depth int) bool {
	switch {
	case v.IsConst() || v.Op.Is(Extension) || isChoice(v):
		return true
	case depth == 0:
		return false
	case v.HasImm(OpShl) && v.Args[1].Aux < 32, v.HasImm(OpAnd), v.HasImm(OpMul), v.HasImm(OpAdd):
		return narrows(v.Args[0], depth-1)
	case v.Op.Is(Wrapping):
		return narrows(v.Args[0], depth-1) || narrows(v.Args[1], depth-1)
	}
	return false
}

func (b *Builder) foldConversion(v, x *Value) *Value {
	switch op := v.Op; {
	case op == OpTrunc && x.Op.Is(Extension), op == OpFNarrow && x.Op == OpFExt,
		op == OpBitcast && x.Op == OpBitcast && x.Args[0].Type == v.Type:
		return x.Args[0]
	case op == OpTrunc && v.Aux != Unfolded && x.Narrows() && b.truncating < 8: // a value with two uses is met twice at each level
		b.truncating++
		defer func() { b.truncating-- }()
		return b.Op(x.Op, b.Convert(OpTrunc, I32, x.Args[0]), b.Convert(OpTrunc, I32, x.Args[1]))
	case op == OpSToF && x.Op == OpSExt, op == OpUToF && x.Op == OpZExt:
		return b.Convert(op, v.Type, x.Args[0])
	case op == OpRegionOf && x.Op == OpAddress:
		return x.Args[0]
	case op == OpOffsetOf && x.Op == OpAddress:
		return x.Args[1]
	case op == OpRegionOf && x.Is(0):
		return b.Int(Reg, 0)
	case op == OpAddress && x.Is(0):
		return v.Args[1]
	case op == OpRegionSpace && x.IsConst():
		return b.Int(I32, int64(b.Func.Regions[x.Aux].Space))
	case (op == OpSplat || op.Is(LaneTest)) && x.IsConst():
		return b.Func.Const(v.Type, x.Aux)
	case op.Is(LaneTest) && x.Op == OpSplat:
		return x.Args[0]
	case op == OpMaskBits && x.IsConst():
		return b.Func.Const(I64, -(x.Aux&1)>>(64-b.Func.Lanes))
	}
	return nil
}
