package spirv

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/spv/clenv"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// This file writes atomics and fences for the front end, which has all of C11's
// functions. So the IR gets the module's own orders and scopes. They are given as numbers.

// fetchName gives the functions whose name is not "fetch_" and that from [atomicName].
func fetchName(op spv.Op) string {
	switch op {
	case spv.OpAtomicLoad:
		return "load"
	case spv.OpAtomicStore:
		return "store"
	case spv.OpAtomicExchange:
		return "exchange"
	case spv.OpAtomicFlagTestAndSet:
		return "flag_test_and_set"
	case spv.OpAtomicFlagClear:
		return "flag_clear"
	case spv.OpAtomicIIncrement, spv.OpAtomicFAddEXT:
		return "fetch_add"
	case spv.OpAtomicIDecrement:
		return "fetch_sub"
	case spv.OpAtomicFMinEXT:
		return "fetch_min"
	case spv.OpAtomicFMaxEXT:
		return "fetch_max"
	}
	return ""
}

// memoryOrder returns that of semantics, or the strongest if they do not name just one.
func (s *scope) memoryOrder(semantics spv.ID) int {
	bits, known := s.numbers[semantics]
	if order := slices.Index(clenv.Orders, uint32(bits&ordering)); known && order >= 0 {
		return order
	}
	return len(clenv.Orders) - 1
}

// memoryScope returns that of a scope, or the widest.
func (s *scope) memoryScope(scope spv.ID) int {
	reach, known := s.numbers[scope]
	if index := slices.Index(clenv.Scopes, uint32(reach)); known && index >= 0 {
		return index
	}
	return slices.Index(clenv.Scopes, spv.ScopeCrossDevice)
}

// memoryFlags returns the memories that semantics name, or all.
func (s *scope) memoryFlags(semantics spv.ID) int {
	const named = spv.MemorySemanticsWorkgroupMemory | spv.MemorySemanticsCrossWorkgroupMemory | spv.MemorySemanticsImageMemory
	if bits, known := s.numbers[semantics]; known {
		return slices.Index(clenv.Memories, uint32(bits&named))
	}
	return len(clenv.Memories) - 1
}

// explicit returns the call for an atomic instruction on an elem.
func (s *scope) explicit(p *value, elem *types.Type, in *spv.Instruction) string {
	name, kind, operands := cmp.Or(fetchName(in.Op), "fetch_"+atomicName(in.Op)), atomicWord(elem, in.Op), in.Args[3:]
	if in.Op == spv.OpAtomicFAddEXT || in.Op == spv.OpAtomicFMinEXT || in.Op == spv.OpAtomicFMaxEXT {
		kind = elem.Kind
	}
	pointer := "volatile " + s.pointerTo(elem.Named(kind.String()), p.typ.Elem.Space).Name
	args := []string{"(" + pointer + ")" + p.text}
	order, reach := s.memoryOrder(in.Args[2]), s.memoryScope(in.Args[1])

	switch {
	case in.Op == spv.OpAtomicCompareExchange || in.Op == spv.OpAtomicCompareExchangeWeak:
		const swap = "({ %v seen = %s; atomic_compare_exchange_strong_explicit(%s, &seen, %s, %d, %d, %d); as_%v(seen); })"
		return fmt.Sprintf(swap, kind, s.operandAs(kind, operands[2]), args[0], s.operandAs(kind, operands[1]), order, s.memoryOrder(operands[0]), reach, elem.Kind)
	case in.Op == spv.OpAtomicIIncrement || in.Op == spv.OpAtomicIDecrement:
		lists.Push(&args, fmt.Sprintf("(%v)1", kind))
	case len(operands) > 0:
		lists.Push(&args, s.operandAs(kind, operands[0]))
	}
	call := fmt.Sprintf("atomic_%s_explicit(%s, %d, %d)", name, list(args), order, reach)
	if in.Op == spv.OpAtomicStore || in.Op == spv.OpAtomicFlagClear || in.Op == spv.OpAtomicFlagTestAndSet {
		return call
	}
	return fmt.Sprintf("as_%v(%s)", elem.Kind, call)
}

// operandAs returns the bits of an atomic instruction's operand as another kind.
//
//go:noinline
func (s *scope) operandAs(kind types.Kind, id spv.ID) string {
	return fmt.Sprintf("as_%v(%s)", kind, s.value(id).text)
}
