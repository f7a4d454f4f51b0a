package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// readAskew is the slow path of a linear load. Where that is of consecutive bytes or shorts, it
// reads them as if the shape held, and then mends the few lanes that differ, as at the edge of
// a picture. A gather would be long, as there are many lanes.
func (e *emitter) readAskew(c *cluster, p place) []*ir.Value {
	cell, vector := c.leader.Cell(), ir.I32.Vector()
	consecutive := len(c.members) == 1 && p.step == 0 && e.strideIn(c, p) == c.size
	if cell >= ir.B32 || !consecutive || e.spec.Lenient || c.flags&ir.Volatile != 0 {
		return e.gather(c, p)
	}
	left, running := e.Let(e.bitsOf(e.mask)), e.mask
	if index := c.index; e.an.Shape(index).Kind == shape.Guarded {
		if x, _ := c.scaledIndex(); x != nil && !p.odd { // the bounds cover its wrapping, as for the guard
			index = x.Args[0]
		}
		offset := e.offset(c, ir.I64, e.base)
		e.If(e.fits(p, offset, c.size*int64(e.Lanes), false), func() {
			e.Write(cell, e.inFrame(e.Temp(0)), e.Read(vector, cell, e.Op(ir.OpAdd, p.base, offset), 0), 0)
			straight := e.Op(ir.OpAdd, e.Splat(e.base(index)), e.Func.Ramp(index.Type.Vector(), e.an.Shape(index).Stride))
			e.Set(left, e.Op(ir.OpAnd, e.Get(left), e.bitsOf(&mask{vector: e.Op(ir.OpNe, e.vector(index), straight)})))
		})
	}
	e.mask = &mask{bits: e.Get(left)}
	e.If(e.any(e.mask), func() {
		e.eachLane(func(l lane) {
			e.checked(c, l, func(address *ir.Value) {
				e.Write(cell, e.Op(ir.OpAdd, e.inFrame(e.Temp(0)), e.Imm(ir.OpMul, l.index, c.size)), e.Read(ir.I32, cell, address, 0), 0)
			})
		}, c.region, c.index)
	})
	e.mask = running
	return []*ir.Value{e.Read(vector, cell, e.inFrame(e.Temp(0)), 0)}
}

// writeCells writes consecutive bytes or shorts in the running lanes.
func (e *emitter) writeCells(c *cluster, address *ir.Value) {
	x, cell := e.pack(c, e.vector)[0], c.pieces()[0].cell
	whole := e.all(e.mask)
	e.IfElse(whole, func() { e.Write(cell, address, x, e.streamFlag(c)) }, func() {
		e.Block.Cold = e.Block.Cold || e.mask.bits != nil && !whole.IsConst()
		if e.machine.MaskRegs {
			e.Emit(ir.OpWrite, ir.Void, uint64(cell), address, x, e.lanesOf(e.mask))
			return
		}
		e.Write(cell, e.inFrame(e.Temp(0)), x, 0)
		e.copyRunning(cell, address)
	})
}

// copyRunning copies the running lanes' cells from the first temporary. If the mask follows
// from ids, they are mostly side by side, and eight bytes go at once where they can.
func (e *emitter) copyRunning(cell ir.Cell, to *ir.Value) {
	left, several := e.Let(e.bitsOf(e.mask)), e.Int(ir.I64, 1<<(8/cell.Size())-1)
	e.DoWhile(func() *ir.Value {
		bits := e.Get(left)
		lane := e.Unary(ir.OpCtz, bits)
		move := func(t ir.Type, c ir.Cell, rest *ir.Value) {
			offset := e.Imm(ir.OpMul, lane, cell.Size())
			e.Write(c, e.Op(ir.OpAdd, to, offset), e.Read(t, c, e.Op(ir.OpAdd, e.inFrame(e.Temp(0)), offset), 0), 0)
			e.Set(left, rest)
		}
		run := e.Op(ir.OpShl, several, lane)
		together := e.Op(ir.OpAnd, e.Bool(e.mask.bits != nil), e.Op(ir.OpEq, e.Op(ir.OpAnd, e.Op(ir.OpShrU, bits, lane), several), several))
		e.IfElse(together, func() { move(ir.I64, ir.B64, e.Op(ir.OpXor, bits, run)) },
			func() { move(ir.I32, cell, e.Op(ir.OpAnd, bits, e.Imm(ir.OpAdd, bits, -1))) })
		return e.Imm(ir.OpNe, e.Get(left), 0)
	})
}

// lanesForCells returns the lanes that fill a register with bytes, if most of the kernel's
// accesses are to bytes or shorts that lie side by side; else 0. Its registers then go
// further than its values suggest.
func (k *Kernel) lanesForCells(width int) int {
	var all, narrow int
	for _, p := range k.Phases {
		var an *shape.Analysis
		for v := range p.Values() {
			if !v.Op.IsAccess() {
				continue
			}
			if an == nil && v.Cell() < ir.B32 {
				an = shape.Analyse(p.Func, p.Nest, width, k.along)
			}
			all++
			if v.Cell() >= ir.B32 {
				continue
			}
			switch s := an.Shape(v.Args[1]); {
			case s.Uniform():
				all--
			case s.Kind != shape.Varying && s.Stride == v.Cell().Size():
				narrow++
			}
		}
	}
	if 3*narrow < 2*all || narrow == 0 || k.spec.Local[0]%int64(4*width) != 0 {
		return 0
	}
	return 4 * width
}

// spreadLanes returns the lanes to try first for the iterations of f's loops.
func spreadLanes(f *ir.Func, width int) int {
	const usual = 32
	nest := f.Loops()
	for v := range f.Values() {
		if v.Op == ir.OpStore && v.Cell().Size() == 1 && nest.Of(v.Block) != nil {
			return max(usual, 4*width)
		}
	}
	return usual
}
