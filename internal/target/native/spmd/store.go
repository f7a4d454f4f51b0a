package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/sys/lists"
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
	p := e.placeOf(c)
	if e.indexShape(c).Kind == shape.Varying {
		if n := e.elements(c, p); n > 0 {
			e.deal(c, p, n)
		} else {
			e.storeLanes(c)
		}
		return
	}
	_, n := c.pieces()
	stride, also := e.strideIn(c, p), e.all(e.mask)
	rows := n > 1 && max(stride, -stride) >= c.size || c.size == 3 && stride == 3
	if !rows && (n > 1 || stride != c.size) {
		e.storeLanes(c)
		return
	}
	if !rows { // only rows need all lanes to be running
		also = e.Bool(true)
	}
	address, f := e.linear(c, p, c.size, also)
	if rows {
		e.writeRows(c, address, stride)
	} else {
		e.writeMasked(c, p, address)
	}
	if e.divert(f) {
		e.storeLanes(c)
		e.join(f)
	}
}

// writeMasked writes consecutive elements in the running lanes.
func (e *emitter) writeMasked(c *cluster, p *place, address *ir.Value) {
	x, cell := e.pack(c, e.vector)[0], c.cell()
	whole := e.all(e.mask)
	alone := p.step != 0 && e.mask == e.entry && !p.borrowed // the idle lanes' private memory is no one's
	if alone {
		whole = e.Bool(true)
	}
	if p.inFrame && e.mask.bits == nil && !alone {
		e.blend(cell, address, x)
		return
	}
	e.IfElse(whole, func() { e.Write(cell, address, x, e.streamFlag(c)) }, func() {
		e.Block.Cold = e.Block.Cold || e.mask.bits != nil && !whole.IsConst()
		switch {
		case p.inFrame:
			e.blend(cell, address, x)
		case cell >= ir.B32 || e.machine.MaskRegs:
			e.Emit(ir.OpWrite, ir.Void, uint64(cell), address, x, e.lanesOf(e.mask))
		default: // no instruction masks bytes or shorts
			e.Write(cell, e.inTemp(0), x, 0)
			e.copyRunning(cell, address)
		}
	})
}

// blend writes the running lanes of x, and puts back what the others had.
func (e *emitter) blend(cell ir.Cell, address, x *ir.Value) {
	e.Write(cell, address, e.Select(e.lanesOf(e.mask), x, e.Read(x.Type, cell, address, 0)), 0)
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
	e.EmitFlags(ir.OpWriteRows, ir.Void, rows.Aux(), e.streamFlag(c), lists.Concat([]*ir.Value{address}, words)...)
}
