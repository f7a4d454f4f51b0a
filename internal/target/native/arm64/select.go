package arm64

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

type vreg = regalloc.Reg

// selector chooses instructions.
type selector struct {
	*isel.Selector[op]
	sink      int64 // bytes of the frame that nothing reads
	masks     map[*ir.Value]*maskForms
	firstLane map[*ir.Value]vreg // scalar floats as they were loaded, before they filled a register
}

func (s *selector) lower(v *ir.Value) []vreg {
	switch o := v.Op; {
	case o == ir.OpFence:
		s.Effect(instr{Op: op{code: dmb}})
		return nil
	case o == ir.OpCall:
		s.Effect(instr{Op: op{form: formCall, offset: int64(v.Aux)}, Traits: regalloc.Clobbers})
		return nil
	case o == ir.OpParam:
		return []vreg{s.Emit(regalloc.Scalar, op{form: formLink}, regalloc.Effect)}
	case o == ir.OpReturn:
		s.Effect(instr{Op: op{code: br}, In: [regalloc.MaxInputs]vreg{s.one(v.Args[0])}})
		return nil
	case o == ir.OpSwizzle:
		return s.swizzle(v)
	case isel.IsThin(v):
		return s.thin(v)
	case o == ir.OpPacked:
		return s.packed(v)
	case o.Is(ir.Direct):
		return s.access(v)
	case o.Is(ir.Conversion), o == ir.OpSplat, o == ir.OpMaskBits:
		return s.convert(v, v.Args[0])
	case s.Class(v.Type) == regalloc.Scalar:
		return []vreg{s.scalar(v)}
	case o.IsCompare():
		return s.compare(v, v.Args[0], v.Args[1])
	case o.Is(ir.Logic):
		return s.logic(v, v.Args[0], v.Args[1])
	case o == ir.OpSelect:
		return s.choose(v.Args[0], v.Args[1], v.Args[2])
	case v.Type.IsFloat():
		return s.floating(v)
	}
	return s.integer(v)
}

// one returns the register of a scalar.
func (s *selector) one(v *ir.Value) vreg {
	if v.Op == ir.OpFrame {
		return frame
	}
	return s.Parts(v)[0]
}

// general adds an instruction whose result is in a general register.
func (s *selector) general(code word, in ...vreg) vreg {
	return s.Emit(regalloc.Scalar, op{code: code}, 0, in...)
}

// vector adds an instruction whose result is in a vector register.
func (s *selector) vector(code word, in ...vreg) vreg {
	return s.Emit(regalloc.Vector, op{code: code}, 0, in...)
}

// into adds an instruction that also reads its result's register, which starts
// as a copy of first. The copy is free if first is not needed again, and is
// apart so that it does not get the register of another input.
func (s *selector) into(code word, first, x, y vreg) vreg {
	first = s.Emit(regalloc.Vector, op{form: formCopy}, regalloc.FromMemory(0), first)
	return s.Emit(regalloc.Vector, op{form: formInto, code: code}, 0, first, x, y)
}

// apply gives each part of x, with that of y if there is a y, to an instruction.
func (s *selector) apply(code word, x, y []vreg) []vreg {
	return isel.Each(len(x), func(i int) vreg {
		if y == nil {
			return s.vector(code, x[i])
		}
		return s.vector(code, x[i], y[i])
	})
}

// is reports whether v is an o that a user here can fold.
func (s *selector) is(o ir.Op, v *ir.Value) bool { return v.Op == o && s.Near(v) }
