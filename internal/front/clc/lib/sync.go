package lib

import "github.com/cleat-go/cleat/internal/ir"

// These are indexed by the values of OpenCL C's memory_order and memory_scope.
var (
	orders = [...]ir.MemoryOrder{ir.Relaxed, ir.Acquire, ir.Acquire, ir.Release, ir.AcqRel, ir.SeqCst}
	scopes = [...]ir.Scope{ir.WorkItem, ir.WorkGroup, ir.Device, ir.AllDevices, ir.SubGroup}
)

const buffers = ir.LocalMemory | ir.GlobalMemory

// order returns the one that argument a names. Here and in the next two, the strongest
// stands for what is not a constant.
func (s *site) order(a int) ir.MemoryOrder {
	if x := s.args[a][0]; x.IsConst() && x.Aux < uint64(len(orders)) {
		return orders[x.Aux]
	}
	return ir.SeqCst
}

// scope returns the one that argument a names, if the call has so many.
func (s *site) scope(a int, otherwise ir.Scope) ir.Scope {
	if a >= len(s.args) {
		return otherwise
	}
	if x := s.args[a][0]; x.IsConst() && x.Aux < uint64(len(scopes)) {
		return scopes[x.Aux]
	}
	return ir.AllDevices
}

// memories returns those that the first argument names.
func (s *site) memories() ir.Memories {
	if x := s.args[0][0]; x.IsConst() {
		return ir.Memories(x.Aux) & ir.AllMemories
	}
	return ir.AllMemories
}

// A fence is one of OpenCL C 1.x, which later versions define as reaching the group.
type fence ir.MemoryOrder

func (order fence) emit(s *site) Value {
	s.B.Synchronise(ir.OpFence, ir.Sync{Order: ir.MemoryOrder(order), Scope: ir.WorkGroup, Covers: s.memories()})
	return nil
}

func workItemFence(s *site) Value {
	s.B.Synchronise(ir.OpFence, ir.Sync{Order: s.order(1), Scope: s.scope(2, ir.AllDevices), Covers: s.memories()})
	return nil
}

func barrier(s *site) Value {
	if s.Scope == SubGroup {
		return subGroupBarrier(s)
	}
	s.B.Synchronise(ir.OpBarrier, ir.Sync{Order: ir.AcqRel, Scope: s.scope(1, ir.WorkGroup), Covers: s.memories()})
	return nil
}

func subGroupBarrier(s *site) Value {
	sync := ir.Sync{Order: ir.AcqRel, Scope: s.scope(1, ir.SubGroup), Covers: s.memories()}
	// One thread runs a group, so only a wider scope needs the processor's fence.
	if sync.Scope < ir.WorkGroup || s.SubGroupSize == 1 {
		s.B.Synchronise(ir.OpFence, sync)
	}
	if s.SubGroupSize > 1 {
		s.B.Synchronise(ir.OpMeet, sync)
	}
	return nil
}

// wait is a barrier within a function of the whole group.
//
//go:noinline
func (s *site) wait(covers ir.Memories) {
	s.B.Synchronise(ir.OpBarrier, ir.Sync{Order: ir.AcqRel, Scope: ir.WorkGroup, Covers: covers})
}

func waitForCopies(s *site) Value {
	s.wait(buffers)
	return nil
}

// atomicSync returns what the call of an atomic function asks for. Those of OpenCL C 1.x
// order nothing.
func (s *site) atomicSync() ir.Sync {
	sync := ir.Sync{Order: ir.Relaxed, Scope: ir.Device}
	if s.Ordered {
		sync.Order = ir.SeqCst
	}
	if s.Explicit {
		at := 2 // after the pointer and a value
		switch s.Op {
		case AtomicLoad, AtomicFlagClear, AtomicFlagTestAndSet:
			at = 1
		case AtomicCompareExchange:
			at = 3
		}
		sync.Order = s.order(at)
		if s.Op == AtomicCompareExchange {
			at++
			sync.Order = bothOrders(sync.Order, s.order(at))
		}
		sync.Scope = s.scope(at+1, ir.Device)
	}
	if sync.Order != ir.Relaxed {
		sync.Covers = buffers
	}
	return sync
}

// bothOrders returns the weakest order that is as strong as a and as b.
func bothOrders(a, b ir.MemoryOrder) ir.MemoryOrder {
	if min(a, b) == ir.Acquire && max(a, b) == ir.Release {
		return ir.AcqRel
	}
	return min(a, b)
}

// atomic updates the object that the first argument points to.
func (s *site) atomic(op ir.AtomicOp, x *ir.Value, expected ...*ir.Value) *ir.Value {
	v := s.B.Atomic(op, s.pointer(0), x, expected...)
	v.Promise = s.atomicSync().Promise()
	return v
}

// atomicRead reads that object as a t.
func (s *site) atomicRead(t ir.Type, sync ir.Sync) *ir.Value {
	if sync.Order == ir.Release || sync.Order == ir.AcqRel { // which C leaves undefined for a load
		sync.Order = ir.SeqCst
	}
	v := s.B.Load(t, Cells[s.kind], s.pointer(0), ir.Volatile|ir.Atomic)
	v.Promise = sync.Promise()
	return v
}
