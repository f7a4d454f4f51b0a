package spirv

import (
	"fmt"

	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
)

// collectiveCall gives the end of each function's name, and its argument.
func collectiveCall(op spv.Op) string {
	switch op {
	case spv.OpGroupAll:
		return "all((int)$1)"
	case spv.OpGroupAny:
		return "any((int)$1)"
	case spv.OpGroupIAdd, spv.OpGroupFAdd:
		return "add($2)"
	case spv.OpGroupUMin, spv.OpGroupFMin:
		return "min($2)"
	case spv.OpGroupSMin:
		return "min(#2)"
	case spv.OpGroupUMax, spv.OpGroupFMax:
		return "max($2)"
	case spv.OpGroupSMax:
		return "max(#2)"
	}
	return ""
}

// scans is indexed by GroupOperation.
var scans = [...]string{"reduce_", "scan_inclusive_", "scan_exclusive_"}

// group returns the prefix of the functions for a scope.
func (s *scope) group(scope spv.ID) string {
	switch s.numbers[scope] {
	case spv.ScopeWorkgroup:
		s.useScope(lib.WorkGroup)
		return "work_group_"
	case spv.ScopeSubgroup:
		s.useScope(lib.SubGroup)
	default:
		lacks("a group that is neither a work-group nor a sub-group")
	}
	return "sub_group_"
}

// useScope notes what a function of that scope needs.
func (s *scope) useScope(scope lib.Scope) {
	s.modern = s.modern || scope != 0
	if scope == lib.SubGroup {
		s.subGroups = true
		s.enable("Groups")
	}
}

func (s *scope) barrier(t *types.Type, in *spv.Instruction) *value {
	if !s.withinGroup(in.Args[1]) {
		s.fence(in.Args[1], in.Args[2])
	}
	if s.builtin {
		return written(t, fmt.Sprintf("%sbarrier(%d, %d)", s.group(in.Args[0]), s.memoryFlags(in.Args[2]), s.memoryScope(in.Args[1])))
	}
	name := "barrier"
	if s.numbers[in.Args[0]] != spv.ScopeWorkgroup {
		name = s.group(in.Args[0]) + name
	}
	flags := s.fenceFlags(in.Args[2], false)
	if s.ordersImages(in.Args[2]) {
		flags += " | CLK_IMAGE_MEM_FENCE"
	}
	return written(t, name+"("+flags+")")
}

func (s *scope) memoryBarrier(_ *types.Type, in *spv.Instruction) *value {
	s.fence(in.Args[0], in.Args[1])
	return nil
}

func (s *scope) vote(t *types.Type, in *spv.Instruction) *value {
	return result(t, s.group(in.Args[0])+s.fill(collectiveCall(in.Op), in.Args))
}

func (s *scope) collective(t *types.Type, in *spv.Instruction) *value {
	if in.Args[1] == spv.GroupOperationClusteredReduce {
		lacks("%v with the group operation ClusteredReduce", in.Op)
	}
	return result(t, s.group(in.Args[0])+scans[in.Args[1]]+s.fill(collectiveCall(in.Op), in.Args))
}

func (s *scope) broadcast(t *types.Type, in *spv.Instruction) *value {
	sender := [17]string{1: "$2", 2: "$2.x, $2.y", 3: "$2.x, $2.y, $2.z"}[s.value(in.Args[2]).typ.Lanes()]
	return result(t, s.group(in.Args[0])+s.fill("broadcast($1, "+sender+")", in.Args))
}

// groupCopy waits for the copy at once. A module keeps events in arrays and
// casts pointers to them, neither of which C allows.
func (s *scope) groupCopy(t *types.Type, in *spv.Instruction) *value {
	if s.numbers[in.Args[0]] != spv.ScopeWorkgroup {
		lacks("an asynchronous copy by anything but a work-group")
	}
	to, from := s.pointer(in.Args[1]), s.pointer(in.Args[2])
	function, sizes := "async_work_group_strided_copy", s.fill("$3, $4", in.Args)
	if s.numbers[in.Args[4]] == 1 {
		function, sizes = "async_work_group_copy", s.value(in.Args[3]).text
	}
	s.statement("{ event_t e = %s(%s, %s, %s, 0); wait_group_events(1, &e); }", function, to.text, from.text, sizes)
	return zero(t)
}
