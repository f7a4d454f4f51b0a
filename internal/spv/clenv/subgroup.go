package clenv

import (
	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/spv"
)

// A SubGroupForm is the form of a function that an extension adds to sub-groups. The
// operands are a scope, unless it is Intel's, and then the function's arguments.
type SubGroupForm struct {
	Choice
	Capability uint32
	Scans      bool // a group operation follows the scope
	Takes      bool // the first argument is a truth value
	Gives      bool // the result is
}

const (
	votes      = spv.CapabilityGroupNonUniformVote
	ballots    = spv.CapabilityGroupNonUniformBallot
	arithmetic = spv.CapabilityGroupNonUniformArithmetic
	shuffles   = spv.CapabilityGroupNonUniformShuffle
	shifts     = spv.CapabilityGroupNonUniformShuffleRelative
	windows    = spv.CapabilitySubgroupShuffleINTEL
	blocks     = spv.CapabilitySubgroupBufferBlockIOINTEL
)

// SubGroupForms is zero for the other functions. Where an operation also has a name that
// all of a group must call, the row is for its non-uniform names.
var SubGroupForms = [lib.NumOps]SubGroupForm{
	lib.GroupAdd:     {Choice{spv.OpGroupNonUniformIAdd, 0, spv.OpGroupNonUniformFAdd}, arithmetic, true, false, false},
	lib.GroupMul:     {Choice{spv.OpGroupNonUniformIMul, 0, spv.OpGroupNonUniformFMul}, arithmetic, true, false, false},
	lib.GroupMin:     {Choice{spv.OpGroupNonUniformSMin, spv.OpGroupNonUniformUMin, spv.OpGroupNonUniformFMin}, arithmetic, true, false, false},
	lib.GroupMax:     {Choice{spv.OpGroupNonUniformSMax, spv.OpGroupNonUniformUMax, spv.OpGroupNonUniformFMax}, arithmetic, true, false, false},
	lib.GroupAnd:     {Choice{spv.OpGroupNonUniformBitwiseAnd}, arithmetic, true, false, false},
	lib.GroupOr:      {Choice{spv.OpGroupNonUniformBitwiseOr}, arithmetic, true, false, false},
	lib.GroupXor:     {Choice{spv.OpGroupNonUniformBitwiseXor}, arithmetic, true, false, false},
	lib.GroupBoth:    {Choice{spv.OpGroupNonUniformLogicalAnd}, arithmetic, true, true, true},
	lib.GroupEither:  {Choice{spv.OpGroupNonUniformLogicalOr}, arithmetic, true, true, true},
	lib.GroupParity:  {Choice{spv.OpGroupNonUniformLogicalXor}, arithmetic, true, true, true},
	lib.GroupAll:     {Choice{spv.OpGroupNonUniformAll}, votes, false, true, true},
	lib.GroupAny:     {Choice{spv.OpGroupNonUniformAny}, votes, false, true, true},
	lib.AllEqual:     {Choice{spv.OpGroupNonUniformAllEqual}, votes, false, false, true},
	lib.Elect:        {Choice{spv.OpGroupNonUniformElect}, spv.CapabilityGroupNonUniform, false, false, true},
	lib.Ballot:       {Choice{spv.OpGroupNonUniformBallot}, ballots, false, true, false},
	lib.BallotOwnBit: {Choice{spv.OpGroupNonUniformInverseBallot}, ballots, false, false, true},
	lib.BallotBit:    {Choice{spv.OpGroupNonUniformBallotBitExtract}, ballots, false, false, true},
	lib.BallotCount:  {Choice{spv.OpGroupNonUniformBallotBitCount}, ballots, true, false, false},

	lib.BallotLowest:      {Choice: Choice{spv.OpGroupNonUniformBallotFindLSB}, Capability: ballots},
	lib.BallotHighest:     {Choice: Choice{spv.OpGroupNonUniformBallotFindMSB}, Capability: ballots},
	lib.SubGroupBroadcast: {Choice: Choice{spv.OpGroupNonUniformBroadcast}, Capability: ballots},
	lib.BroadcastFirst:    {Choice: Choice{spv.OpGroupNonUniformBroadcastFirst}, Capability: ballots},
	lib.LaneShuffle:       {Choice: Choice{spv.OpGroupNonUniformShuffle}, Capability: shuffles},
	lib.LaneShuffleXor:    {Choice: Choice{spv.OpGroupNonUniformShuffleXor}, Capability: shuffles},
	lib.LaneShuffleUp:     {Choice: Choice{spv.OpGroupNonUniformShuffleUp}, Capability: shifts},
	lib.LaneShuffleDown:   {Choice: Choice{spv.OpGroupNonUniformShuffleDown}, Capability: shifts},
	lib.LaneRotate:        {Choice: Choice{spv.OpGroupNonUniformRotateKHR}, Capability: spv.CapabilityGroupNonUniformRotateKHR},
	lib.IntelShuffle:      {Choice: Choice{spv.OpSubgroupShuffleINTEL}, Capability: windows},
	lib.IntelShuffleXor:   {Choice: Choice{spv.OpSubgroupShuffleXorINTEL}, Capability: windows},
	lib.IntelShuffleUp:    {Choice: Choice{spv.OpSubgroupShuffleUpINTEL}, Capability: windows},
	lib.IntelShuffleDown:  {Choice: Choice{spv.OpSubgroupShuffleDownINTEL}, Capability: windows},
	lib.BlockRead:         {Choice: Choice{spv.OpSubgroupBlockReadINTEL}, Capability: blocks},
	lib.BlockWrite:        {Choice: Choice{spv.OpSubgroupBlockWriteINTEL}, Capability: blocks},
}

// Intel reports whether the form is from SPV_INTEL_subgroups.
func (f SubGroupForm) Intel() bool { return f.Capability == windows || f.Capability == blocks }

// ImageBlocks gives the instruction on an image for each of those on a buffer.
var ImageBlocks = map[spv.Op]spv.Op{
	spv.OpSubgroupBlockReadINTEL: spv.OpSubgroupImageBlockReadINTEL, spv.OpSubgroupBlockWriteINTEL: spv.OpSubgroupImageBlockWriteINTEL,
}

// SubGroupOp returns the operation that has the instruction among its forms.
func SubGroupOp(instruction spv.Op) (op lib.Op, ok bool) {
	for op := range lib.NumOps {
		for _, own := range SubGroupForms[op].Choice {
			if own != 0 && (own == instruction || instruction != 0 && ImageBlocks[own] == instruction) {
				return op, true
			}
		}
	}
	return 0, false
}

// GroupOperations gives the operand that stands for each [lib.Scan].
var GroupOperations = []uint32{
	lib.Reduce: spv.GroupOperationReduce, lib.Inclusive: spv.GroupOperationInclusiveScan,
	lib.Exclusive: spv.GroupOperationExclusiveScan, lib.Clustered: spv.GroupOperationClusteredReduce,
}
