package x86

import (
	"encoding/binary"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/regalloc"
)

type vreg = regalloc.Reg

// selector chooses instructions. It emits code for every value, also where a
// user folds that value into its own instruction; the allocator drops what is
// then unused.
type selector struct {
	level Level
	width int // 32-bit lanes in a register
	f     *ir.Func
	nest  *ir.Nest
	out   regalloc.Func[op]
	pool  *pool

	values    []lowered // by ID
	constants map[regalloc.Loc]vreg
	block     *ir.Block
	code      []instr
	pos       ir.Pos
}

// lowered is the registers of a value. The optional forms spare a user work.
type lowered struct {
	parts   []vreg
	inverse []vreg    // of a Bool vector that was computed by inverting these
	wide    []vreg    // of a Bool vector, for 64-bit lanes
	wideIn  *ir.Block // the only block that may use those, if not nil
}

func newSelector(l Level, f *ir.Func) *selector {
	f.NormalLoops()
	for _, b := range slices.Clone(f.Blocks) {
		for _, s := range slices.Clone(b.Succs) {
			if len(b.Succs) > 1 && (len(s.Preds) > 1 || len(s.Phis()) > 0) {
				f.SplitEdge(b, s)
			}
		}
	}
	return &selector{level: l, width: l.Machine().Width, f: f, nest: f.Loops(), pool: &pool{offsets: map[string]int32{}},
		values: make([]lowered, f.NumValues()), constants: map[regalloc.Loc]vreg{}}
}

func (s *selector) selectAll() {
	s.out.Blocks = regalloc.Outline[op](s.nest)
	for i, b := range s.nest.Order {
		s.block, s.code = b, s.code[:0]
		for _, v := range b.Values {
			s.pos = v.Pos
			parts := s.lower(v)
			s.values[v.ID].parts = parts
		}
		if b.Cond != nil {
			s.pos = b.Pos
			s.branch(b.Cond)
		}
		s.out.Blocks[i].Code = slices.Clone(s.code)
	}
	for i, b := range s.nest.Order {
		for _, phi := range b.Phis() {
			for j, r := range s.parts(phi) {
				in := make([]vreg, len(phi.Args))
				for k, x := range phi.Args {
					if x.Op != ir.OpUndef {
						in[k] = s.parts(x)[j]
					}
				}
				s.out.Blocks[i].Phis = append(s.out.Blocks[i].Phis, regalloc.Phi{Out: r, In: in})
			}
		}
	}
}

func (s *selector) lower(v *ir.Value) []vreg {
	switch op := v.Op; {
	case op == ir.OpPhi:
		return s.each(s.count(v.Type), func(int) vreg { return s.out.NewReg(regalloc.Loc{Class: s.class(v.Type)}) })
	case op == ir.OpFence:
		s.effect(instr{Op: opOf(formFence, 0)})
		return nil
	case op == ir.OpExtract:
		n := s.count(v.Type)
		return s.parts(v.Args[0])[int(v.Aux)*n:][:n]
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

func (s *selector) class(t ir.Type) regalloc.Class {
	switch {
	case t == ir.Bool.Vector() && s.level == AVX512:
		return regalloc.Mask
	case t.IsVector() || t.IsFloat():
		return regalloc.Vector
	}
	return regalloc.Scalar
}

// count returns the number of parts of a t.
func (s *selector) count(t ir.Type) int {
	switch {
	case !t.IsVector():
		return 1
	case t.Wide():
		return 2 * s.f.Lanes / s.width
	}
	return s.f.Lanes / s.width
}

func (s *selector) each(n int, part func(i int) vreg) []vreg {
	parts := make([]vreg, n)
	for i := range parts {
		parts[i] = part(i)
	}
	return parts
}

// parts returns the registers of v.
func (s *selector) parts(v *ir.Value) []vreg {
	l := &s.values[v.ID]
	if l.parts != nil || v.Block != nil {
		return l.parts
	}
	l.parts = s.each(s.count(v.Type), func(i int) vreg {
		switch v.Op {
		case ir.OpField:
			return s.home(regalloc.Loc{Where: regalloc.InFrame, At: int32(v.Aux)})
		case ir.OpRamp:
			first := i * s.f.Lanes / s.count(v.Type)
			return s.table(v.Type, func(lane int) uint64 { return uint64(first+lane) * v.Aux })
		}
		return s.constant(v.Type, v.Aux)
	})
	return l.parts
}

// one returns the register of a scalar.
func (s *selector) one(v *ir.Value) vreg {
	if v.Op == ir.OpFrame {
		return s.emit(regalloc.Scalar, opOf(formLoad, lea|wide), 0)
	}
	return s.parts(v)[0]
}

func (s *selector) home(l regalloc.Loc) vreg {
	if s.constants[l] == 0 {
		s.constants[l] = s.out.NewReg(l)
	}
	return s.constants[l]
}

// constant returns one part of a constant of type t.
func (s *selector) constant(t ir.Type, bits uint64) vreg {
	if t == ir.Bool.Vector() {
		bits = -bits
	}
	if c := s.class(t); c != regalloc.Vector {
		var word [8]byte
		binary.LittleEndian.PutUint64(word[:], bits)
		return s.home(regalloc.Loc{Where: regalloc.InPool, Class: c, At: s.pool.add(word[:])})
	}
	return s.table(t, func(int) uint64 { return bits })
}

// table returns a constant vector register with lanes as wide as t's.
func (s *selector) table(t ir.Type, lane func(i int) uint64) vreg {
	var room [64 + 8]byte
	size := int(ir.CellOf(t).Size())
	for i := 0; i*size < 4*s.width; i++ {
		binary.LittleEndian.PutUint64(room[i*size:], lane(i))
	}
	return s.home(regalloc.Loc{Where: regalloc.InPool, Class: regalloc.Vector, At: s.pool.add(room[:4*s.width])})
}

func opOf(f form, code opcode) op { return op{form: f, code: code} }

func (o op) with(imm int64) op {
	o.imm = imm
	return o
}

// emit adds an instruction with a result. If the one before it is the same, as
// for the parts of a broadcast value, that one's result will do.
func (s *selector) emit(c regalloc.Class, o op, traits regalloc.Traits, in ...vreg) vreg {
	next := instr{Op: o, Traits: traits, Pos: s.pos}
	copy(next.In[:], in)
	if n := len(s.code); n > 0 && traits&regalloc.Effect == 0 {
		if last := &s.code[n-1]; last.In == next.In && last.Op == o && last.Traits == traits {
			return last.Out
		}
	}
	next.Out = s.out.NewReg(regalloc.Loc{Class: c})
	s.code = append(s.code, next)
	return next.Out
}

// effect adds an instruction with no result.
func (s *selector) effect(c instr) {
	c.Traits, c.Pos = c.Traits|regalloc.Effect, s.pos
	s.code = append(s.code, c)
}

// near reports whether folding v into a user here does not pull work into a loop.
func (s *selector) near(v *ir.Value) bool {
	return v.Block != nil && s.nest.Of(v.Block) == s.nest.Of(s.block)
}

// Which inputs may be in memory.
var (
	first  = regalloc.FromMemory(0)
	second = regalloc.FromMemory(1)
	third  = regalloc.FromMemory(2)
	fourth = regalloc.FromMemory(3)
)
