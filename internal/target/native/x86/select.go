package x86

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/isel"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
)

type vreg = regalloc.Reg

// selector chooses instructions.
type selector struct {
	*isel.Selector[op]
	level  Level
	width  int        // 32-bit lanes in a register
	values []*lowered // by ID; few have one
	uses   []int32
}

// lowered is the optional forms of a value, which spare a user work.
type lowered struct {
	inverse []vreg    // of a Bool vector that was computed by inverting these
	wide    []vreg    // of a Bool vector, for 64-bit lanes
	wideNot []vreg    // likewise, for its inverse
	cuts    []cut     // of logic: the cheapest, and that with the fewest leaves
	tally   *tally    // of a sum of bit counts
	wideIn  *ir.Block // the only block that may use those, if not nil

	halves   []vreg    // of words; see sortHalves
	halvesIn *ir.Block // the only block that may use those
}

func newSelector(l Level, f *ir.Func, pool *isel.Pool) *selector {
	s := isel.New[op](f, l.Machine(), pool)
	return &selector{s, l, l.Machine().Width, make([]*lowered, f.NumValues()), f.CountUses()}
}

// optional returns the optional forms of v.
//
//go:noinline
func (s *selector) optional(v *ir.Value) *lowered {
	if s.values[v.ID] == nil {
		s.values[v.ID] = new(lowered)
	}
	return s.values[v.ID]
}

func (s *selector) lower(v *ir.Value) []vreg {
	switch op := v.Op; {
	case op == ir.OpFence:
		s.Effect(instr{Op: opOf(formFence, 0)})
		return nil
	case op == ir.OpCall:
		s.Effect(instr{Op: opOf(formCall, 0).with(int64(v.Aux)), Traits: regalloc.Clobbers})
		return nil
	case op == ir.OpParam:
		return []vreg{s.Emit(regalloc.Scalar, opOf(formLink, 0), regalloc.Effect)}
	case op == ir.OpReturn:
		s.Effect(instr{Op: opOf(formReturn, 0), In: [regalloc.MaxInputs]vreg{s.one(v.Args[0])}})
		return nil
	case op == ir.OpSwizzle:
		return s.swizzle(v)
	case isel.IsThin(v):
		return s.thin(v)
	case op == ir.OpPacked:
		return s.packed(v)
	case op.Is(ir.Direct):
		return s.access(v)
	case op.Is(ir.Conversion), op == ir.OpSplat, op == ir.OpMaskBits:
		return s.convert(v, v.Args[0])
	case s.Class(v.Type) == regalloc.Scalar:
		return []vreg{s.scalar(v)}
	case v.Type.Elem() == ir.Bool:
		return s.boolean(v)
	}
	return s.vector(v)
}

// one returns the register of a scalar.
func (s *selector) one(v *ir.Value) vreg {
	if v.Op == ir.OpFrame {
		return s.Emit(regalloc.Scalar, opOf(formLoad, lea|wide), 0)
	}
	return s.Parts(v)[0]
}

//go:noinline
func opOf(f form, code opcode) op { return op{form: f, code: code} }

func (o op) with(imm int64) op {
	o.imm = imm
	return o
}

// Which inputs may be in memory.
var (
	first  = regalloc.FromMemory(0)
	second = regalloc.FromMemory(1)
	third  = regalloc.FromMemory(2)
	fourth = regalloc.FromMemory(3)
)
