package spmd

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/spmd/shape"
)

// copyRunning copies the running lanes' cells from the first temporary. If the mask follows
// from ids, they are mostly side by side, and eight bytes go at once where they can.
func (e *emitter) copyRunning(cell ir.Cell, to *ir.Value) {
	left, several := e.Let(e.bitsOf(e.mask)), e.Int(ir.I64, 1<<(8/cell.Size())-1)
	e.DoWhile(func() *ir.Value {
		bits := e.Get(left)
		lane := e.Unary(ir.OpCtz, bits)
		move := func(t ir.Type, c ir.Cell, rest *ir.Value) {
			offset := e.Imm(ir.OpMul, lane, cell.Size())
			e.Write(c, e.Op(ir.OpAdd, to, offset), e.Read(t, c, e.Op(ir.OpAdd, e.inTemp(0), offset), 0), 0)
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
		for _, b := range p.Blocks {
			for _, v := range b.Values {
				if !v.Op.IsAccess() {
					continue
				}
				if an == nil && v.Cell() < ir.B32 {
					an = p.Analyse(width, k.along)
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
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.OpStore && v.Cell().Size() == 1 && nest.Of(v.Block) != nil {
				return max(usual, 4*width)
			}
		}
	}
	return usual
}
