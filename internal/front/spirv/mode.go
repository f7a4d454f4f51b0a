package spirv

import (
	"fmt"
	"math"

	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/sys/errs"
)

// modes is what the execution modes of an entry point ask.
type modes struct {
	_ [0]func() // so no equality function is linked

	role            role
	localSize       [3]int
	exact           bool // no operations may be fused
	countsSubGroups bool // it says how many a work-group has
	subGroupSize    int
	refusal         error
}

// readModes returns the modes of each function that has any.
func (m *Module) readModes() map[spv.ID]modes {
	all := map[spv.ID]modes{}
	for i, in := range m.binary.Instructions {
		if in.Op == spv.OpExecutionMode || in.Op == spv.OpExecutionModeId {
			e := all[in.Args[0]]
			m.readMode(&e, in.Args[1], in.Args[2:])
			e.refusal = errs.First(e.refusal, m.refusals[i])
			all[in.Args[0]] = e
		}
	}
	return all
}

func (m *Module) readMode(e *modes, mode uint32, args []uint32) {
	switch mode {
	case spv.ExecutionModeInitializer:
		e.role = initializer
	case spv.ExecutionModeFinalizer:
		e.role = finalizer
	case spv.ExecutionModeContractionOff:
		e.exact = true
	case spv.ExecutionModeDenormPreserve:
		m.Strict, m.Denormals = true, true
	case spv.ExecutionModeSignedZeroInfNanPreserve, spv.ExecutionModeRoundingModeRTE:
		m.Strict = true
	case spv.ExecutionModeSubgroupSize:
		e.subGroupSize = int(args[0])
	case spv.ExecutionModeSubgroupsPerWorkgroup, spv.ExecutionModeSubgroupsPerWorkgroupId:
		e.countsSubGroups = true
	case spv.ExecutionModeLocalSize, spv.ExecutionModeLocalSizeId:
		for i, n := range args {
			size := uint64(n)
			if mode == spv.ExecutionModeLocalSizeId {
				size = m.numbers[n]
			}
			if size == 0 || size > math.MaxInt32 {
				damaged("a kernel requires a local size of %d", size)
			}
			e.localSize[i] = int(size)
		}
	}
}

// subGroupAttribute is for a kernel that can tell how its work-group is divided. OpenCL C
// can ask for the size of the sub-groups, but not for their number.
func (e *entry) subGroupAttribute() string {
	if e.countsSubGroups {
		lacks("it uses sub-groups, and its execution mode SubgroupsPerWorkgroup")
	}
	if e.subGroupSize == 0 {
		return ""
	}
	return fmt.Sprintf("__attribute__((intel_reqd_sub_group_size(%d))) ", e.subGroupSize)
}
