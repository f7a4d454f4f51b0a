package lib

import (
	"math"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
)

// MaxGroupSize is the largest work-group that the work-group functions can serve.
const MaxGroupSize = 1024

// scan says which work-items' values a collective function combines.
type scan uint8

const (
	reduce    scan = iota // all
	inclusive             // up to the caller's
	exclusive             // before the caller's
)

// fold is an associative operation on the generic type.
type fold struct {
	name     string
	combine  func(s *site, x, y *ir.Value) *ir.Value
	identity func(s *site) *ir.Value
}

func (t table) addGroup() {
	sum := fold{"add", groupAdd, func(s *site) *ir.Value { return s.B.Func.Const(irType(s.kind), 0) }}
	least := fold{"min", groupMin, func(s *site) *ir.Value { return extreme(s, 1) }}
	greatest := fold{"max", groupMax, func(s *site) *ir.Value { return extreme(s, -1) }}
	add := func(name, sig string, emit emitter) {
		t.addForm(name, form{sig, ints32 | ints64 | floats, scalarOnly, emit})
	}
	own := func(s *site) Value { return s.args[0] }
	for _, f := range []fold{sum, least, greatest} {
		for how, name := range [...]string{"reduce_", "scan_inclusive_", "scan_exclusive_"} {
			add("work_group_"+name+f.name, "T T", func(s *site) Value {
				return Value{s.collect(f, scan(how), s.args[0][0])}
			})
		}
		add("sub_group_reduce_"+f.name, "T T", own)
		add("sub_group_scan_inclusive_"+f.name, "T T", own)
		add("sub_group_scan_exclusive_"+f.name, "T T", func(s *site) Value { return Value{f.identity(s)} })
	}
	add("work_group_broadcast", "T T ulong | ulong ulong", broadcast)
	add("sub_group_broadcast", "T T uint", own)

	holds := func(s *site) Value { return truth(s.B, s.B.Imm(ir.OpNe, s.args[0][0], 0)) }
	for name, f := range map[string]fold{"all": least, "any": greatest} {
		t.add("sub_group_"+name, "int int", concrete, holds)
		t.add("work_group_"+name, "int int", concrete, func(s *site) Value {
			return Value{s.collect(f, reduce, holds(s)[0])}
		})
	}
}

func groupAdd(s *site, x, y *ir.Value) *ir.Value { return s.arithmetic(ir.OpAdd, ir.OpFAdd, x, y) }

func groupMin(s *site, x, y *ir.Value) *ir.Value {
	return s.arithmetic(s.bySign(ir.OpMinS, ir.OpMinU), ir.OpFMin, y, x)
}

func groupMax(s *site, x, y *ir.Value) *ir.Value {
	return s.arithmetic(s.bySign(ir.OpMaxS, ir.OpMaxU), ir.OpFMax, y, x)
}

// arithmetic applies the op that suits the generic type.
func (s *site) arithmetic(integer, floating ir.Op, x, y *ir.Value) *ir.Value {
	switch b := s.B; {
	case s.kind.IsInteger():
		return b.Op(integer, x, y)
	case s.kind == types.Half:
		x, y = Convert(b, x, types.Half, types.Float), Convert(b, y, types.Half, types.Float)
		return Convert(b, b.Op(floating, x, y), types.Float, types.Half)
	}
	return s.B.Op(floating, x, y)
}

// extreme returns the generic type's greatest value, or its least if sign < 0.
func extreme(s *site, sign int) *ir.Value {
	if s.kind.IsFloat() {
		return Convert(s.B, s.B.Float(ir.F32, math.Inf(sign)), types.Float, s.kind)
	}
	lo, hi := limits(s.kind)
	if sign < 0 {
		return s.B.Int(irType(s.kind), lo)
	}
	return s.B.Int(irType(s.kind), int64(hi))
}

// slot returns the place of work-item i in the local memory through which a
// group exchanges values.
func (s *site) slot(i *ir.Value) ir.Pointer {
	if f := s.B.Func; s.exchange == 0 {
		items := int64(f.GroupSize[0] * f.GroupSize[1] * f.GroupSize[2])
		if items == 0 {
			items = MaxGroupSize
		}
		s.exchange = f.AddRegion(ir.Region{Name: "work-group function", Space: ir.Local, Origin: ir.Scratch, Size: 8 * items, ElemSize: 8})
	}
	return s.B.Index(s.B.Base(s.exchange), i, int64(s.kind.Size()))
}

// collect combines the group's values of x. The first work-item does it for
// all, in order, so that a floating sum is the same on every engine.
func (s *site) collect(f fold, how scan, x *ir.Value) *ir.Value {
	b, c := s.B, cell(s.kind)
	id, size := localLinearID(b), volume(b, ir.OpLocalSize)
	b.Store(c, s.slot(id), x, 0)
	b.Emit(ir.OpBarrier, ir.Void, 0)
	b.If(b.Imm(ir.OpEq, id, 0), func() {
		total := b.Func.NewVar(x.Type)
		b.Set(total, f.identity(s))
		countUp(b, b.Int(ir.I64, 0), size, b.Int(ir.I64, 1), func(i *ir.Value) {
			before := b.Get(total)
			after := f.combine(s, before, b.Load(x.Type, c, s.slot(i), 0))
			b.Set(total, after)
			if how == exclusive {
				after = before
			}
			b.Store(c, s.slot(i), after, 0)
		})
	})
	if how == reduce {
		id = b.Imm(ir.OpSub, size, 1)
	}
	return s.receive(id)
}

// receive reads slot i between two barriers.
func (s *site) receive(i *ir.Value) *ir.Value {
	s.B.Emit(ir.OpBarrier, ir.Void, 0)
	v := s.B.Load(irType(s.kind), cell(s.kind), s.slot(i), 0)
	s.B.Emit(ir.OpBarrier, ir.Void, 0)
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
	b.If(b.Op(ir.OpEq, localLinearID(b), sender), func() { b.Store(cell(s.kind), s.slot(first), s.args[0][0], 0) })
	return Value{s.receive(first)}
}

// countUp builds a loop whose unsigned counter goes from start to just below end.
func countUp(b *ir.Builder, start, end, step *ir.Value, body func(i *ir.Value)) {
	counter := b.Func.NewVar(start.Type)
	b.Set(counter, start)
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
