package spirv

import (
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
)

// A rule translates an instruction whose result has the type t. It returns nil
// if there is nothing left to write.
type rule func(s *scope, t *types.Type, in *spv.Instruction) *value

// ruleFor returns the rule for an instruction within a block, or nil. Calls,
// variables and branches have none.
func ruleFor(op spv.Op) rule {
	switch {
	case effectRule(op) != nil:
		return effectRule(op)
	case atomicName(op) != "":
		return (*scope).atomic
	case collectiveCall(op) != "":
		return (*scope).collective
	case slices.Contains(hints, op):
		return func(*scope, *types.Type, *spv.Instruction) *value { return nil }
	case expressionRule(op) == nil && extendsSubGroups(op):
		return (*scope).subGroup
	}
	return expressionRule(op)
}

// expressionRule returns the rule for an instruction that only computes, or nil.
func expressionRule(op spv.Op) rule {
	switch {
	case ownRule(op) != nil:
		return ownRule(op)
	case formulas[op] != "":
		return (*scope).formula
	case conversionOf(op).valid:
		return (*scope).convert
	}
	return nil
}

// ownRule returns the rule for an instruction that only computes and needs more than a formula, or nil.
func ownRule(op spv.Op) rule {
	switch op {
	case spv.OpIAdd, spv.OpIMul:
		return (*scope).wrapping
	case spv.OpISub:
		return (*scope).subtract
	case spv.OpShiftLeftLogical, spv.OpShiftRightLogical, spv.OpShiftRightArithmetic:
		return (*scope).shift
	case spv.OpFMul, spv.OpVectorTimesScalar:
		return (*scope).multiply
	case spv.OpFAdd, spv.OpFSub:
		return (*scope).sum
	case spv.OpBitwiseAnd:
		return (*scope).and
	case spv.OpSelect:
		return (*scope).choose
	case spv.OpBitcast, spv.OpConvertPtrToU, spv.OpConvertUToPtr, spv.OpPtrCastToGeneric:
		return (*scope).bitcast
	case spv.OpDot:
		return (*scope).dot
	case spv.OpSDot, spv.OpUDot, spv.OpSUDot, spv.OpSDotAccSat, spv.OpUDotAccSat, spv.OpSUDotAccSat:
		return (*scope).integerDot
	case spv.OpIAddCarry, spv.OpISubBorrow, spv.OpUMulExtended, spv.OpSMulExtended:
		return (*scope).twoWords
	case spv.OpCompositeConstruct:
		return (*scope).construct
	case spv.OpCompositeExtract:
		return (*scope).extract
	case spv.OpCompositeInsert:
		return (*scope).insert
	case spv.OpVectorShuffle:
		return (*scope).shuffle
	case spv.OpVectorExtractDynamic:
		return (*scope).extractLane
	case spv.OpVectorInsertDynamic:
		return (*scope).insertLane
	case spv.OpCopyObject, spv.OpExpectKHR:
		return (*scope).copyObject
	case spv.OpUndef:
		return func(_ *scope, t *types.Type, _ *spv.Instruction) *value { return zero(t) }
	case spv.OpAccessChain, spv.OpInBoundsAccessChain, spv.OpPtrAccessChain, spv.OpInBoundsPtrAccessChain:
		return (*scope).chain
	case spv.OpGenericCastToPtr, spv.OpGenericCastToPtrExplicit:
		return (*scope).toSpecific
	case spv.OpGenericPtrMemSemantics:
		return (*scope).pointerSemantics
	case spv.OpSizeOf:
		return (*scope).sizeOf
	}
	return nil
}

// effectRule returns the rule for what cannot be part of a constant, or nil.
func effectRule(op spv.Op) rule {
	switch op {
	case spv.OpLoad:
		return (*scope).load
	case spv.OpStore:
		return (*scope).store
	case spv.OpCopyMemory, spv.OpCopyMemorySized:
		return (*scope).copyMemory
	case spv.OpExtInst:
		return (*scope).extended
	case spv.OpPhi:
		return (*scope).phi
	case spv.OpSampledImage:
		return (*scope).sampledImage
	case spv.OpImage:
		return (*scope).plainImage
	case spv.OpImageSampleExplicitLod, spv.OpImageRead:
		return (*scope).readImage
	case spv.OpImageWrite:
		return (*scope).writeImage
	case spv.OpImageQuerySize, spv.OpImageQuerySizeLod:
		return (*scope).imageSize
	case spv.OpControlBarrier:
		return (*scope).barrier
	case spv.OpMemoryBarrier:
		return (*scope).memoryBarrier
	case spv.OpGroupAsyncCopy:
		return (*scope).groupCopy
	case spv.OpGroupBroadcast:
		return (*scope).broadcast
	case spv.OpGroupAll, spv.OpGroupAny:
		return (*scope).vote
	}
	return nil
}

// hints are the instructions that change nothing.
var hints = []spv.Op{
	spv.OpNop, spv.OpLine, spv.OpNoLine, spv.OpLoopMerge, spv.OpSelectionMerge, spv.OpLifetimeStart, spv.OpLifetimeStop,
	spv.OpAssumeTrueKHR, spv.OpLoopControlINTEL,
	spv.OpGroupWaitEvents, // each copy is waited for at once
}
