package spirv

import (
	"fmt"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
	"github.com/cleat-go/cleat/internal/sys/lists"
)

// atomicName gives each atomic instruction's function in OpenCL C 1.2, or for
// a floating one the new value.
//
//go:noinline
func atomicName(op spv.Op) string {
	switch op {
	case spv.OpAtomicLoad:
		return "load"
	case spv.OpAtomicStore, spv.OpAtomicExchange, spv.OpAtomicFlagTestAndSet, spv.OpAtomicFlagClear:
		return "xchg"
	case spv.OpAtomicCompareExchange, spv.OpAtomicCompareExchangeWeak:
		return "cmpxchg"
	case spv.OpAtomicIIncrement:
		return "inc"
	case spv.OpAtomicIDecrement:
		return "dec"
	case spv.OpAtomicIAdd:
		return "add"
	case spv.OpAtomicISub:
		return "sub"
	case spv.OpAtomicSMin, spv.OpAtomicUMin:
		return "min"
	case spv.OpAtomicSMax, spv.OpAtomicUMax:
		return "max"
	case spv.OpAtomicAnd:
		return "and"
	case spv.OpAtomicOr:
		return "or"
	case spv.OpAtomicXor:
		return "xor"
	case spv.OpAtomicFAddEXT:
		return "old + x"
	case spv.OpAtomicFMinEXT:
		return "fmin(old, x)"
	case spv.OpAtomicFMaxEXT:
		return "fmax(old, x)"
	}
	return ""
}

const ordering = spv.MemorySemanticsAcquire | spv.MemorySemanticsRelease |
	spv.MemorySemanticsAcquireRelease | spv.MemorySemanticsSequentiallyConsistent

// deviceFence orders accesses as the whole device sees them. NVIDIA's mem_fence
// reaches only the work-group, and its OpenCL C has nothing wider.
const deviceFence = `#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_order_seq_cst) && defined(__opencl_c_atomic_scope_device)
#define NAME() atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device)
#elif defined(__NV_CL_C_VERSION)
#define NAME() __asm__ volatile("membar.gl;" ::: "memory")
#else
#define NAME() mem_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)
#endif`

// fence writes one that is at least as strong as a scope and semantics ask.
func (s *scope) fence(scope, semantics spv.ID) {
	if s.builtin {
		s.statement("atomic_work_item_fence(%d, %d, %d)", s.memoryFlags(semantics), s.memoryOrder(semantics), s.memoryScope(scope))
		return
	}
	if s.ordersImages(semantics) {
		s.statement("atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_group)")
	}
	if s.withinGroup(scope) {
		s.statement("mem_fence(%s)", s.fenceFlags(semantics, true))
		return
	}
	s.modern = true
	s.statement("%s()", s.helper("device_fence", deviceFence))
}

// withinGroup reports whether a scope is known to be no wider than a work-group.
func (s *scope) withinGroup(scope spv.ID) bool {
	reach := s.numbers[scope]
	return reach == spv.ScopeWorkgroup || reach == spv.ScopeSubgroup || reach == spv.ScopeInvocation
}

// ordersImages reports whether semantics may order a write to an image before a
// read of it.
func (s *scope) ordersImages(semantics spv.ID) bool {
	bits, known := s.numbers[semantics]
	return (!known || bits&spv.MemorySemanticsImageMemory != 0) && lists.Contains(s.Capabilities, "ImageReadWrite")
}

// fenceFlags returns the memory that semantics name, or both kinds.
func (s *scope) fenceFlags(semantics spv.ID, orBoth bool) string {
	bits, ok := s.numbers[semantics]
	var flags []string
	if bits&spv.MemorySemanticsWorkgroupMemory != 0 {
		lists.Push(&flags, "CLK_LOCAL_MEM_FENCE")
	}
	if bits&(spv.MemorySemanticsCrossWorkgroupMemory|spv.MemorySemanticsImageMemory) != 0 {
		lists.Push(&flags, "CLK_GLOBAL_MEM_FENCE")
	}
	switch {
	case flags != nil:
		return strings.Join(flags, " | ")
	case orBoth || !ok:
		return "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE"
	}
	return "0"
}

// atomic is, for a driver, a relaxed operation of OpenCL C 1.2, between fences if it
// orders anything.
func (s *scope) atomic(t *types.Type, in *spv.Instruction) *value {
	if s.builtin {
		s.bind(in.Result, t, value{typ: t, text: s.explicit(s.pointer(in.Args[0]), s.atomicType(t, in), in)})
		return nil
	}
	bits, known := s.numbers[in.Args[2]]
	ordered := !known || bits&ordering != 0
	if ordered {
		s.fence(in.Args[1], in.Args[2])
	}
	text := s.through(s.pointer(in.Args[0]), func(p *value) string { return s.relaxed(p, s.atomicType(t, in), in) }, lang.Local)
	s.bind(in.Result, t, value{typ: t, text: text})
	if ordered {
		s.fence(in.Args[1], in.Args[2])
	}
	return nil
}

// atomicType returns the type of the object, which its pointer may not tell.
func (s *scope) atomicType(t *types.Type, in *spv.Instruction) *types.Type {
	switch in.Op {
	case spv.OpAtomicStore:
		return s.value(in.Args[3]).typ
	case spv.OpAtomicFlagTestAndSet, spv.OpAtomicFlagClear:
		return types.Scalar(types.UInt)
	}
	return t
}

// atomicWord returns the integer kind in which an instruction works on an elem.
func atomicWord(elem *types.Type, op spv.Op) types.Kind {
	if !elem.Kind.IsArithmetic() || elem.Size() < 4 {
		lacks("an atomic operation on %v", elem.Kind)
	}
	if op == spv.OpAtomicSMin || op == spv.OpAtomicSMax {
		return elem.Kind.Unsigned().Signed()
	}
	return elem.Kind.Unsigned()
}

// relaxed works on the object's bits, since OpenCL C 1.2 has few atomics on floats.
func (s *scope) relaxed(p *value, elem *types.Type, in *spv.Instruction) string {
	name, operands := atomicName(in.Op), in.Args[3:]
	word, prefix := atomicWord(elem, in.Op), "atomic_"
	if elem.Size() == 8 {
		prefix = "atom_"
		s.enable("Int64Atomics")
	}
	pointer := "volatile " + s.pointerTo(elem.Named(word.String()), p.typ.Elem.Space).Name
	args := []string{"(" + pointer + ")" + p.text}
	if in.Op == spv.OpAtomicCompareExchange || in.Op == spv.OpAtomicCompareExchangeWeak { // C has the expected value first
		operands = []spv.ID{operands[2], operands[1]}
	}
	for _, id := range operands {
		lists.Push(&args, s.operandAs(word, id))
	}
	switch in.Op {
	case spv.OpAtomicFlagTestAndSet:
		return "atomic_xchg(" + args[0] + ", 1u) != 0"
	case spv.OpAtomicFlagClear:
		return "atomic_xchg(" + args[0] + ", 0u)"
	case spv.OpAtomicLoad:
		return fmt.Sprintf("as_%v(*%s)", elem.Kind, args[0])
	case spv.OpAtomicFAddEXT, spv.OpAtomicFMinEXT, spv.OpAtomicFMaxEXT:
		name = s.helper(fmt.Sprintf("update%d_%v_%v", in.Op, p.typ.Elem.Space, elem.Kind), floatUpdate, word, pointer, elem.Kind, prefix, name)
		prefix = ""
	}
	return fmt.Sprintf("as_%v(%s%s(%s))", elem.Kind, prefix, name, list(args))
}

// floatUpdate guesses the old value, since a plain read would be a race.
const floatUpdate = `static %[1]v NAME(%[2]sp, %[1]v bits) {
	for (%[1]v seen = 0;;) {
		%[3]v old = as_%[3]v(seen), x = as_%[3]v(bits);
		%[1]v found = %[4]scmpxchg(p, seen, as_%[1]v(%[5]s));
		if (found == seen) return seen;
		seen = found;
	}
}`
