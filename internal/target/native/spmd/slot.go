package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/spmd/phase"
)

// A slot that the group shares is a variable. Any other is an array in the frame.

func (e *emitter) restoreSlot(v *ir.Value) *ir.Value {
	if e.Slots[v.Aux].Shared {
		return e.restore[v.Aux]
	}
	return e.readBack(e.heldType(v), e.slotAddress(v))
}

// keepSlot needs no mask: lanes that are elsewhere make the barrier a fault.
func (e *emitter) keepSlot(v, x *ir.Value) {
	s := e.Slots[v.Aux]
	switch {
	case s.Shared && e.an.Uniform(x):
		e.Set(e.shared[v.Aux], e.base(x))
	case s.Shared: // the analysis of this phase alone cannot see that it is uniform
		lanes := e.vector(x)
		first := e.readBack(laneType(x.Type), e.inFrame(e.spill(0, lanes)))
		e.Set(e.shared[v.Aux], first)
		if v.Aux == phase.NextSlot {
			others := &mask{vector: e.Op(ir.OpAnd, e.lanesOf(e.mask), e.Op(ir.OpNe, lanes, e.Splat(first)))}
			e.divergesUnless(e.Not(e.any(others)), func() (_, _ *ir.Value) {
				bits := e.bitsOf(others)
				other := e.readBack(ir.I32, e.element(e.Temp(0), ir.I32, e.Op(ir.OpCtz, bits)))
				return bits, e.Op(ir.OpMaxS, first, other)
			})
		}
	case e.Lanes == 1:
		e.Write(ir.CellOf(s.Type), e.slotAddress(v), e.storable(e.base(x)), 0)
	default:
		e.Write(ir.CellOf(s.Type), e.slotAddress(v), e.storable(e.vector(x)), 0)
	}
}

// slotAddress returns where lane 0 has the slot that v keeps or restores.
func (e *emitter) slotAddress(v *ir.Value) *ir.Value {
	return e.element(e.SlotOffsets[v.Aux], e.Slots[v.Aux].Type, e.item[ir.InGroup])
}
