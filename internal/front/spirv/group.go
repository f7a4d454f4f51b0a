package spirv

import (
	"fmt"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
)

var groupRules = func() map[spv.Op]rule {
	rules := map[spv.Op]rule{
		spv.OpControlBarrier: (*scope).barrier, spv.OpGroupAsyncCopy: (*scope).groupCopy, spv.OpGroupBroadcast: (*scope).broadcast,
		spv.OpMemoryBarrier: func(s *scope, _ *types.Type, in *spv.Instruction) *value {
			s.fence(in.Args[0], in.Args[1])
			return nil
		},
		spv.OpGroupAll: func(s *scope, t *types.Type, in *spv.Instruction) *value {
			return result(t, s.group(in.Args[0])+s.fill("all((int)$1)", in.Args))
		},
		spv.OpGroupAny: func(s *scope, t *types.Type, in *spv.Instruction) *value {
			return result(t, s.group(in.Args[0])+s.fill("any((int)$1)", in.Args))
		},
	}
	for op := range collectives {
		rules[op] = (*scope).collective
	}
	return rules
}()

var collectives = map[spv.Op]string{
	spv.OpGroupIAdd: "add($2)", spv.OpGroupFAdd: "add($2)",
	spv.OpGroupUMin: "min($2)", spv.OpGroupSMin: "min(#2)", spv.OpGroupFMin: "min($2)",
	spv.OpGroupUMax: "max($2)", spv.OpGroupSMax: "max(#2)", spv.OpGroupFMax: "max($2)",
}

// scans is indexed by GroupOperation.
var scans = [...]string{"reduce_", "scan_inclusive_", "scan_exclusive_"}

// group returns the prefix of the functions for a scope.
func (s *scope) group(scope spv.ID) string {
	prefix := map[uint64]string{spv.ScopeWorkgroup: "work_group_", spv.ScopeSubgroup: "sub_group_"}[s.numbers[scope]]
	if prefix == "" {
		fail(unsupported("a group that is neither a work-group nor a sub-group is not supported on this device"))
	}
	if s.modern = true; s.numbers[scope] == spv.ScopeSubgroup {
		s.useSubGroups()
	}
	return prefix
}

func (s *scope) useSubGroups() {
	s.modern, s.subGroups = true, true
	s.enable("Groups")
}

func (s *scope) barrier(t *types.Type, in *spv.Instruction) *value {
	if !s.withinGroup(in.Args[1]) {
		s.fence(in.Args[1], in.Args[2])
	}
	name := "barrier"
	if s.numbers[in.Args[0]] != spv.ScopeWorkgroup {
		name = s.group(in.Args[0]) + name
	}
	flags := s.fenceFlags(in.Args[2], false)
	if s.ordersImages(in.Args[2]) {
		flags += " | CLK_IMAGE_MEM_FENCE"
	}
	return &value{typ: t, text: name + "(" + flags + ")"}
}

func (s *scope) collective(t *types.Type, in *spv.Instruction) *value {
	return result(t, s.group(in.Args[0])+scans[in.Args[1]]+s.fill(collectives[in.Op], in.Args))
}

func (s *scope) broadcast(t *types.Type, in *spv.Instruction) *value {
	sender := map[int]string{1: "$2", 2: "$2.x, $2.y", 3: "$2.x, $2.y, $2.z"}[s.value(in.Args[2]).typ.Lanes()]
	return result(t, s.group(in.Args[0])+s.fill("broadcast($1, "+sender+")", in.Args))
}

// groupCopy waits for the copy at once. A module keeps events in arrays and
// casts pointers to them, neither of which C allows.
func (s *scope) groupCopy(t *types.Type, in *spv.Instruction) *value {
	if s.numbers[in.Args[0]] != spv.ScopeWorkgroup {
		fail(unsupported("an asynchronous copy by anything but a work-group is not supported on this device"))
	}
	to, from := s.pointer(in.Args[1]), s.pointer(in.Args[2])
	function, sizes := "async_work_group_strided_copy", s.fill("$3, $4", in.Args)
	if s.numbers[in.Args[4]] == 1 {
		function, sizes = "async_work_group_copy", s.value(in.Args[3]).text
	}
	s.statement("%s", fmt.Sprintf("{ event_t e = %s(%s, %s, %s, 0); wait_group_events(1, &e); }", function, to.text, from.text, sizes))
	return zero(t)
}
