package lib

import (
	"strconv"
	"strings"

	"github.com/cleat-go/cleat/internal/front/clc/types"
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/lang"
)

func (t table) addMemory() {
	t.add("async_work_group_copy", "event_t *T &T ulong event_t", numbers, groupCopy)
	t.add("async_work_group_strided_copy", "event_t *T &T ulong ulong event_t", numbers, groupCopy)
	t.add("wait_group_events", "void int &event_t", concrete, effect(ir.OpBarrier))
	t.add("prefetch", "void &void ulong", concrete, func(*site) Value { return nil })

	for _, space := range []ir.Space{ir.Global, ir.Local, ir.Private} {
		t.add("to_"+space.String(), "*"+space.String()+" &void", concrete, func(s *site) Value {
			b, p, null, ok := s.B, s.pointer(0), s.B.Base(0), s.pointsInto(space)
			return Value{b.Select(ok, p.Region, null.Region), b.Select(ok, p.Offset, null.Offset)}
		})
	}
	t.add("get_fence", "uint &void", concrete, func(s *site) Value {
		const localFence, globalFence = 1, 2
		return Value{s.B.Select(s.pointsInto(ir.Local), s.B.Int(ir.I32, localFence), s.B.Int(ir.I32, globalFence))}
	})
}

// pointsInto reports whether the first argument points into a space.
func (s *site) pointsInto(space ir.Space) *ir.Value {
	return s.B.Imm(ir.OpEq, s.B.Emit(ir.OpRegionSpace, ir.I32, 0, s.pointer(0).Region), int64(space))
}

// groupCopy shares an asynchronous copy among the group's work-items. The
// barrier in wait_group_events completes it.
func groupCopy(s *site) Value {
	b, size := s.B, types.Vec(s.kind, s.n).Size()
	countUp(b, localLinearID(b), s.args[2][0], volume(b, ir.OpLocalSize), func(i *ir.Value) {
		index := [2]*ir.Value{i, i}
		if len(s.args) == 5 {
			global := 0
			if s.Params[0].Elem.Space == lang.Local {
				global = 1
			}
			index[global] = b.Op(ir.OpMul, i, s.args[3][0])
		}
		to, from := b.Index(s.pointer(0), index[0], size), b.Index(s.pointer(1), index[1], size)
		for at := int64(0); at < size; at += int64(s.kind.Size()) {
			b.Store(cell(s.kind), b.Advance(to, at), b.Load(irType(s.kind), cell(s.kind), b.Advance(from, at), ir.Copy), ir.Copy)
		}
	})
	return s.args[len(s.args)-1]
}

// vectorAccessForms decodes a name such as vload4 or vstorea_half3_rtz.
func vectorAccessForms(name string) []form {
	name, mode := cutRounding(name)
	name, n := cutLanes(name)
	name, half := strings.CutSuffix(name, "_half")
	stride := n
	if half && strings.HasSuffix(name, "a") {
		name = name[:len(name)-1]
		if n == 3 {
			stride = 4
		}
	}
	length := strconv.Itoa(n)
	switch {
	case n == 0 || n == 1 && !half || mode != natural && (!half || name != "vstore"):
	case name == "vload" && half:
		return []form{{sig: "S" + length + " ulong &half", kinds: single, emit: vectorLoad(stride)}}
	case name == "vload":
		return []form{{sig: "S" + length + " ulong &S", kinds: numbers, emit: vectorLoad(stride)}}
	case name == "vstore" && half:
		return []form{{sig: "void S" + length + " ulong *half", kinds: single | 1<<types.Double, emit: vectorStore(n, stride, mode)}}
	case name == "vstore":
		return []form{{sig: "void S" + length + " ulong *S", kinds: numbers, emit: vectorStore(n, stride, mode)}}
	}
	return nil
}

// element returns the place of component i of the vector that the last two
// arguments name, and the kind that it has there.
func (s *site) element(stride int) (at func(i int) ir.Pointer, k types.Kind) {
	last := len(s.args) - 1
	k = s.Params[last].Elem.Kind
	p := s.B.Index(s.pointer(last), s.args[last-1][0], int64(stride*k.Size()))
	return func(i int) ir.Pointer { return s.B.Advance(p, int64(i*k.Size())) }, k
}

func vectorLoad(stride int) emitter {
	return func(s *site) Value {
		at, k := s.element(stride)
		out := make(Value, s.Result.Lanes())
		for i := range out {
			out[i] = s.B.Load(irType(k), cell(k), at(i), 0)
		}
		return convertAll(s.B, out, k, s.kind)
	}
}

func vectorStore(n, stride int, mode rounding) emitter {
	return func(s *site) Value {
		at, k := s.element(stride)
		for i := range n {
			s.B.Store(cell(k), at(i), convert(s.B, s.lane(0, i), s.kind, k, mode, false), 0)
		}
		return nil
	}
}
