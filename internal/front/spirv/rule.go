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
	case effects[op] != nil:
		return effects[op]
	case atomicNames[op] != "":
		return (*scope).atomic
	case collectives[op] != "":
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
	case expressions[op] != nil:
		return expressions[op]
	case formulas[op] != "":
		return (*scope).formula
	case conversions[op].valid:
		return (*scope).convert
	}
	return nil
}

var expressions = map[spv.Op]rule{
	spv.OpIAdd: (*scope).wrapping, spv.OpISub: (*scope).subtract, spv.OpIMul: (*scope).wrapping,
	spv.OpShiftLeftLogical: (*scope).shift, spv.OpShiftRightLogical: (*scope).shift, spv.OpShiftRightArithmetic: (*scope).shift,
	spv.OpFMul: (*scope).multiply, spv.OpVectorTimesScalar: (*scope).multiply, spv.OpFAdd: (*scope).sum, spv.OpFSub: (*scope).sum,
	spv.OpBitwiseAnd: (*scope).and, spv.OpSelect: (*scope).choose, spv.OpBitcast: (*scope).bitcast, spv.OpDot: (*scope).dot,
	spv.OpSDot: (*scope).integerDot, spv.OpUDot: (*scope).integerDot, spv.OpSUDot: (*scope).integerDot,
	spv.OpSDotAccSat: (*scope).integerDot, spv.OpUDotAccSat: (*scope).integerDot, spv.OpSUDotAccSat: (*scope).integerDot,
	spv.OpIAddCarry: (*scope).twoWords, spv.OpISubBorrow: (*scope).twoWords,
	spv.OpUMulExtended: (*scope).twoWords, spv.OpSMulExtended: (*scope).twoWords,

	spv.OpCompositeConstruct: (*scope).construct, spv.OpCompositeExtract: (*scope).extract, spv.OpCompositeInsert: (*scope).insert,
	spv.OpVectorShuffle: (*scope).shuffle, spv.OpVectorExtractDynamic: (*scope).extractLane, spv.OpVectorInsertDynamic: (*scope).insertLane,
	spv.OpCopyObject: (*scope).copyObject, spv.OpExpectKHR: (*scope).copyObject,
	spv.OpUndef: func(_ *scope, t *types.Type, _ *spv.Instruction) *value { return zero(t) },

	spv.OpAccessChain: (*scope).chain, spv.OpInBoundsAccessChain: (*scope).chain,
	spv.OpPtrAccessChain: (*scope).chain, spv.OpInBoundsPtrAccessChain: (*scope).chain,
	spv.OpConvertPtrToU: (*scope).bitcast, spv.OpConvertUToPtr: (*scope).bitcast, spv.OpPtrCastToGeneric: (*scope).bitcast,
	spv.OpGenericCastToPtr: (*scope).toSpecific, spv.OpGenericCastToPtrExplicit: (*scope).toSpecific,
	spv.OpGenericPtrMemSemantics: (*scope).pointerSemantics, spv.OpSizeOf: (*scope).sizeOf,
}

// effects has the rules for what cannot be part of a constant.
var effects = map[spv.Op]rule{
	spv.OpLoad: (*scope).load, spv.OpStore: (*scope).store,
	spv.OpCopyMemory: (*scope).copyMemory, spv.OpCopyMemorySized: (*scope).copyMemory,
	spv.OpExtInst: (*scope).extended, spv.OpPhi: (*scope).phi,

	spv.OpSampledImage: (*scope).sampledImage, spv.OpImage: (*scope).plainImage,
	spv.OpImageSampleExplicitLod: (*scope).readImage, spv.OpImageRead: (*scope).readImage, spv.OpImageWrite: (*scope).writeImage,
	spv.OpImageQuerySize: (*scope).imageSize, spv.OpImageQuerySizeLod: (*scope).imageSize,

	spv.OpControlBarrier: (*scope).barrier, spv.OpMemoryBarrier: (*scope).memoryBarrier, spv.OpGroupAsyncCopy: (*scope).groupCopy,
	spv.OpGroupBroadcast: (*scope).broadcast, spv.OpGroupAll: (*scope).vote, spv.OpGroupAny: (*scope).vote,
}

// hints are the instructions that change nothing.
var hints = []spv.Op{
	spv.OpNop, spv.OpLine, spv.OpNoLine, spv.OpLoopMerge, spv.OpSelectionMerge, spv.OpLifetimeStart, spv.OpLifetimeStop,
	spv.OpAssumeTrueKHR, spv.OpLoopControlINTEL,
	spv.OpGroupWaitEvents, // each copy is waited for at once
}
