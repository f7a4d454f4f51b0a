package lib

import (
	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
)

// toSpace gives a pointer that points into the space, and null for any other.
func toSpace(s *site) Value {
	b, p, null, ok := s.B, s.pointer(0), s.B.Base(0), s.pointsInto(s.Space)
	return Value{b.Select(ok, p.Region, null.Region), b.Select(ok, p.Offset, null.Offset)}
}

func fenceOf(s *site) Value {
	const localFence, globalFence = 1, 2
	return Value{s.B.Select(s.pointsInto(lang.Local), s.B.Int(ir.I32, localFence), s.B.Int(ir.I32, globalFence))}
}

// pointsInto reports whether the first argument points into a space.
func (s *site) pointsInto(space lang.Space) *ir.Value {
	return s.B.Imm(ir.OpEq, s.B.Emit(ir.OpRegionSpace, ir.I32, 0, s.pointer(0).Region), int64(space))
}

// groupCopy shares an asynchronous copy among the group's work-items. The
// barrier in wait_group_events completes it.
func groupCopy(s *site) Value {
	b, size := s.B, types.Vec(s.kind, s.n).Size()
	countUp(b, localLinearID(b), s.args[2][0], groupSize(b), func(i *ir.Value) {
		index := [2]*ir.Value{i, i}
		if s.Op == AsyncStridedCopy { // the stride is on the global side
			global := 0
			if s.Params[0].Elem.Space == lang.Local {
				global = 1
			}
			index[global] = b.Op(ir.OpMul, i, s.args[3][0])
		}
		to, from := b.Index(s.pointer(0), index[0], size), b.Index(s.pointer(1), index[1], size)
		for at := int64(0); at < size; at += int64(s.kind.Size()) {
			span := ir.SpanOf(at, int64(s.kind.Size()), size, size)
			x := b.LoadIn(span, Types[s.kind], Cells[s.kind], b.Advance(from, at), ir.Copy)
			b.StoreIn(span, Cells[s.kind], b.Advance(to, at), x, ir.Copy)
		}
	})
	return s.args[len(s.args)-1]
}

// element returns the place of component i of the vector that the last two
// arguments name, and the kind that it has there.
func (s *site) element() (at func(i int) ir.Pointer, k types.Kind) {
	last, stride := len(s.args)-1, s.Lanes
	if stride == 3 && (s.Op == VloadaHalf || s.Op == VstoreaHalf) {
		stride = 4
	}
	k = s.Params[last].Elem.Kind
	p := s.B.Index(s.pointer(last), s.args[last-1][0], int64(stride*k.Size()))
	return func(i int) ir.Pointer { return s.B.Advance(p, int64(i*k.Size())) }, k
}

// elementSpan returns the span of that component. Only vloada_half and vstorea_half
// promise more than a component's alignment.
func (s *site) elementSpan(i int, k types.Kind) ir.Span {
	size := int64(k.Size())
	length, align := types.Vec(k, s.Lanes).Size(), size
	if s.Op == VloadaHalf || s.Op == VstoreaHalf {
		align = length
	}
	return ir.SpanOf(int64(i)*size, size, length, align)
}

func vectorLoad(s *site) Value {
	at, k := s.element()
	out := make(Value, s.Lanes)
	for i := range out {
		out[i] = s.B.LoadIn(s.elementSpan(i, k), Types[k], Cells[k], at(i), 0)
	}
	return convertAll(s.B, out, k, s.kind)
}

func vectorStore(s *site) Value {
	at, k := s.element()
	for i := range s.Lanes {
		s.B.StoreIn(s.elementSpan(i, k), Cells[k], at(i), convert(s.B, s.lane(0, i), s.kind, k, s.Rounding, false), 0)
	}
	return nil
}
