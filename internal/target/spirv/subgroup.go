package spirv

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/constant"
	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/spv/clenv"
)

// extendsSubGroups reports whether a function has its form in [clenv.SubGroupForms].
func extendsSubGroups(f *lib.Func) bool {
	return clenv.SubGroupForms[f.Op].Capability != 0 && (f.NonUniform || effects[f.Op] == nil)
}

func (s *site) subGroup(form clenv.SubGroupForm) id {
	op := form.On(s.Type.Lane())
	if form.Takes {
		s.args[0] = s.compare(ast.NotEq, intType, s.args[0], s.word(0))
	}
	switch last := len(s.args) - 1; {
	case s.callee.Scan == lib.Clustered:
		if form.Scans {
			form.Capability = spv.CapabilityGroupNonUniformClustered
		}
		size := constant.Eval(s.Args[last])
		if size == nil {
			return s.fail("SPIR-V needs a constant for the size of the clusters in '%s'", s.callee.Name)
		}
		s.args[last] = s.word(max(uint32(size.Lanes[0]), 1))
	case op == spv.OpGroupNonUniformBroadcast:
		if lane := constant.Eval(s.Args[last]); lane != nil {
			s.args[last] = s.word(uint32(lane.Lanes[0]))
		} else { // before version 1.5, only a shuffle may have a variable
			return s.shuffleEach()
		}
	case clenv.ImageBlocks[op] != 0 && s.params[0].Kind == types.Image:
		op, form.Capability = clenv.ImageBlocks[op], spv.CapabilitySubgroupImageBlockIOINTEL
	}
	s.need(form.Capability)
	s.spreadScalars()

	var operands []id
	if !clenv.SubGroupForms[s.callee.Op].Intel() {
		s.need(spv.CapabilityGroupNonUniform)
		operands = append(operands, s.word(spv.ScopeSubgroup))
	}
	if form.Scans {
		operands = append(operands, clenv.GroupOperations[s.callee.Scan])
	}
	operands = append(operands, s.args...)
	switch {
	case s.Type.Kind == types.Void:
		s.do(op, operands...)
		return 0
	case form.Gives:
		return s.fromBool(s.Type, s.op(op, s.boolType(intType), operands...))
	}
	return s.op(op, s.returns, operands...)
}

// spreadScalars makes a vector of each scalar argument that stands for one.
func (s *site) spreadScalars() {
	spread := func(i, n int) {
		if p := s.params[i]; n > 1 && p.Kind.IsArithmetic() {
			s.args[i] = s.splat(types.Vec(p.Kind, n), s.args[i])
		}
	}
	switch op := s.callee.Op; op {
	case lib.BallotOwnBit, lib.BallotBit, lib.BallotCount, lib.BallotLowest, lib.BallotHighest:
		spread(0, 4)
	case lib.IntelShuffleUp, lib.IntelShuffleDown:
		spread(0, s.Type.Lanes())
		spread(1, s.Type.Lanes())
	case lib.BlockRead, lib.BlockWrite:
		if s.params[0].Kind == types.Image {
			spread(1, 2)
		}
		if op == lib.BlockWrite {
			spread(len(s.args)-1, s.callee.Lanes)
		}
	}
}

// shuffleEach shuffles one component at a time, since OpenCL has no shuffle of a vector.
func (s *site) shuffleEach() id {
	s.need(spv.CapabilityGroupNonUniform, spv.CapabilityGroupNonUniformShuffle)
	elem := s.typ(types.Scalar(s.Type.Lane()))
	shuffle := func(x id) id {
		return s.op(spv.OpGroupNonUniformShuffle, elem, s.word(spv.ScopeSubgroup), x, s.args[1])
	}
	if s.Type.Kind != types.Vector {
		return shuffle(s.args[0])
	}
	parts := make([]id, s.Type.Lanes())
	for i := range parts {
		parts[i] = shuffle(s.op(spv.OpCompositeExtract, elem, s.args[0], uint32(i)))
	}
	return s.join(s.Type, parts)
}
