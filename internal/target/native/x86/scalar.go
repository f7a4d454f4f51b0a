package x86

import (
	"math"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

//go:noinline
func sizeOf(t ir.Type) opcode {
	if t.Wide() {
		return wide
	}
	return 0
}

// immediate returns v as the constant of an instruction, if it fits.
func immediate(v *ir.Value) (int64, bool) {
	return v.Int(), v.IsConst() && v.Int() == int64(int32(v.Int()))
}

//go:noinline
func (s *selector) general(o op, traits regalloc.Traits, in ...vreg) vreg {
	return s.Emit(regalloc.Scalar, o, traits, in...)
}

// scalar lowers an operation whose result is in a general register.
func (s *selector) scalar(v *ir.Value) vreg {
	x, y, w := v.Args[0], v.Last(), sizeOf(v.Type)
	n, small := immediate(y)
	scaled := isScale(x) && s.Near(x) // then one lea shifts and adds
	switch o := v.Op; {
	case o == ir.OpFEq || o == ir.OpFNe: // which would take two flags
		return s.general(opOf(formImm, and).with(1), 0, s.laneBits(s.compareFloats(o, x.Type, s.one(x), s.one(y))))
	case o.Is(ir.Comparison | ir.LaneTest):
		c := s.comparison(v)
		c.Op.form = formSet
		return s.general(c.Op, c.Traits, c.In[:]...)
	case o == ir.OpSelect:
		return s.choose(s.condition(x), v.Args[1], y)
	case o.Is(ir.Extreme):
		c := s.compareInts(o.Less(), x, y)
		if o.Is(ir.Maximum) {
			x, y = y, x
		}
		return s.choose(c, x, y)
	case isScale(v):
		return s.general(op{form: formScale, code: lea | w, scale: 1 << y.Aux}, 0, s.one(x))
	case o == ir.OpAdd && scaled && small:
		return s.general(op{form: formScale, code: lea | w, scale: 1 << x.Args[1].Aux, disp: int32(y.Aux)}, 0, s.one(x.Args[0]))
	case o == ir.OpAdd && scaled:
		return s.scaledSum(y, x)
	case o == ir.OpAdd && isScale(y) && s.Near(y):
		return s.scaledSum(x, y)
	case o == ir.OpMul && small && (n == 3 || n == 5 || n == 9):
		return s.general(op{form: formLoad, code: lea | w, scale: uint8(n - 1)}, 0, s.one(x), s.one(x))
	case o == ir.OpAnd && y.Is(math.MaxUint32):
		return s.general(opOf(formUnary, mov), first, s.one(x))
	case o == ir.OpRotl:
		return s.rotateScalar(x, y)
	case o.Is(ir.Shift) && y.IsConst():
		return s.general(opOf(formInPlace, generalShifts[o][0]|w).with(y.Int()), first, s.one(x))
	case o.Is(ir.Shift):
		return s.general(opOf(formBinary, generalShifts[o][1]|w), second, s.one(y), s.one(x))
	case generalCounts[o] != 0:
		return s.general(opOf(formUnary, generalCounts[o]|w), first, s.one(x))
	case o.Is(ir.HighProduct | ir.Division):
		c := instr{Op: opOf(formRAX, generalRAX[o]|w), Traits: first, Pos: s.Pos, In: [4]vreg{s.one(x), s.one(y)}}
		c.Out, c.Temp = s.Out.NewReg(regalloc.Loc{}), s.Out.NewReg(regalloc.Loc{})
		s.Code = append(s.Code, c)
		return c.Out
	case small:
		return s.general(opOf(formImm, generalOps[o]|w).with(n), first, s.one(x))
	}
	return s.general(opOf(formTwoWay, generalOps[v.Op]|w), first|second, s.one(x), s.one(y))
}

// isScale reports whether v is a shift that an addressing mode can do.
func isScale(v *ir.Value) bool { return v.HasImm(ir.OpShl) && v.Args[1].Aux <= 3 }

// scaledSum adds x and a shift that an addressing mode can do.
func (s *selector) scaledSum(x, shift *ir.Value) vreg {
	return s.general(op{form: formLoad, code: lea | sizeOf(x.Type), scale: 1 << shift.Args[1].Aux}, 0, s.one(x), s.one(shift.Args[0]))
}

func (s *selector) rotateScalar(x, n *ir.Value) vreg {
	w := sizeOf(x.Type)
	if n.IsConst() {
		return s.general(opOf(formUnary, rorx|w).with(int64(x.Type.Bits())-n.Int()), first, s.one(x))
	}
	back := s.general(opOf(formInPlace, neg|w), first, s.one(n))
	left := s.general(opOf(formBinary, generalShifts[ir.OpShl][1]|w), second, s.one(n), s.one(x))
	right := s.general(opOf(formBinary, generalShifts[ir.OpShrU][1]|w), second, back, s.one(x))
	return s.general(opOf(formTwoWay, or|w), first|second, left, right)
}

func (s *selector) choose(c instr, yes, no *ir.Value) vreg {
	c.Op.form = formSelect
	return s.general(c.Op, c.Traits|third|fourth, c.In[0], c.In[1], s.one(yes), s.one(no))
}

func (s *selector) branch(cond *ir.Value) {
	c := s.condition(cond)
	// The test of the stop flag reads it in place.
	if cond.Op == ir.OpEq && cond.Args[1].Is(0) {
		x := cond.Args[0]
		readsFlag := x.Op == ir.OpRead && x.Cell() == ir.B32 && x.Args[0].Op == ir.OpFrame
		if readsFlag && x.Block == s.Block {
			c.Op.inFrame, c.In[0] = true, 0
		}
	}
	c.Op.form = formBranch
	s.Effect(c)
}

// condition returns a comparison that sets the flags from a Bool.
func (s *selector) condition(v *ir.Value) instr {
	if s.Near(v) && (v.Op.Is(ir.IntTest|ir.LaneTest) || v.Op == ir.OpFLt || v.Op == ir.OpFLe) {
		return s.comparison(v)
	}
	return instr{Op: op{code: cmp, hasImm: true, cc: notEqual}, Traits: first, In: [4]vreg{s.one(v)}}
}

func (s *selector) comparison(v *ir.Value) instr {
	x, y := v.Args[0], v.Last()
	switch {
	case v.Op.Is(ir.LaneTest):
		return s.testLanes(v.Op == ir.OpAll, x)
	case v.Op.Is(ir.FloatTest): // swapped, since a NaN reads as below
		c := instr{Op: op{code: vucomis.of(x.Type), cc: above}, Traits: second, In: [4]vreg{s.one(y), s.one(x)}}
		if v.Op == ir.OpFLe {
			c.Op.cc = below ^ 1
		}
		return c
	case v.Op.Is(ir.Equality) && y.Is(0) && x.Op == ir.OpAnd && s.Near(x) && s.uses[x.ID] == 1:
		c := s.compareInts(v.Op, x.Args[0], x.Args[1])
		c.Op.code, c.Traits = test|sizeOf(x.Type), c.Traits&second
		return c
	}
	return s.compareInts(v.Op, x, y)
}

func (s *selector) compareInts(o ir.Op, x, y *ir.Value) instr {
	c := instr{Op: op{code: cmp | sizeOf(x.Type), cc: conditions[o][0]}, Traits: first}
	if x.IsConst() {
		x, y, c.Op.cc = y, x, conditions[o][1]
	}
	c.In[0] = s.one(x)
	if n, ok := immediate(y); ok {
		c.Op.imm, c.Op.hasImm = n, true
	} else {
		c.In[1], c.Traits = s.one(y), first|second
	}
	return c
}

// testLanes sets the flags from whether any lane of m is true, or all.
func (s *selector) testLanes(all bool, m *ir.Value) instr {
	parts, negate := s.Parts(m), cc(0)
	if s.level == AVX2 && !all && len(parts) == 1 && m.Op == ir.OpAnd && s.Near(m) && s.uses[m.ID] == 1 {
		// The instruction does the and: for one flag as it is, and for another with an inverse.
		x, y := m.Args[0], m.Args[1]
		if s.optional(y).inverse != nil {
			x, y = y, x
		}
		if inverse := s.optional(x).inverse; inverse != nil {
			return instr{Op: op{code: vtestps, cc: below ^ 1}, Traits: second, In: [4]vreg{inverse[0], s.one(y)}}
		}
		return instr{Op: op{code: vtestps, cc: notEqual}, Traits: second, In: [4]vreg{s.one(x), s.one(y)}}
	}
	if inverse := s.optional(m).inverse; inverse != nil {
		parts, all, negate = inverse, !all, 1
	}
	merge, cond := ir.OpOr, notEqual
	if all {
		merge, cond = ir.OpAnd, below
	}
	for len(parts) > 1 {
		n := len(parts) / 2
		parts = isel.Each(n, func(i int) vreg { return s.logic(merge, parts[i], parts[n+i]) })
	}
	c := instr{Op: op{code: kortestw, cc: cond ^ negate}, In: [4]vreg{parts[0], parts[0]}}
	if s.level == AVX2 {
		c.Op.code = vtestps
		if all {
			c.In[1], c.Traits = s.Constant(m.Type, 1), second
		}
	}
	return c
}
