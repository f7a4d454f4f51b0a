package acl

import "fmt"

// An Error is an acl_error. The functions wrap it with their name.
type Error uint32

// The errors that the binding itself reports.
const (
	errGeneral  Error = 1
	errArgument Error = 2
	errCompiler Error = 8
	errBinary   Error = 10
)

var errorNames = [...]string{
	"SUCCESS", "ERROR", "INVALID_ARG", "OUT_OF_MEM", "SYS_ERROR", "UNSUPPORTED", "ELF_ERROR", "INVALID_FILE",
	"INVALID_COMPILER", "INVALID_TARGET", "INVALID_BINARY", "INVALID_OPTION", "INVALID_TYPE", "INVALID_SECTION",
	"INVALID_SYMBOL", "INVALID_QUERY", "FRONTEND_FAILURE", "INVALID_BITCODE", "LINKER_ERROR", "OPTIMIZER_ERROR",
	"CODEGEN_ERROR", "ISAGEN_ERROR", "INVALID_SOURCE", "LIBRARY_ERROR", "INVALID_SPIR", "LWVERIFY_FAIL",
	"HWVERIFY_FAIL", "SPIRV_LOAD_FAIL", "SPIRV_SAVE_FAIL",
}

// Error returns the constant's name in C, such as "ACL_INVALID_TARGET".
func (e Error) Error() string {
	if e < Error(len(errorNames)) {
		return "ACL_" + errorNames[e]
	}
	return fmt.Sprintf("ACL error %d", uint32(e))
}

// A Type is an aclType: a stage of compilation.
type Type uint32

// The stages.
const (
	TypeDefault Type = iota
	TypeOpenCL
	TypeLLVMIRText
	TypeLLVMIRBinary
	TypeSPIRText
	TypeSPIRBinary
	TypeAMDILText
	TypeAMDILBinary
	TypeHSAILText
	TypeHSAILBinary
	TypeX86Text
	TypeX86Binary
	TypeCG
	TypeSource
	TypeISA
	TypeHeader
	TypeRSLLVMIRBinary
	TypeSPIRVBinary
)

// A Section is an aclSections. The numbers that have no constant here are for
// DWARF and for older containers.
type Section uint32

// The sections.
const (
	SectionLLVMIR   Section = 0
	SectionSource   Section = 1
	SectionROData   Section = 8
	SectionNotes    Section = 10
	SectionComment  Section = 11
	SectionCodegen  Section = 25
	SectionText     Section = 26
	SectionInternal Section = 27
	SectionSPIR     Section = 28
	SectionHeader   Section = 29
	SectionBRIG     Section = 30
	SectionKStats   Section = 35
	SectionSPIRV    Section = 36
)

// A Query is an aclQueryType.
type Query uint32

// The queries.
const (
	QueryABIVersion Query = iota
	QueryDeviceName
	QueryMemSizes
	QueryGPUFuncCaps
	QueryGPUFuncID
	QueryGPUDefaultID
	QueryWorkGroupSize
	QueryWorkRegionSize
	QueryArgumentArray
	QueryGPUPrintfArray
	QueryCPUBarrierNames
	QueryDeviceEnqueue
	QueryKernelIndex
	QueryKernelName
	QueryKernelNames
	QueryContainsLLVMIR
	QueryContainsOptions
	QueryContainsBRIG
	QueryContainsHSAIL
	QueryContainsISA
	QueryContainsLoaderMap
	QueryContainsSPIR
	QueryNumKernelHiddenArgs
	QueryContainsSPIRV
	QueryWavesPerSIMDHint
)
