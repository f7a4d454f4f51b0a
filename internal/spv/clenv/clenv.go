// Package clenv is SPIR-V's OpenCL environment: the terms in which a module says
// what OpenCL C says. The writer of modules and their reader share it.
package clenv

import (
	"cmp"

	"github.com/cleat-go/cleat/internal/front/clc/lib"
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/lang"
	"github.com/cleat-go/cleat/internal/spv"
)

// FenceShift takes CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE to their bits in
// memory semantics.
const FenceShift = 8

// These are indexed by the values of OpenCL C's memory_scope, memory_order and
// cl_mem_fence_flags. The last entry of each is the strongest, which serves for
// a value that is not constant.
var (
	Scopes = []uint32{spv.ScopeInvocation, spv.ScopeWorkgroup, spv.ScopeDevice, spv.ScopeCrossDevice, spv.ScopeSubgroup, spv.ScopeDevice}
	Orders = []uint32{
		spv.MemorySemanticsRelaxed, spv.MemorySemanticsAcquire, spv.MemorySemanticsAcquire, spv.MemorySemanticsRelease,
		spv.MemorySemanticsAcquireRelease, spv.MemorySemanticsSequentiallyConsistent,
	}
	Memories = []uint32{0, 0x100, 0x200, 0x300, 0x800, 0x900, 0xa00, 0xb00}
)

// Group returns the scope of the work-items that call a function together.
func Group(f *lib.Func) uint32 {
	if f.Scope == lib.SubGroup {
		return spv.ScopeSubgroup
	}
	return spv.ScopeWorkgroup
}

// Order returns the semantics of an atomic function that is told none.
func Order(f *lib.Func) uint32 {
	if f.Ordered {
		return spv.MemorySemanticsSequentiallyConsistent
	}
	return spv.MemorySemanticsRelaxed
}

// ImageShapes gives an image type's operands Dim, Depth and Arrayed.
var ImageShapes = [...][3]uint32{
	lang.Image1D: {spv.Dim1D, 0, 0}, lang.Image1DArray: {spv.Dim1D, 0, 1}, lang.Image1DBuffer: {spv.DimBuffer, 0, 0},
	lang.Image2D: {spv.Dim2D, 0, 0}, lang.Image2DArray: {spv.Dim2D, 0, 1}, lang.Image3D: {spv.Dim3D, 0, 0},
	lang.Image2DDepth: {spv.Dim2D, 1, 0}, lang.Image2DArrayDepth: {spv.Dim2D, 1, 1},
}

// A Choice is the instructions for one operation: on signed integers, on unsigned
// ones and on floating numbers. Those that are left out are the same as the first.
type Choice [3]spv.Op

// On returns the instruction for numbers of kind k.
func (c Choice) On(k types.Kind) spv.Op {
	switch {
	case k.IsFloat():
		return cmp.Or(c[2], c[0])
	case k.IsSigned():
		return c[0]
	}
	return cmp.Or(c[1], c[0])
}

// An Atomic is the form of an atomic function.
type Atomic struct {
	Choice
	Values uint8 // the arguments after the pointer, and before any order
}

// Atomics is zero for the other functions. A floating difference is a sum with the
// negated value.
var Atomics = [lib.NumOps]Atomic{
	lib.AtomicAdd:             {Choice{spv.OpAtomicIAdd, spv.OpAtomicIAdd, spv.OpAtomicFAddEXT}, 1},
	lib.AtomicSub:             {Choice{spv.OpAtomicISub, spv.OpAtomicISub, spv.OpAtomicFAddEXT}, 1},
	lib.AtomicMin:             {Choice{spv.OpAtomicSMin, spv.OpAtomicUMin, spv.OpAtomicFMinEXT}, 1},
	lib.AtomicMax:             {Choice{spv.OpAtomicSMax, spv.OpAtomicUMax, spv.OpAtomicFMaxEXT}, 1},
	lib.AtomicAnd:             {Choice{spv.OpAtomicAnd}, 1},
	lib.AtomicOr:              {Choice{spv.OpAtomicOr}, 1},
	lib.AtomicXor:             {Choice{spv.OpAtomicXor}, 1},
	lib.AtomicInc:             {Choice{spv.OpAtomicIIncrement}, 0},
	lib.AtomicDec:             {Choice{spv.OpAtomicIDecrement}, 0},
	lib.AtomicXchg:            {Choice{spv.OpAtomicExchange}, 1},
	lib.AtomicCmpxchg:         {Choice{spv.OpAtomicCompareExchange}, 2},
	lib.AtomicInit:            {Choice{spv.OpStore}, 1},
	lib.AtomicLoad:            {Choice{spv.OpAtomicLoad}, 0},
	lib.AtomicStore:           {Choice{spv.OpAtomicStore}, 1},
	lib.AtomicExchange:        {Choice{spv.OpAtomicExchange}, 1},
	lib.AtomicCompareExchange: {Choice{spv.OpAtomicCompareExchange}, 2},
	lib.AtomicFlagClear:       {Choice{spv.OpAtomicFlagClear}, 0},
	lib.AtomicFlagTestAndSet:  {Choice{spv.OpAtomicFlagTestAndSet}, 0},
}

// A Query is the built-in variable that a work-item function reads.
type Query struct {
	BuiltIn uint32
	Lanes   uint8 // 3 if the function takes a dimension
	Beyond  uint8 // its result for one past the third
}

// IsMask reports whether the variable is a ballot, of four words.
func (q Query) IsMask() bool {
	return spv.BuiltInSubgroupEqMask <= q.BuiltIn && q.BuiltIn <= spv.BuiltInSubgroupLtMask
}

// Queries is zero for the other functions.
var Queries = [lib.NumOps]Query{
	lib.GlobalID:             {spv.BuiltInGlobalInvocationId, 3, 0},
	lib.LocalID:              {spv.BuiltInLocalInvocationId, 3, 0},
	lib.GroupID:              {spv.BuiltInWorkgroupId, 3, 0},
	lib.GlobalOffset:         {spv.BuiltInGlobalOffset, 3, 0},
	lib.GlobalSize:           {spv.BuiltInGlobalSize, 3, 1},
	lib.LocalSize:            {spv.BuiltInWorkgroupSize, 3, 1},
	lib.EnqueuedLocalSize:    {spv.BuiltInEnqueuedWorkgroupSize, 3, 1},
	lib.NumGroups:            {spv.BuiltInNumWorkgroups, 3, 1},
	lib.WorkDim:              {spv.BuiltInWorkDim, 1, 0},
	lib.LocalLinearID:        {spv.BuiltInLocalInvocationIndex, 1, 0},
	lib.GlobalLinearID:       {spv.BuiltInGlobalLinearId, 1, 0},
	lib.SubGroupSize:         {spv.BuiltInSubgroupSize, 1, 0},
	lib.MaxSubGroupSize:      {spv.BuiltInSubgroupMaxSize, 1, 0},
	lib.SubGroupID:           {spv.BuiltInSubgroupId, 1, 0},
	lib.SubGroupLocalID:      {spv.BuiltInSubgroupLocalInvocationId, 1, 0},
	lib.NumSubGroups:         {spv.BuiltInNumSubgroups, 1, 0},
	lib.EnqueuedNumSubGroups: {spv.BuiltInNumEnqueuedSubgroups, 1, 0},
	lib.EqualMask:            {spv.BuiltInSubgroupEqMask, 1, 0},
	lib.AtLeastMask:          {spv.BuiltInSubgroupGeMask, 1, 0},
	lib.AboveMask:            {spv.BuiltInSubgroupGtMask, 1, 0},
	lib.AtMostMask:           {spv.BuiltInSubgroupLeMask, 1, 0},
	lib.BelowMask:            {spv.BuiltInSubgroupLtMask, 1, 0},
}

// QueryOf returns the function that reads a built-in variable, or nil.
func QueryOf(builtIn uint32) *lib.Func {
	for op := range lib.NumOps {
		if Queries[op].Lanes > 0 && Queries[op].BuiltIn == builtIn {
			return op.Funcs()[0]
		}
	}
	return nil
}
