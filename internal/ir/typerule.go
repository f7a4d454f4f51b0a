package ir

import "slices"

// typeRule returns the test of the types of an op's arguments and result. It is no
// column of the table of ops, so that a program that verifies nothing links none of it.
func typeRule(op Op) func(*Value) bool {
	switch op {
	case OpInvalid:
		return func(*Value) bool { return false }
	case OpConst, OpGet, OpSet, OpArg, OpCall, OpResult, OpParam, OpReturn, OpImageRead, OpImageWrite,
		OpUndef, OpRestore, OpKeep, OpField, OpSwizzle:
		return anyTypes
	case OpPhi, OpCombine, OpAcross, OpLeave:
		return sameTypes
	case OpExtract:
		return func(v *Value) bool { return v.Args[0].Type == Tuple }
	case OpSelect:
		return selectTypes
	case OpAdd, OpSub, OpMul, OpMulHiS, OpMulHiU, OpDivS, OpDivU, OpRemS, OpRemU, OpShl,
		OpShrS, OpShrU, OpRotl, OpMinS, OpMinU, OpMaxS, OpMaxU, OpAbs, OpClz, OpCtz,
		OpPopcount, OpItem, OpRamp:
		return sameInts
	case OpPacked:
		return packedTypes
	case OpAnd, OpOr, OpXor:
		return sameBits
	case OpFAdd, OpFSub, OpFMul, OpFDiv, OpFMA, OpFMin, OpFMax, OpFNeg, OpFAbs, OpSqrt,
		OpRSqrt, OpFloor, OpCeil, OpFTrunc, OpRint:
		return sameFloats
	case OpMath:
		return mathTypes
	case OpEq, OpNe, OpLtS, OpLeS, OpLtU, OpLeU:
		return compareInts
	case OpFEq, OpFNe, OpFLt, OpFLe:
		return compareFloats
	case OpSExt, OpZExt:
		return typed(I64, I32)
	case OpTrunc:
		return typed(I32, I64)
	case OpFToS, OpFToU:
		return floatToInt
	case OpSToF, OpUToF:
		return intToFloat
	case OpFExt:
		return typed(F64, F32)
	case OpFNarrow:
		return typed(F32, F64)
	case OpBitcast:
		return sameWidth
	case OpFromHalf:
		return typed(F32, I32)
	case OpToHalf:
		return typed(I32, F32)
	case OpWorkDim:
		return typed(I32)
	case OpGlobalID, OpLocalID, OpGroupID, OpGlobalSize, OpLocalSize, OpEnqueuedSize, OpNumGroups, OpGlobalOffset, OpLocalIndex:
		return dimension
	case OpAddress:
		return typed(I64, Reg, I64)
	case OpRegionOf:
		return typed(Reg, I64)
	case OpOffsetOf:
		return typed(I64, I64)
	case OpRegionLen, OpImageInfo:
		return typed(I64, Reg)
	case OpRegionSpace:
		return typed(I32, Reg)
	case OpLoad, OpStore, OpAtomic:
		return accessTypes
	case OpFence, OpBarrier, OpMeet:
		return typed(Void)
	case OpCheck:
		return checkTypes
	case OpBallot:
		return typed(I64, Bool)
	case OpShuffle:
		return shuffleTypes
	case OpSplat:
		return func(v *Value) bool { return v.Type.IsVector() && v.Type.Elem() == v.Args[0].Type }
	case OpAny, OpAll:
		return reduces(Bool)
	case OpMaskBits:
		return reduces(I64)
	case OpWiden:
		return func(v *Value) bool { return v.Type.Shortened(1) == v.Args[0].Type }
	case OpShorten:
		return func(v *Value) bool { return v.Type == v.Args[0].Type.Shortened(1) }
	case OpFrame:
		return typed(I64)
	case OpRead, OpWrite, OpUpdate, OpGather, OpPermute, OpReadRows, OpWriteRows, OpReadRuns, OpWriteRuns:
		return addressed
	case OpRSqrtGuess:
		return typed(F32, F32)
	}
	return nil
}

func anyTypes(*Value) bool { return true }

func allOfType(args []*Value, t Type) bool {
	return !slices.ContainsFunc(args, func(a *Value) bool { return a.Type != t })
}

func sameTypes(v *Value) bool  { return allOfType(v.Args, v.Type) }
func sameInts(v *Value) bool   { return v.Type.IsInt() && sameTypes(v) }
func sameFloats(v *Value) bool { return v.Type.IsFloat() && sameTypes(v) }
func sameBits(v *Value) bool   { return (v.Type.IsInt() || v.Type.Elem() == Bool) && sameTypes(v) }
func dimension(v *Value) bool  { return v.Type == I64 && v.Aux < 3 }
func addressed(v *Value) bool  { return len(v.Args) > 0 && v.Args[0].Type == I64 }
func floatToInt(v *Value) bool { return v.Type.IsInt() && v.Args[0].Type.IsFloat() }
func intToFloat(v *Value) bool { return v.Type.IsFloat() && v.Args[0].Type.IsInt() }

func packedTypes(v *Value) bool {
	return sameInts(v) && v.Packing().Takes(v.Cell()) && (!v.Type.Wide() || v.Packing() == PackedDistance || v.Packing() == PackedPick)
}

func sameWidth(v *Value) bool {
	from := v.Args[0].Type
	return v.Type.Int() == from.Int() && v.Type.Bits() == from.Bits() && v.Type != from
}

func selectTypes(v *Value) bool {
	return v.Args[0].Type == Bool.Like(v.Type) && allOfType(v.Args[1:], v.Type)
}

func compares(v *Value) bool {
	t := v.Args[0].Type
	return v.Type == Bool.Like(t) && v.Args[1].Type == t
}

func compareFloats(v *Value) bool { return compares(v) && v.Args[0].Type.IsFloat() }

func compareInts(v *Value) bool {
	t := v.Args[0].Type
	return compares(v) && (t.IsInt() || t == Reg && (v.Op == OpEq || v.Op == OpNe))
}

func typed(result Type, args ...Type) func(*Value) bool {
	return func(v *Value) bool {
		return v.Type.Elem() == result &&
			slices.EqualFunc(v.Args, args, func(a *Value, t Type) bool { return a.Type == t.Like(v.Type) })
	}
}

func reduces(result Type) func(*Value) bool {
	return func(v *Value) bool {
		return v.Type == result && v.Args[0].Type == Bool.Like(v.Args[0].Type).Vector() || v.Type == I64 && v.Args[0].Type == I32.Vector().Shortened(2)
	}
}

func checkTypes(v *Value) bool {
	return typed(Void, I64, I64, Bool)(v) || v.Pair != 0 && typed(Void, I64, I64)(v)
}

func accessTypes(v *Value) bool {
	if len(v.Args) < 2 || v.Args[0].Type != Reg || v.Args[1].Type != I64 {
		return false
	}
	t := v.Moved()
	if v.Op == OpAtomic {
		operands := 1 + int(bit(v.AtomicOp() == AtomicCmpXchg))
		return t.IsInt() && v.Cell() == CellOf(t) && len(v.Args) == 2+operands && allOfType(v.Args[2:], t)
	}
	return t == I32 && v.Cell() < B32 || (t.IsInt() || t.IsFloat()) && v.Cell() == CellOf(t)
}
