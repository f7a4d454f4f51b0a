package spirv

import (
	"github.com/cleat-go/cleat/internal/front/clc/ast"
	"github.com/cleat-go/cleat/internal/front/clc/constant"
	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/spv/clenv"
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

func (s *site) barrier() id {
	semantics := s.lookUp(clenv.Memories, 0, 0) | spv.MemorySemanticsSequentiallyConsistent
	s.do(spv.OpControlBarrier, s.word(clenv.Group(s.callee)), s.word(s.lookUp(clenv.Scopes, 1, clenv.Group(s.callee))), s.word(semantics))
	return 0
}

// fence is the order that a fence has, unless the call names one.
type fence uint32

func (order fence) write(s *site) id {
	semantics := s.lookUp(clenv.Memories, 0, 0) | s.lookUp(clenv.Orders, 1, uint32(order))
	s.do(spv.OpMemoryBarrier, s.word(s.lookUp(clenv.Scopes, 2, spv.ScopeWorkgroup)), s.word(semantics))
	return 0
}

// group returns the scope of a function in which a group takes part.
func (s *site) group() id {
	s.need(spv.CapabilityGroups)
	return s.word(clenv.Group(s.callee))
}

type vote spv.Op

func (op vote) write(s *site) id {
	group := s.group()
	return s.fromBool(s.Type, s.op(spv.Op(op), s.boolType(intType), group, s.compare(ast.NotEq, intType, s.args[0], s.word(0))))
}

func (s *site) broadcast() id {
	group, sender := s.group(), s.args[1]
	if len(s.args) > 2 {
		sender = s.join(types.Vec(types.ULong, len(s.args)-1), s.args[1:])
	}
	return s.op(spv.OpGroupBroadcast, s.returns, group, s.args[0], sender)
}

type fold clenv.Choice

func (ops fold) write(s *site) id {
	return s.op(clenv.Choice(ops).On(s.Type.Kind), s.returns, s.group(), clenv.GroupOperations[s.callee.Scan], s.args[0])
}

func (s *site) groupCopy() id {
	last := len(s.args) - 1
	stride, event := s.integer(sizeType, 1), s.args[last]
	if s.callee.Op == lib.AsyncStridedCopy {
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

func (s *site) atomic(a clenv.Atomic) id {
	if s.params[0].Elem.Size() == 8 {
		s.need(spv.CapabilityInt64Atomics)
	}
	// After the values may come an order, or two for an exchange that can fail, and a scope.
	next := 1 + int(a.Values)
	semantics := func(i int) id { return s.word(s.lookUp(clenv.Orders, i, clenv.Order(s.callee))) }
	scope := s.word(s.lookUp(clenv.Scopes, next+max(int(a.Values), 1), spv.ScopeDevice))
	args := append([]id{s.args[0], scope, semantics(next)}, s.args[1:next]...)
	switch op := a.On(s.Type.Kind); {
	case op == spv.OpStore:
		s.do(op, s.args...)
	case s.Type.Kind == types.Void:
		s.do(op, args...)
	case s.Builtin.FromExtension():
		return s.floatAtomic(op, args)
	case op == spv.OpAtomicFlagTestAndSet:
		return s.fromBool(s.Type, s.op(op, s.boolType(intType), args...))
	case s.callee.Op == lib.AtomicCmpxchg:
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
