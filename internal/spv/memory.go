package spv

// FenceShift takes CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE to their bits in
// memory semantics.
const FenceShift = 8

// These are indexed by the values of OpenCL C's memory_scope, memory_order and
// cl_mem_fence_flags. The last entry of each is the strongest, which serves for
// a value that is not constant.
var (
	Scopes = []uint32{ScopeInvocation, ScopeWorkgroup, ScopeDevice, ScopeCrossDevice, ScopeSubgroup, ScopeDevice}
	Orders = []uint32{
		MemorySemanticsRelaxed, MemorySemanticsAcquire, MemorySemanticsAcquire, MemorySemanticsRelease,
		MemorySemanticsAcquireRelease, MemorySemanticsSequentiallyConsistent,
	}
	Memories = []uint32{0, 0x100, 0x200, 0x300, 0x800, 0x900, 0xa00, 0xb00}
)
