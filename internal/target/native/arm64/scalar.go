package arm64

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

const compareWithZero = addImm | negative | setFlags | zero

// scalar lowers an operation whose result is in a general register.
func (s *selector) scalar(v *ir.Value) vreg {
	t, x, y := v.Type, v.Args[0], v.Last()
	switch o := v.Op; {
	case o.Is(ir.Comparison | ir.LaneTest):
		c := s.comparison(v)
		c.Op.form = formSet
		return s.Emit(regalloc.Scalar, c.Op, 0, c.In[:]...)
	case o == ir.OpSelect:
		return s.pick(s.condition(x), v.Args[1], y)
	case o.Is(ir.Minimum):
		return s.pick(s.compareInts(o.Less(), x, y), x, y)
	case o.Is(ir.Maximum):
		return s.pick(s.compareInts(o.Less(), x, y), y, x)
	case o == ir.OpAdd || o == ir.OpSub:
		return s.sum(o, t, x, y)
	case o.Is(ir.Logic):
		return s.bitwise(generalOps[o], t, x, y)
	case o.Is(ir.Shift):
		return s.shiftScalar(o, t, s.one(x), y)
	case o == ir.OpClz:
		return s.general(clz.sized(t), s.one(x))
	case o == ir.OpCtz:
		return s.general(clz.sized(t), s.general(rbit.sized(t), s.one(x)))
	case o == ir.OpPopcount: // only vectors have it
		return s.laneOf(ir.I32, s.popcount(t, s.broadcast(t, s.one(x))), 0)
	case o == ir.OpMulHiS && !t.Wide():
		return s.general(ubfm.field(ir.I64, 32, 63), s.general(smull, s.one(x), s.one(y)))
	case o == ir.OpMulHiU && !t.Wide():
		return s.general(ubfm.field(ir.I64, 32, 63), s.general(umull, s.one(x), s.one(y)))
	}
	return s.general(generalOps[v.Op].sized(t), s.one(x), s.one(y))
}

// term is an operand that a sum or an access extends and shifts for free.
type term struct {
	x      *ir.Value
	extend word
	shift  int64
}

func (s *selector) term(v *ir.Value, allowed func(shift int64) bool) term {
	t := term{v, wholeIndex, 0}
	if s.is(ir.OpShl, v) && v.Args[1].IsConst() && allowed(v.Args[1].Int()) {
		t.x, t.shift = v.Args[0], v.Args[1].Int()
	}
	if s.is(ir.OpSExt, t.x) && t.shift <= 4 {
		t.x, t.extend = t.x.Args[0], signedIndex
	}
	return t
}

// folds reports whether a sum can do the work of v too.
func (s *selector) folds(v *ir.Value) bool {
	return s.is(ir.OpMul, v) || s.is(ir.OpSExt, v) || s.is(ir.OpShl, v) && v.Args[1].IsConst()
}

func (s *selector) sum(o ir.Op, t ir.Type, x, y *ir.Value) vreg {
	minus := o == ir.OpSub
	if w, ok := addConstant(y.Int()); ok && y.IsConst() {
		return s.general((w ^ when(minus, negative)).sized(t), s.one(x))
	}
	if !minus && s.folds(x) && !s.folds(y) {
		x, y = y, x
	}
	if s.is(ir.OpMul, y) {
		return s.general((madd | when(minus, msub)).sized(t), s.one(y.Args[0]), s.one(y.Args[1]), s.one(x))
	}
	right := s.term(y, func(shift int64) bool { return uint64(shift) < uint64(t.Bits()) })
	code := generalOps[o].sized(t) | word(right.shift)<<10
	if right.extend != wholeIndex {
		code |= extended | right.extend
	}
	return s.general(code, s.one(x), s.one(right.x))
}

func (s *selector) bitwise(code word, t ir.Type, x, y *ir.Value) vreg {
	if w, ok := logicConstant(code, t, y.Aux); ok && y.IsConst() {
		return s.general(w, s.one(x))
	}
	if x.IsNot() {
		x, y = y, x
	}
	if y.IsNot() && s.Near(y) && t != ir.Bool {
		code, y = code|inverted, y.Args[0]
	}
	return s.general(code.sized(t), s.one(x), s.one(y))
}

func (s *selector) shiftScalar(o ir.Op, t ir.Type, x vreg, count *ir.Value) vreg {
	last := int64(t.Bits() - 1)
	switch n := count.Int() & last; {
	case !count.IsConst() && o == ir.OpRotl:
		return s.general(rorv.sized(t), x, s.general(sub.sized(t), s.Constant(t, 0), s.one(count)))
	case !count.IsConst():
		return s.general(generalOps[o].sized(t), x, s.one(count))
	case o == ir.OpRotl:
		return s.general(extr.field(t, 0, -n&last), x, x)
	case o == ir.OpShl:
		return s.general(ubfm.field(t, -n&last, last-n), x)
	case o == ir.OpShrU:
		return s.general(ubfm.field(t, n, last), x)
	default:
		return s.general(sbfm.field(t, n, last), x)
	}
}

func (s *selector) pick(c instr, yes, no *ir.Value) vreg {
	c.Op.form = formSelect
	return s.Emit(regalloc.Scalar, c.Op, 0, c.In[0], c.In[1], s.one(yes), s.one(no))
}

func (s *selector) branch(v *ir.Value) {
	c := s.condition(v)
	c.Op.form = formBranch
	s.Effect(c)
}

func test(code word, c cond, x, y vreg) instr {
	return instr{Op: op{code: code, cond: c}, In: [regalloc.MaxInputs]vreg{x, y}}
}

// condition returns a comparison that sets the flags from a Bool.
func (s *selector) condition(v *ir.Value) instr {
	switch {
	case !s.Near(v):
	case v.IsNot():
		c := s.condition(v.Args[0])
		c.Op.cond ^= 1
		return c
	case v.Op.Is(ir.Comparison | ir.LaneTest):
		return s.comparison(v)
	}
	return test(compareWithZero, notEqual, s.one(v), 0)
}

func (s *selector) comparison(v *ir.Value) instr {
	switch x := v.Args[0]; {
	case !v.Op.IsCompare():
		return s.testLanes(v.Op == ir.OpAll, x)
	case x.Type.IsFloat():
		return test(fcmp.of(x.Type), conditions[v.Op][0], s.one(x), s.one(v.Args[1]))
	default:
		return s.compareInts(v.Op, x, v.Args[1])
	}
}

func (s *selector) compareInts(o ir.Op, x, y *ir.Value) instr {
	c := conditions[o][0]
	if x.IsConst() {
		x, y, c = y, x, conditions[o][1]
	}
	if w, ok := addConstant(y.Int()); ok && y.IsConst() {
		return test((w ^ negative | setFlags | zero).sized(x.Type), c, s.one(x), 0)
	}
	return test((subs | zero).sized(x.Type), c, s.one(x), s.one(y))
}
