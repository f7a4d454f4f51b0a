package spirv

import (
	"strings"

	"github.com/cleat-go/cleat/internal/spv"
)

// terms sorts the values of one kind of operand, by name. A value that is in
// neither list is refused, as is one that the grammar lacks.
type terms struct {
	noun string
	// The translation does what an honoured term says, or else refuses.
	honoured names
	// A hint advises, permits or promises. A right module gives the same results
	// without it.
	hints names
}

// names is a list with white space between them.
type names string

func (list names) has(name string) bool {
	for _, listed := range strings.Fields(string(list)) {
		if listed == name {
			return true
		}
	}
	return false
}

// vocabulary has the kinds of operand that modify something. The others are
// looked up where they are used: storage classes and images in types.go,
// built-in variables in global.go.
var vocabulary = [spv.NumKinds]terms{
	spv.KindCapability: {"capability",
		`Addresses Linkage Kernel Vector16 Float16Buffer Float16 Float64 Int8 Int16 Int64 Int64Atomics
		ImageBasic ImageReadWrite LiteralSampler Sampled1D Image1D SampledBuffer ImageBuffer GenericPointer Groups SubgroupDispatch
		GroupNonUniform GroupNonUniformVote GroupNonUniformBallot GroupNonUniformArithmetic GroupNonUniformClustered
		GroupNonUniformShuffle GroupNonUniformShuffleRelative SubgroupShuffleINTEL SubgroupBufferBlockIOINTEL SubgroupImageBlockIOINTEL
		GroupNonUniformRotateKHR
		AtomicFloat32AddEXT AtomicFloat64AddEXT AtomicFloat32MinMaxEXT AtomicFloat64MinMaxEXT
		DotProduct DotProductInput4x8Bit DotProductInput4x8BitPacked DotProductInputAll
		DenormPreserve SignedZeroInfNanPreserve RoundingModeRTE`,
		`UniformDecoration ExpectAssumeKHR OptNoneINTEL UnstructuredLoopControlsINTEL FPFastMathModeINTEL MemoryAccessAliasingINTEL
		KernelAttributesINTEL FPGAKernelAttributesINTEL FPGALoopControlsINTEL RuntimeAlignedAttributeINTEL DebugInfoModuleINTEL`},

	spv.KindExecutionMode: {"execution mode",
		`LocalSize LocalSizeId ContractionOff Initializer Finalizer SubgroupSize SubgroupsPerWorkgroup SubgroupsPerWorkgroupId
		DenormPreserve SignedZeroInfNanPreserve RoundingModeRTE`,
		`LocalSizeHint LocalSizeHintId VecTypeHint
		MaxWorkgroupSizeINTEL MaxWorkDimINTEL NoGlobalOffsetINTEL NumSIMDWorkitemsINTEL SchedulerTargetFmaxMhzINTEL`},

	spv.KindDecoration: {"decoration",
		`SpecId CPacked Offset ArrayStride BuiltIn Volatile Coherent SaturatedConversion FPRoundingMode NoContraction NoSignedWrap
		FuncParamAttr LinkageAttributes Alignment AlignmentId`,
		`RelaxedPrecision Restrict Aliased RestrictPointer AliasedPointer Constant NonWritable NonReadable Uniform UniformId
		FPFastMathMode MaxByteOffset MaxByteOffsetId NoUnsignedWrap UserSemantic UserTypeGOOGLE AliasScopeINTEL NoAliasINTEL`},

	spv.KindFunctionParameterAttribute: {"parameter attribute",
		"Zext Sext ByVal NoAlias NoWrite", "Sret NoCapture NoReadWrite RuntimeAlignedINTEL"},
	spv.KindLinkageType:        {"linkage type", "Import", "Export LinkOnceODR"},
	spv.KindFPRoundingMode:     {"rounding mode", "RTE RTZ RTP RTN", ""},
	spv.KindGroupOperation:     {"group operation", "Reduce InclusiveScan ExclusiveScan ClusteredReduce", ""},
	spv.KindPackedVectorFormat: {"packed vector format", "PackedVectorFormat4x8Bit", ""},
	spv.KindImageFormat:        {"image format", "Unknown", ""},
	spv.KindMemoryAccess:       {"memory operand", "Volatile Aligned", "Nontemporal AliasScopeINTELMask NoAliasINTELMask"},
	// An image has one level of detail, to which any other is clamped.
	spv.KindImageOperands: {"image operand", "SignExtend ZeroExtend", "Lod Nontemporal"},

	spv.KindFPFastMathMode:   {"fast math mode", "", "NotNaN NotInf NSZ AllowRecip Fast AllowContractFastINTEL AllowReassocINTEL"},
	spv.KindFunctionControl:  {"function control", "", "Inline DontInline Pure Const OptNoneINTEL"},
	spv.KindSelectionControl: {"selection control", "", "Flatten DontFlatten"},
	spv.KindLoopControl: {"loop control", "",
		`Unroll DontUnroll DependencyInfinite DependencyLength MinIterations MaxIterations IterationMultiple PeelCount PartialCount
		InitiationIntervalINTEL MaxConcurrencyINTEL DependencyArrayINTEL PipelineEnableINTEL LoopCoalesceINTEL MaxInterleavingINTEL
		SpeculatedIterationsINTEL NoFusionINTEL LoopCountINTEL MaxReinvocationDelayINTEL`},
}

// knownExtensions have no effect but through terms that the vocabulary judges.
// Another might change what a known instruction means.
const knownExtensions names = `SPV_KHR_no_integer_wrap_decoration SPV_KHR_non_semantic_info SPV_KHR_linkonce_odr
	SPV_KHR_expect_assume SPV_KHR_float_controls SPV_EXT_shader_atomic_float_add SPV_EXT_shader_atomic_float_min_max
	SPV_KHR_subgroup_rotate SPV_KHR_integer_dot_product SPV_EXT_optnone SPV_INTEL_optnone SPV_INTEL_unstructured_loop_controls SPV_INTEL_fp_fast_math_mode
	SPV_INTEL_memory_access_aliasing SPV_INTEL_kernel_attributes SPV_INTEL_fpga_loop_controls SPV_INTEL_runtime_aligned
	SPV_INTEL_debug_module SPV_INTEL_subgroups SPV_GOOGLE_decorate_string SPV_GOOGLE_hlsl_functionality1 SPV_GOOGLE_user_type`

// judge returns an error for the first term that is refused.
func judge(operands []spv.Operand) error {
	for _, o := range operands {
		known := &vocabulary[o.Kind]
		if known.noun == "" {
			continue
		}
		for _, name := range o.Kind.Names(o.Words[0]) {
			if !known.honoured.has(name) && !known.hints.has(name) {
				return unsupported("the %s %s is not supported on this device", known.noun, name)
			}
		}
	}
	return nil
}

// permit fails if an instruction, or a decoration of its result, is refused.
func (m *Module) permit(index int) {
	if err := m.refusals[index]; err != nil {
		fail(err)
	}
}

// refuse notes why the instruction at an index cannot be translated. Only the
// kernels that need it then fail.
//
//go:noinline
func (m *Module) refuse(index int, err error) {
	if err != nil && m.refusals[index] == nil {
		m.refusals[index] = err
	}
}
