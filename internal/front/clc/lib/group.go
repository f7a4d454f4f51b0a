package lib

import (
	"math"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
)

// MaxGroupSize is the largest work-group that the work-group functions can serve.
const MaxGroupSize = 1024

// A fold is an associative operation, by which a group combines its values.
type fold struct {
	signed, unsigned, float ir.Op
}

var (
	least    = fold{ir.OpMinS, ir.OpMinU, ir.OpFMin}
	greatest = fold{ir.OpMaxS, ir.OpMaxU, ir.OpFMax}
	both     = fold{ir.OpAnd, ir.OpAnd, 0}
	either   = fold{ir.OpOr, ir.OpOr, 0}
	parity   = fold{ir.OpXor, ir.OpXor, 0}
)

func (f fold) emit(s *site) Value {
	if s.Scope == SubGroup {
		return Value{s.combineLanes(f, s.args[0][0])}
	}
	return Value{s.collect(f, s.args[0][0])}
}

// A vote folds whether each value is not zero.
type vote fold

func (v vote) emit(s *site) Value {
	b := s.B
	holds := b.Imm(ir.OpNe, s.args[0][0], 0)
	switch whole := s.Scope == SubGroup && s.Scan == Reduce; {
	case whole && v.signed == ir.OpAnd:
		return truth(b, s.inNone(b.Not(holds)))
	case whole && v.signed == ir.OpOr:
		return truth(b, b.Not(s.inNone(holds)))
	}
	s.args = append([]Value{truth(b, holds)}, s.args[1:]...)
	return Value{b.Imm(ir.OpAnd, fold(v).emit(s)[0], 1)}
}

// combine adds x to a total.
func (f fold) combine(s *site, total, x *ir.Value) *ir.Value {
	b, first, second := s.B, total, x
	if f.signed.Is(ir.Extreme) { // a minimum or maximum passes over a NaN that comes first
		first, second = x, total
	}
	switch {
	case s.kind.IsInteger():
		return b.Op(s.bySign(f.signed, f.unsigned), first, second)
	case s.kind == types.Half:
		return Convert(b, b.Apply(f.float, convertAll(b, Value{first, second}, types.Half, types.Float)...), types.Float, types.Half)
	}
	return b.Op(f.float, first, second)
}

// identity returns the value that changes no total.
func (f fold) identity(s *site) *ir.Value {
	lo, hi := limits(s.kind)
	integer, floating := int64(0), 0.0
	switch f.signed {
	case ir.OpMinS:
		integer, floating = int64(hi), math.Inf(1)
	case ir.OpMaxS:
		integer, floating = lo, math.Inf(-1)
	case ir.OpMul:
		integer, floating = 1, 1
	case ir.OpAnd:
		integer = -1
	}
	if s.kind.IsFloat() {
		return Convert(s.B, s.B.Float(ir.F32, floating), types.Float, s.kind)
	}
	return s.B.Int(Types[s.kind], integer)
}

// slot returns the place of work-item i in the local memory through which a
// group exchanges values.
func (s *site) slot(i *ir.Value) ir.Pointer {
	if f := s.B.Func; s.exchange == 0 {
		items := int64(f.GroupSize[0] * f.GroupSize[1] * f.GroupSize[2])
		if items == 0 {
			items = MaxGroupSize
		}
		s.exchange = f.AddRegion(ir.Region{Name: "work-group function", Space: lang.Local, Origin: ir.Scratch, Size: 8 * items, Align: 8, ElemSize: 8})
	}
	return s.B.Index(s.B.Base(s.exchange), i, int64(s.kind.Size()))
}

// collect combines the group's values of x. The first work-item does it for
// all, in order, so that a floating sum is the same on every engine.
func (s *site) collect(f fold, x *ir.Value) *ir.Value {
	b, c := s.B, Cells[s.kind]
	id, size := localLinearID(b), groupSize(b)
	b.StoreIn(natural(s.kind), c, s.slot(id), x, 0)
	s.wait(ir.LocalMemory)
	b.If(b.Imm(ir.OpEq, id, 0), func() {
		total := b.Let(f.identity(s))
		countUp(b, b.Int(ir.I64, 0), size, b.Int(ir.I64, 1), func(i *ir.Value) {
			before := b.Get(total)
			after := f.combine(s, before, b.LoadIn(natural(s.kind), x.Type, c, s.slot(i), 0))
			b.Set(total, after)
			if s.Scan == Exclusive {
				after = before
			}
			b.StoreIn(natural(s.kind), c, s.slot(i), after, 0)
		})
	})
	if s.Scan == Reduce {
		id = b.Imm(ir.OpSub, size, 1)
	}
	return s.receive(id)
}

// receive reads slot i between two barriers.
func (s *site) receive(i *ir.Value) *ir.Value {
	s.wait(ir.LocalMemory)
	v := s.B.LoadIn(natural(s.kind), Types[s.kind], Cells[s.kind], s.slot(i), 0)
	s.wait(ir.LocalMemory)
	return v
}

func broadcast(s *site) Value {
	b, first := s.B, s.B.Int(ir.I64, 0)
	sender := linear(b, ir.OpLocalSize, func(d int) *ir.Value {
		if 1+d < len(s.args) {
			return s.args[1+d][0]
		}
		return first
	})
	b.If(b.Op(ir.OpEq, localLinearID(b), sender), func() { b.StoreIn(natural(s.kind), Cells[s.kind], s.slot(first), s.args[0][0], 0) })
	return Value{s.receive(first)}
}

// countUp builds a loop whose unsigned counter goes from start to just below end.
func countUp(b *ir.Builder, start, end, step *ir.Value, body func(i *ir.Value)) {
	counter := b.Let(start)
	b.If(b.Op(ir.OpLtU, start, end), func() {
		b.DoWhile(func() *ir.Value {
			i := b.Get(counter)
			body(i)
			next := b.Op(ir.OpAdd, i, step)
			b.Set(counter, next)
			return b.Op(ir.OpLtU, next, end)
		})
	})
}
