package spirv

import (
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/constant"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
)

// lookUp returns the entry of a table for argument i, or absent if the call has
// no such argument.
func (s *site) lookUp(table []uint32, i int, absent uint32) uint32 {
	if i >= len(s.args) {
		return absent
	}
	n := uint64(len(table) - 1)
	if c := constant.Eval(s.Args[i]); c != nil {
		n = min(n, c.Lanes[0])
	}
	return table[n]
}

func (s *site) group() uint32 {
	if strings.HasPrefix(s.callee, "sub_") {
		return spv.ScopeSubgroup
	}
	return spv.ScopeWorkgroup
}

func (s *site) barrier() id {
	semantics := s.lookUp(spv.Memories, 0, 0) | spv.MemorySemanticsSequentiallyConsistent
	s.do(spv.OpControlBarrier, s.word(s.group()), s.word(s.lookUp(spv.Scopes, 1, s.group())), s.word(semantics))
	return 0
}

func (s *site) fence() id {
	order := map[string]uint32{
		"mem_fence": spv.MemorySemanticsAcquireRelease, "read_mem_fence": spv.MemorySemanticsAcquire, "write_mem_fence": spv.MemorySemanticsRelease,
	}[s.callee]
	s.do(spv.OpMemoryBarrier, s.word(s.lookUp(spv.Scopes, 2, spv.ScopeWorkgroup)), s.word(s.lookUp(spv.Memories, 0, 0)|s.lookUp(spv.Orders, 1, order)))
	return 0
}

var collectives = map[string]choices{
	"add": either(spv.OpGroupIAdd, spv.OpGroupFAdd),
	"min": {spv.OpGroupSMin, spv.OpGroupUMin, spv.OpGroupFMin}, "max": {spv.OpGroupSMax, spv.OpGroupUMax, spv.OpGroupFMax},
}

func (s *site) collective() id {
	s.need(spv.CapabilityGroups)
	scope, x, what := s.word(s.group()), s.args[0], s.callee[strings.LastIndexByte(s.callee, '_')+1:]
	switch vote := map[string]spv.Op{"all": spv.OpGroupAll, "any": spv.OpGroupAny}[what]; {
	case vote != 0:
		return s.fromBool(s.Type, s.op(vote, s.boolType(intType), scope, s.compare(ast.NotEq, intType, x, s.word(0))))
	case what == "broadcast" && len(s.args) == 2:
		return s.op(spv.OpGroupBroadcast, s.returns, scope, x, s.args[1])
	case what == "broadcast":
		return s.op(spv.OpGroupBroadcast, s.returns, scope, x, s.join(types.Vec(types.ULong, len(s.args)-1), s.args[1:]))
	}
	how := uint32(spv.GroupOperationReduce)
	if strings.Contains(s.callee, "inclusive") {
		how = spv.GroupOperationInclusiveScan
	} else if strings.Contains(s.callee, "exclusive") {
		how = spv.GroupOperationExclusiveScan
	}
	return s.op(collectives[what].on(s.Type.Kind), s.returns, scope, how, x)
}

func (s *site) groupCopy() id {
	last := len(s.args) - 1
	stride, event := s.integer(sizeType, 1), s.args[last]
	if last == 4 {
		stride = s.args[3]
	}
	if s.params[last].Kind != types.Event {
		event = s.null(s.Type)
	}
	return s.op(spv.OpGroupAsyncCopy, s.returns, s.word(spv.ScopeWorkgroup), s.args[0], s.args[1], s.args[2], stride, event)
}

func (s *site) waitForCopies() id {
	s.do(spv.OpGroupWaitEvents, s.word(spv.ScopeWorkgroup), s.args[0], s.generic(1))
	return 0
}

// atomics gives each operation's instruction, and the number of values that it
// takes after the pointer.
var atomics = map[string]struct {
	choices
	values int
}{
	"add": {always(spv.OpAtomicIAdd), 1}, "sub": {always(spv.OpAtomicISub), 1},
	"and": {always(spv.OpAtomicAnd), 1}, "or": {always(spv.OpAtomicOr), 1}, "xor": {always(spv.OpAtomicXor), 1},
	"min": {choices{spv.OpAtomicSMin, spv.OpAtomicUMin, 0}, 1}, "max": {choices{spv.OpAtomicSMax, spv.OpAtomicUMax, 0}, 1},
	"inc": {always(spv.OpAtomicIIncrement), 0}, "dec": {always(spv.OpAtomicIDecrement), 0},
	"xchg": {always(spv.OpAtomicExchange), 1}, "exchange": {always(spv.OpAtomicExchange), 1},
	"load": {always(spv.OpAtomicLoad), 0}, "store": {always(spv.OpAtomicStore), 1}, "init": {always(spv.OpStore), 1},
	"flag_clear": {always(spv.OpAtomicFlagClear), 0}, "flag_test_and_set": {always(spv.OpAtomicFlagTestAndSet), 0},
	"cmpxchg":                 {always(spv.OpAtomicCompareExchange), 2},
	"compare_exchange_strong": {always(spv.OpAtomicCompareExchange), 2}, "compare_exchange_weak": {always(spv.OpAtomicCompareExchange), 2},
}

func always(op spv.Op) choices { return either(op, op) }

func (s *site) atomic() id {
	_, name, _ := strings.Cut(strings.TrimSuffix(s.callee, "_explicit"), "_")
	a, elem := atomics[strings.TrimPrefix(name, "fetch_")], s.params[0].Elem
	order, next := uint32(spv.MemorySemanticsRelaxed), 1+a.values // as in OpenCL C 1.2
	if strings.Contains(name, "_") || name == "exchange" || name == "load" || name == "store" {
		order = spv.MemorySemanticsSequentiallyConsistent
	}
	if elem.Size() == 8 {
		s.need(spv.CapabilityInt64Atomics)
	}
	semantics := func(i int) id { return s.word(s.lookUp(spv.Orders, i, order)) }
	scope := s.word(s.lookUp(spv.Scopes, next+max(a.values, 1), spv.ScopeDevice))
	args := append([]id{s.args[0], scope, semantics(next)}, s.args[1:next]...)
	switch op := a.on(s.Type.Kind); {
	case op == spv.OpStore:
		s.do(op, s.args...)
	case s.Type.Kind == types.Void:
		s.do(op, args...)
	case op == spv.OpAtomicFlagTestAndSet:
		return s.fromBool(s.Type, s.op(op, s.boolType(intType), args...))
	case name == "cmpxchg":
		return s.op(op, s.returns, append(args[:3], args[2], s.args[2], s.args[1])...)
	case op == spv.OpAtomicCompareExchange:
		return s.compareExchange(scope, args[2], semantics(next+1))
	default:
		return s.op(op, s.returns, args...)
	}
	return 0
}

// compareExchange works on integers, whatever the object holds.
func (s *site) compareExchange(scope, success, failure id) id {
	word := types.Scalar(s.params[0].Elem.Kind.Unsigned())
	at := func(i int) place {
		return s.part(objectAt(s.args[i], word, s.params[i].Elem.Space), word, 0)
	}
	expected := at(1)
	want := s.load(expected)
	old := s.op(spv.OpAtomicCompareExchange, s.typ(word), at(0).pointer, scope, success, failure, s.bitcast(s.typ(word), s.args[2]), want)
	same, differs, end := s.compare(ast.Eq, word, old, want), s.newBlock(), s.newBlock()
	s.branch(same, end, differs)
	s.block = differs
	s.store(expected, old)
	s.enter(end)
	return s.fromBool(s.Type, same)
}
