package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/ir/opt"
	"github.com/cleat-go/cleat/internal/sys/lists"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// gather loads the pieces of c from any offsets, which it checks as a vector.
func (e *emitter) gather(c *cluster, p *place) []*ir.Value {
	if p.odd {
		return e.loadLanes(c)
	}
	if n := e.elements(c, p); n > 0 {
		return []*ir.Value{e.pick(c, p, n)}
	}
	vector := ir.I32.Vector()
	offsets, lanes := e.checkedOffsets(c, p)
	if e.fitsRegisters(c, p) {
		return []*ir.Value{e.lookUp(c, p, offsets)}
	}
	e.remark("gather: each work-item reads from an address of its own")
	offsets = e.Op(ir.OpAdd, e.Imm(ir.OpMul, offsets, p.scale), e.Func.Ramp(vector, p.step))
	each, n := c.pieces()
	e.Gathers = e.Gathers || !e.Block.Cold && n == 1
	// The machine's gather is at least short, which is what counts on a slow path.
	needsInstruction := e.Block.Cold || e.spec.Lenient || c.size == 3
	if n > 1 || !e.machine.Gathers && !needsInstruction {
		// Idle lanes read the start of the region, which has room since a running lane passed.
		at := e.spill(0, e.Select(lanes, offsets, e.Int(vector, 0)))
		out := e.readRows(ir.Rows{Count: n, Cell: each.cell, Indexed: true}, p.base, e.inFrame(at))
		out[0] = e.Extend(each.cell, out[0])
		return out
	}
	if c.size >= 4 || p.inFrame {
		return []*ir.Value{e.Extend(each.cell, e.Emit(ir.OpGather, each.typ.Vector(), 0, p.base, offsets, lanes))}
	}
	// A whole word is read, so near the end of the region it starts early.
	starts := e.Op(ir.OpMinS, offsets, e.Splat(e.Imm(ir.OpSub, e.Convert(ir.OpTrunc, ir.I32, p.length), 4)))
	words := e.Emit(ir.OpGather, vector, 0, p.base, starts, lanes)
	return []*ir.Value{e.Extend(each.cell, e.Op(ir.OpShrU, words, e.Imm(ir.OpShl, e.Op(ir.OpSub, offsets, starts), 3)))}
}

// checkedOffsets returns the offsets of c and the running lanes where they are
// in bounds. Any other running lane faults, unless the launch is lenient.
func (e *emitter) checkedOffsets(c *cluster, p *place) (offsets, lanes *ir.Value) {
	offsets, lanes = e.offset(c, ir.I32.Vector(), e.lowHalf), e.lanesOf(e.mask)
	if c.flags&ir.InBounds != 0 {
		return offsets, lanes
	}
	inside := e.inside(c, p, offsets)
	if e.spec.Lenient {
		return offsets, e.Op(ir.OpAnd, lanes, inside)
	}
	outside := e.Op(ir.OpAnd, lanes, e.Not(inside))
	passed := e.faultsUnless(e.Not(e.anyLane(outside)))
	e.spill(0, e.offset(c, ir.I64.Vector(), e.vector))
	e.trap(e.accessSite(c, true), e.laneBits(outside), e.base(c.region))
	e.Block = passed
	return offsets, lanes
}

// fitsRegisters reports whether c reads within one word of a table that is a
// few registers long.
func (e *emitter) fitsRegisters(c *cluster, p *place) bool {
	const registers = 4
	short := p.inFrame && p.step == 0 && p.length.IsConst() && p.length.Int() <= int64(4*registers*e.machine.Width)
	inWord := c.size <= 4 && c.size != 3 && e.aligned(c)
	return short && inWord && e.machine.Permutes && !e.spec.Lenient
}

// lookUp permutes each register of the table, and chooses among them by the
// higher bits of the offsets.
func (e *emitter) lookUp(c *cluster, p *place, offsets *ir.Value) *ir.Value {
	size := int64(4 * e.machine.Width)
	var choices []*ir.Value
	for at := int64(0); at < max(p.length.Int(), 1); at += size {
		lists.Push(&choices, e.Emit(ir.OpPermute, offsets.Type, 0, e.Imm(ir.OpAdd, p.base, at), e.Imm(ir.OpShrU, offsets, 2)))
	}
	word := choices[0]
	for i, x := range choices[1:] {
		word = e.Select(e.Op(ir.OpLtS, e.Int(offsets.Type, int64(i+1)*size-1), offsets), x, word)
	}
	if c.size < 4 {
		word = e.Op(ir.OpShrU, word, e.Imm(ir.OpShl, offsets, 3))
	}
	return e.Extend(c.cell(), word)
}

// lowHalf returns the low 32 bits of each lane of a source I64.
func (e *emitter) lowHalf(v *ir.Value) *ir.Value {
	vector := ir.I32.Vector()
	s := e.an.Shape(v)
	switch op := v.Op; {
	case s.Kind == shape.Exact:
		return e.Op(ir.OpAdd, e.Splat(e.Convert(ir.OpTrunc, ir.I32, e.base(v))), e.Func.Ramp(vector, s.Stride))
	case s.Kind == shape.Varying && !e.deferred[v.ID]: // all of it is there already
	case op.Is(ir.Extension):
		return e.vector(v.Args[0])
	case op.Is(ir.Wrapping) || v.HasImm(ir.OpShl) && v.Args[1].Aux < 32:
		return e.apply(v, vector, e.lowHalf)
	}
	return e.Convert(ir.OpTrunc, ir.I32, e.vector(v))
}

// inside returns the lanes for which c is in bounds. It compares 32 bits where
// they tell, which they do for all offsets but sums of unbounded indices.
func (e *emitter) inside(c *cluster, p *place, lowOffsets *ir.Value) *ir.Value {
	narrow := func(x *ir.Value) *ir.Value { return e.Splat(e.Convert(ir.OpTrunc, ir.I32, x)) }
	if c.flags&ir.Near != 0 || e.an.Facts.Range(c.members[0].Args[1]).Within(opt.Int32) {
		return e.Op(ir.OpLtU, lowOffsets, narrow(e.limit(p, c.size)))
	}
	x, factor := c.scaledIndex()
	if x == nil {
		return e.Op(ir.OpLtU, e.offset(c, ir.I64.Vector(), e.vector), e.Splat(e.limit(p, c.size)))
	}
	least := -c.start / factor // the least index whose offset is not negative
	if least*factor+c.start < 0 {
		least++
	}
	if x.Op == ir.OpZExt {
		least = max(least, 0)
	}
	// With that taken off, one unsigned comparison tests both ends.
	count := e.Imm(ir.OpDivU, e.limit(p, least*factor+c.start+c.size-factor+1), factor)
	return e.Op(ir.OpLtU, e.Imm(ir.OpSub, e.vector(x.Args[0]), least), narrow(count))
}
