package x86

import (
	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/isel"
	"github.com/cleat-go/cleat/internal/regalloc"
)

type vreg = regalloc.Reg

// selector chooses instructions.
type selector struct {
	*isel.Selector[op]
	level  Level
	width  int       // 32-bit lanes in a register
	values []lowered // by ID
}

// lowered is the optional forms of a value, which spare a user work.
type lowered struct {
	inverse []vreg    // of a Bool vector that was computed by inverting these
	wide    []vreg    // of a Bool vector, for 64-bit lanes
	wideIn  *ir.Block // the only block that may use those, if not nil
}

func newSelector(l Level, f *ir.Func) *selector {
	s := isel.New[op](f, l.Machine())
	return &selector{s, l, l.Machine().Width, make([]lowered, f.NumValues())}
}

func (s *selector) lower(v *ir.Value) []vreg {
	switch op := v.Op; {
	case op == ir.OpFence:
		s.effect(instr{Op: opOf(formFence, 0)})
		return nil
	case op >= ir.OpRead && op <= ir.OpWriteRows:
		return s.access(v)
	case op >= ir.OpSExt && op <= ir.OpBitcast, op == ir.OpSplat, op == ir.OpMaskBits:
		return s.convert(v, v.Args[0])
	case s.class(v.Type) == regalloc.Scalar:
		return []vreg{s.scalar(v)}
	case v.Type.Elem() == ir.Bool:
		return s.boolean(v)
	}
	return s.vector(v)
}

// one returns the register of a scalar.
func (s *selector) one(v *ir.Value) vreg {
	if v.Op == ir.OpFrame {
		return s.emit(regalloc.Scalar, opOf(formLoad, lea|wide), 0)
	}
	return s.parts(v)[0]
}

func opOf(f form, code opcode) op { return op{form: f, code: code} }

func (o op) with(imm int64) op {
	o.imm = imm
	return o
}

func (s *selector) class(t ir.Type) regalloc.Class         { return s.Class(t) }
func (s *selector) count(t ir.Type) int                    { return s.Count(t) }
func (s *selector) each(n int, part func(int) vreg) []vreg { return isel.Each(n, part) }
func (s *selector) parts(v *ir.Value) []vreg               { return s.Parts(v) }
func (s *selector) constant(t ir.Type, bits uint64) vreg   { return s.Constant(t, bits) }
func (s *selector) near(v *ir.Value) bool                  { return s.Near(v) }
func (s *selector) effect(c instr)                         { s.Effect(c) }

func (s *selector) emit(c regalloc.Class, o op, traits regalloc.Traits, in ...vreg) vreg {
	return s.Emit(c, o, traits, in...)
}

// Which inputs may be in memory.
var (
	first  = regalloc.FromMemory(0)
	second = regalloc.FromMemory(1)
	third  = regalloc.FromMemory(2)
	fourth = regalloc.FromMemory(3)
)
