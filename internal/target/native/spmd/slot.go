package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/spmd/phase"
)

// A slot that the group shares is a variable. Any other is an array in the frame, in
// which a uniform value has only the place of each vector's first lane.

func (e *emitter) restoreSlot(v *ir.Value) *ir.Value {
	if e.Slots[v.Aux].Shared {
		return e.restore[v.Aux]
	}
	return e.readBack(e.heldType(v), e.slotAddress(v))
}

// keepSlot needs no mask at a barrier: lanes that are elsewhere make that a fault.
func (e *emitter) keepSlot(v, x *ir.Value) {
	s := e.Slots[v.Aux]
	cell := ir.CellOf(s.Type)
	switch {
	case s.Shared:
		e.Set(e.shared[v.Aux], e.agreed(v, x))
	case s.Uniform || e.Lanes == 1:
		e.Write(cell, e.slotAddress(v), e.storable(e.agreed(v, x)), 0)
	default:
		at, lanes := e.slotAddress(v), e.storable(e.vector(x))
		if s.Partial && e.mask != e.entry {
			lanes = e.Select(e.lanesOf(e.mask), lanes, e.Read(lanes.Type, cell, at, 0))
		}
		e.Write(cell, at, lanes, 0)
	}
}

// agreed returns the one x that the running lanes give to the keep v.
func (e *emitter) agreed(v, x *ir.Value) *ir.Value {
	if e.an.Uniform(x) {
		return e.base(x)
	}
	// The analysis of this phase alone cannot see that it is uniform.
	lanes, lane := e.vector(x), e.Int(ir.I64, 0)
	if e.Slots[v.Aux].Lodged {
		lane = e.Unary(ir.OpCtz, e.bitsOf(e.mask))
	}
	first := e.readBack(laneType(x.Type), e.element(e.spill(0, lanes), x.Type, lane))
	if v.Aux == phase.NextSlot {
		others := e.Op(ir.OpAnd, e.lanesOf(e.mask), e.Op(ir.OpNe, lanes, e.Splat(first)))
		passed := e.faultsUnless(e.Not(e.anyLane(others)))
		bits := e.laneBits(others)
		other := e.readBack(ir.I32, e.element(e.Temp(0), ir.I32, e.Unary(ir.OpCtz, bits)))
		e.trapDivergence(bits, e.Op(ir.OpMaxS, first, other))
		e.Block = passed
	}
	return first
}

// slotAddress returns where lane 0 has the slot that v keeps or restores.
func (e *emitter) slotAddress(v *ir.Value) *ir.Value {
	return e.element(e.SlotOffsets[v.Aux], e.Slots[v.Aux].Type, e.firstCopy())
}
