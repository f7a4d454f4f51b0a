package spirv

import (
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
)

// extensionOf names the extension that brings a capability, or returns "".
func extensionOf(capability uint32) string {
	switch capability {
	case spv.CapabilitySubgroupShuffleINTEL, spv.CapabilitySubgroupBufferBlockIOINTEL, spv.CapabilitySubgroupImageBlockIOINTEL:
		return "SPV_INTEL_subgroups"
	case spv.CapabilityGroupNonUniformRotateKHR:
		return "SPV_KHR_subgroup_rotate"
	case spv.CapabilityDotProduct:
		return "SPV_KHR_integer_dot_product"
	case spv.CapabilityAtomicFloat32AddEXT, spv.CapabilityAtomicFloat64AddEXT:
		return "SPV_EXT_shader_atomic_float_add"
	case spv.CapabilityAtomicFloat32MinMaxEXT, spv.CapabilityAtomicFloat64MinMaxEXT:
		return "SPV_EXT_shader_atomic_float_min_max"
	}
	return ""
}

// declareExtensions adds those that bring the capabilities.
func (s *section) declareExtensions(capabilities []uint32) {
	declared := []string{""}
	for _, c := range capabilities {
		if name := extensionOf(c); !slices.Contains(declared, name) {
			declared = append(declared, name)
			s.add(spv.OpExtension, 0, 0, spv.AppendString(nil, name)...)
		}
	}
}

func (s *site) integerDot() id {
	ops := [2]spv.Op{spv.OpUDot, spv.OpUDotAccSat}
	switch signed := s.Builtin.SignedFactors(); {
	case signed[0] && signed[1]:
		ops = [2]spv.Op{spv.OpSDot, spv.OpSDotAccSat}
	case signed[0] || signed[1]:
		ops = [2]spv.Op{spv.OpSUDot, spv.OpSUDotAccSat}
		if signed[1] { // the instruction has the signed one first
			s.args[0], s.args[1] = s.args[1], s.args[0]
		}
	}
	op := ops[len(s.args)-2]
	if s.params[0].Kind == types.Vector {
		s.need(spv.CapabilityDotProduct, spv.CapabilityDotProductInput4x8Bit)
		return s.op(op, s.returns, s.args...)
	}
	const fourBytes = 0 // a PackedVectorFormat
	s.need(spv.CapabilityDotProduct, spv.CapabilityDotProductInput4x8BitPacked)
	return s.op(op, s.returns, append(s.args, fourBytes)...)
}

// floatAtomic writes an instruction that does arithmetic on a floating object. Its
// last operand is the number.
func (s *site) floatAtomic(op spv.Op, operands []id) id {
	capabilities := [2]uint32{spv.CapabilityAtomicFloat32MinMaxEXT, spv.CapabilityAtomicFloat64MinMaxEXT}
	if op == spv.OpAtomicFAddEXT {
		capabilities = [2]uint32{spv.CapabilityAtomicFloat32AddEXT, spv.CapabilityAtomicFloat64AddEXT}
	}
	s.need(capabilities[s.Type.Kind-types.Float])
	if s.callee.Op == lib.AtomicSub {
		x := &operands[len(operands)-1]
		*x = s.op(spv.OpFNegate, s.returns, *x)
	}
	return s.op(op, s.returns, operands...)
}
