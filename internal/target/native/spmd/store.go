package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// store writes c as whole vectors where its shape allows, and otherwise lane by lane.
func (e *emitter) store(c *cluster) {
	if e.Lanes == 1 || !e.together(c) {
		e.storeLanes(c)
		return
	}
	if e.movesByPitch(c) {
		e.storeRows(c)
		return
	}
	p, pieces := e.place(e.base(c.region), c.writes()), c.pieces()
	if e.indexShape(c).Kind == shape.Varying {
		if n := e.elements(c, p); n > 0 {
			e.deal(c, p, n)
		} else {
			e.storeLanes(c)
		}
		return
	}
	stride, cell := e.strideIn(c, p), pieces[0].cell
	whole, byLane := e.all(e.mask), func() { e.storeLanes(c) }
	rows := len(pieces) > 1 && max(stride, -stride) >= c.size
	switch {
	case rows, c.size == 3 && stride == 3:
		e.linear(c, p, c.size, whole, func(address *ir.Value, stride int64) { e.writeRows(c, address, stride) }, byLane)
	case len(pieces) > 1 || stride != c.size:
		byLane()
	case p.inFrame || cell >= ir.B32:
		e.linear(c, p, c.size, e.Bool(true), func(address *ir.Value, _ int64) { e.writeMasked(c, p, address) }, byLane)
	default:
		e.linear(c, p, c.size, e.Bool(true), func(address *ir.Value, _ int64) { e.writeCells(c, address) }, byLane)
	}
}

// writeMasked writes consecutive elements in the running lanes.
func (e *emitter) writeMasked(c *cluster, p place, address *ir.Value) {
	x, cell := e.pack(c, e.vector)[0], c.pieces()[0].cell
	whole := e.all(e.mask)
	alone := p.step != 0 && e.mask == e.entry && !p.borrowed // the idle lanes' private memory is no one's
	if alone {
		whole = e.Bool(true)
	}
	blend := func() { e.Write(cell, address, e.Select(e.lanesOf(e.mask), x, e.Read(x.Type, cell, address, 0)), 0) }
	if p.inFrame && e.mask.bits == nil && !alone {
		blend()
		return
	}
	e.IfElse(whole, func() { e.Write(cell, address, x, e.streamFlag(c)) }, func() {
		e.Block.Cold = e.Block.Cold || e.mask.bits != nil && !whole.IsConst()
		if p.inFrame {
			blend()
		} else {
			e.Emit(ir.OpWrite, ir.Void, uint64(cell), address, x, e.lanesOf(e.mask))
		}
	})
}

// streamFlag says whether c writes a large output that the kernel never reads.
func (e *emitter) streamFlag(c *cluster) ir.Flags {
	// Part of a cache line would take a slow way to memory.
	lines := c.size*int64(e.Lanes) >= 64 && e.indexShape(c).Stride == c.size
	output := c.region.IsConst() && e.Homes[c.region.Aux].Offset == 0 && !e.memory.Read(int(c.region.Aux))
	if lines && output && e.spec.Bulky && len(e.bodies) == 0 { // only the kernel's own way out would wait for them
		e.Streams = true
		if e.machine.Stream {
			return ir.Stream
		}
	}
	return 0
}

func (e *emitter) writeRows(c *cluster, address *ir.Value, stride int64) {
	words := e.pack(c, e.vector)
	rows := ir.Rows{Count: len(words), Cell: ir.CellOf(words[0].Type), Stride: int32(stride)}
	e.EmitFlags(ir.OpWriteRows, ir.Void, rows.Aux(), e.streamFlag(c), append([]*ir.Value{address}, words...)...)
}
