package ir

import (
	"fmt"
	"math/bits"
)

// A Promise is what the source says of one access, fence or barrier beyond what a CPU
// needs: a [Sync] if [Value.Synchronises], and otherwise a [Span]. The zero Promise is
// true of any value, so a pass that makes one need say nothing.
type Promise uint8

// A MemoryOrder is one of C11's.
type MemoryOrder uint8

// The orders. The first is the strongest.
const (
	SeqCst MemoryOrder = iota
	AcqRel
	Acquire
	Release
	Relaxed
	NumOrders
)

// A Scope is the work-items to which an operation is atomic, and for which it orders.
type Scope uint8

// The scopes, from the widest.
const (
	AllDevices Scope = iota // and the host
	Device
	WorkGroup
	SubGroup
	WorkItem
	NumScopes
)

// Memories is a set of kinds of memory, with the bits of OpenCL's cl_mem_fence_flags.
type Memories uint8

// The memories.
const (
	LocalMemory Memories = 1 << iota
	GlobalMemory
	ImageMemory
	AllMemories = LocalMemory | GlobalMemory | ImageMemory
)

// A Sync says how an atomic access, a fence or a barrier orders other accesses. A
// compare-and-swap has one order, which is enough for its failure too.
type Sync struct {
	Order  MemoryOrder
	Scope  Scope
	Covers Memories // those whose accesses it orders
}

// Promise encodes s, so that the strongest is zero.
func (s Sync) Promise() Promise {
	return Promise(uint8(s.Order)*uint8(NumScopes)+uint8(s.Scope))<<3 | Promise(AllMemories&^s.Covers)
}

// Synchronises reports whether v is an atomic access, a fence or a barrier.
func (v *Value) Synchronises() bool {
	return v.Op == OpFence || v.Op == OpBarrier || v.Op == OpMeet || v.Op.IsAccess() && v.Flags&Atomic != 0
}

// Sync decodes the promise of a value that synchronises.
func (v *Value) Sync() Sync {
	n := uint8(v.Promise >> 3)
	return Sync{MemoryOrder(n / uint8(NumScopes)), Scope(n % uint8(NumScopes)), AllMemories &^ Memories(v.Promise)}
}

// MaxWidth is the most bytes that a GPU moves at once, and MaxAlign the most that a
// [Span] tells of an alignment.
const (
	MaxWidth = 16
	MaxAlign = 128
)

// A Span places a load or a store in the bytes that the source moves as one: a vector, a
// struct, or a piece of one that is longer than [MaxWidth]. The span's other accesses may
// be gone, or never have been there, as at the end of a float3.
//
// It holds only where the access runs. A pass that makes one run where it did not, or
// with another address, must clear it.
type Span struct {
	Align int64 // of the span's first byte; a power of two
	Width int64 // a power of two, or 0 if the access is alone
	At    int64 // the access's offset in the span
}

// SpanOf returns the span of size bytes at an offset in an object, which is accessed
// whole and has the given length and alignment.
func SpanOf(offset, size, length, align int64) Span {
	width := min(int64(1)<<bits.Len64(uint64(max(length, size)-1)), MaxWidth)
	at := offset % width
	if size >= length || at+size > width {
		return Span{Align: AlignAt(align, offset)}
	}
	return Span{AlignAt(align, offset-at), width, at}
}

// AlignAt returns the alignment of what is offset bytes from a place with the given one.
func AlignAt(align, offset int64) int64 {
	both := max(align, 1) | offset
	return both & -both
}

// Promise encodes s. The top bit of Width|At is the width.
func (s Span) Promise() Promise {
	return Promise(bits.TrailingZeros64(uint64(s.Align|MaxAlign)))<<5 | Promise(s.Width|s.At)
}

// Span decodes the promise of a load or store that is not atomic.
func (v *Value) Span() Span {
	low := uint8(v.Promise) & 31
	width := uint8(1) << bits.Len8(low) >> 1
	return Span{1 << (v.Promise >> 5), int64(width), int64(low - width)}
}

// Align returns the alignment that is promised for the address of the access v.
func (v *Value) Align() int64 {
	if v.Synchronises() {
		return v.Cell().Size()
	}
	s := v.Span()
	return AlignAt(s.Align, s.At)
}

// MergeSpan makes the plain access v stand for w too, which ran on another way.
func (v *Value) MergeSpan(w *Value) {
	if v.Promise != w.Promise {
		v.Promise = Span{Align: min(v.Align(), w.Align())}.Promise()
	}
}

// LoadIn is [Builder.Load] with a span.
//
//go:noinline
func (b *Builder) LoadIn(s Span, t Type, c Cell, p Pointer, flags Flags) *Value {
	v := b.Load(t, c, p, flags)
	v.Promise = s.Promise()
	return v
}

// StoreIn is [Builder.Store] with a span.
//
//go:noinline
func (b *Builder) StoreIn(s Span, c Cell, p Pointer, x *Value, flags Flags) {
	b.EmitFlags(OpStore, Void, uint64(c), flags, p.Region, p.Offset, x).Promise = s.Promise()
}

// Synchronise adds an OpFence, an OpBarrier or an OpMeet.
//
//go:noinline
func (b *Builder) Synchronise(op Op, s Sync) { b.Emit(op, Void, 0).Promise = s.Promise() }

// PromiseText returns v's promise as a listing has it, or "" if it is zero:
//
//	sync.acquire.device.lg    the order, the scope, and local and global memory
//	span.16.16.4              aligned to 16, 16 wide, at 4
//	span.4                    aligned to 4, and alone
func (v *Value) PromiseText() string {
	switch s := v.Span(); {
	case v.Promise == 0:
		return ""
	case v.Synchronises() && v.Sync().Order < NumOrders:
		sync := v.Sync()
		return "sync." + orderNames[sync.Order] + "." + scopeNames[sync.Scope] + "." + memoryNames[sync.Covers]
	case s.Width == 0:
		return fmt.Sprintf("span.%d", s.Align)
	default:
		return fmt.Sprintf("span.%d.%d.%d", s.Align, s.Width, s.At)
	}
}

var (
	orderNames  = [NumOrders]string{"seqcst", "acqrel", "acquire", "release", "relaxed"}
	scopeNames  = [NumScopes]string{"all", "device", "group", "subgroup", "item"}
	memoryNames = [AllMemories + 1]string{"none", "l", "g", "lg", "i", "li", "gi", "lgi"}
)

// keepsPromise reports whether v is an operation that can have its promise.
func keepsPromise(v *Value) bool {
	switch {
	case v.Promise == 0:
		return true
	case v.Synchronises():
		order := v.Sync().Order
		acquires, releases := order == Acquire || order == AcqRel, order == Release || order == AcqRel
		return order < NumOrders && !(v.Op == OpLoad && releases) && !(v.Op == OpStore && acquires)
	case v.Op == OpLoad || v.Op == OpStore:
		s := v.Span()
		return s.Width == 0 || s.Width > 1 && s.At+v.Cell().Size() <= s.Width
	}
	return false
}
