// Package isel is the part of a code generator that knows no instruction set:
// the walk that selects instructions, the constant pool and the order of blocks.
//
// A vector takes as many registers as its lanes need; these are its parts. A
// scalar float is kept in every lane of a vector register.
package isel

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/cleat-go/cleat/internal/ir"
	"github.com/cleat-go/cleat/internal/target/native/legal"
	"github.com/cleat-go/cleat/internal/target/native/regalloc"
	"github.com/cleat-go/cleat/internal/target/native/spmd"
)

// Target is an instruction set.
type Target interface {
	Name() string
	Machine() spmd.Machine
	Legal() legal.Target
	Generate(*spmd.Program) *regalloc.Code
}

// Selector collects the instructions of a target whose operations are Ops. The
// target emits code for every value, also where a user folds that value into
// its own instruction; the allocator drops what is then unused.
type Selector[Op comparable] struct {
	Func *ir.Func
	Out  regalloc.Func[Op]
	Pool *Pool

	Block  *ir.Block            // the block at hand,
	Before []*ir.Value          // its values so far,
	Code   []regalloc.Instr[Op] // their code,
	Pos    ir.Pos               // and the position that new instructions get

	machine   spmd.Machine
	nest      *ir.Nest
	parts     [][]regalloc.Reg // by ID
	constants map[regalloc.Loc]regalloc.Reg
}

// New gives f the edges that the allocator needs, and returns a selector for it.
func New[Op comparable](f *ir.Func, m spmd.Machine, pool *Pool) *Selector[Op] {
	splitConditions(f)
	f.NormalLoops()
	for _, b := range f.Blocks {
		for _, s := range b.Succs {
			if len(b.Succs) > 1 && (len(s.Preds) > 1 || len(s.Phis()) > 0) {
				f.SplitEdge(b, s)
			}
		}
	}
	return &Selector[Op]{Func: f, Pool: pool, machine: m, nest: f.Loops(),
		parts: make([][]regalloc.Reg, f.NumValues()), constants: map[regalloc.Loc]regalloc.Reg{}}
}

// Walk fills Out. It consumes the function and all the rest of s, to free their memory.
//
// The target's lower returns the parts of any value but a phi or an extract, a Tuple's
// being those of each result in turn. Its branch ends a block with the test of a condition.
func (s *Selector[Op]) Walk(lower func(*ir.Value) []regalloc.Reg, branch func(cond *ir.Value)) {
	s.Out.Blocks = regalloc.Outline[Op](s.nest)
	for i, b := range s.nest.Order {
		s.Block, s.Code = b, s.Code[:0]
		for j, v := range b.Values {
			s.Before, s.Pos = b.Values[:j], v.Pos
			switch n := s.Count(v.Type); v.Op {
			case ir.OpPhi:
				s.parts[v.ID] = Each(n, func(int) regalloc.Reg { return s.Out.NewReg(regalloc.Loc{Class: s.Class(v.Type)}) })
			case ir.OpExtract:
				s.parts[v.ID] = s.Parts(v.Args[0])[int(v.Aux)*n:][:n]
			default:
				from := len(s.Code)
				s.parts[v.ID] = lower(v)
				s.hint(v, s.Code[from:])
			}
		}
		if b.Cond != nil {
			s.Pos = b.Pos
			branch(b.Cond)
		}
		s.Out.Blocks[i].Code = slices.Clone(s.Code)
	}
	// The inputs of phis come last, since those along back edges had no registers before.
	for i, b := range s.nest.Order {
		for _, phi := range b.Phis() {
			for j, r := range s.Parts(phi) {
				in := make([]regalloc.Reg, len(phi.Args))
				for k, x := range phi.Args {
					if x.Op != ir.OpUndef {
						in[k] = s.Parts(x)[j]
					}
				}
				s.Out.Blocks[i].Phis = append(s.Out.Blocks[i].Phis, regalloc.Phi{Out: r, In: in})
			}
		}
	}
	*s.Func = ir.Func{}
	*s = Selector[Op]{Out: s.Out}
}

// hint tells the allocator what it may know of the code of v.
func (s *Selector[Op]) hint(v *ir.Value, code []regalloc.Instr[Op]) {
	var hints regalloc.Hints
	switch {
	case v.Op.Pure():
		hints = regalloc.Pure
	case v.Flags&ir.Volatile != 0 && s.Class(v.Type) != regalloc.Scalar:
		hints = regalloc.Ordered
	}
	if v.Op == ir.OpMul || v.Op.Is(ir.Floating|ir.HighProduct|ir.Conversion|ir.Comparison|ir.Direct) {
		hints |= regalloc.Slow
	}
	parts := s.parts[v.ID]
	for i := range code {
		c := &code[i]
		c.Hints |= hints
		// A broadcast value has one register for all its parts.
		if part := slices.Index(parts, c.Out); part >= 0 && len(parts) > 1 && parts[0] != parts[1] && v.Type != ir.Tuple {
			c.Hints |= regalloc.OfPart | regalloc.Hints(part*int(regalloc.Parts)/len(parts))
		}
	}
}

// Class returns the kind of register that holds a t.
func (s *Selector[Op]) Class(t ir.Type) regalloc.Class {
	switch {
	case t.Elem() == ir.Bool && t.IsVector() && s.machine.MaskRegs:
		return regalloc.Mask
	case t.IsVector() || t.IsFloat():
		return regalloc.Vector
	}
	return regalloc.Scalar
}

// Count returns the number of parts of a t.
//
//go:noinline
func (s *Selector[Op]) Count(t ir.Type) int {
	switch {
	case !t.IsVector():
		return 1
	case t.Wide():
		return 2 * s.Func.Lanes / s.machine.Width
	}
	return s.Func.Lanes / s.machine.Width >> t.Shortness()
}

// Each makes n parts.
//
//go:noinline
func Each(n int, part func(i int) regalloc.Reg) []regalloc.Reg {
	parts := make([]regalloc.Reg, n)
	for i := range parts {
		parts[i] = part(i)
	}
	return parts
}

// Parts returns the registers of v, which is not the frame.
func (s *Selector[Op]) Parts(v *ir.Value) []regalloc.Reg {
	if s.parts[v.ID] != nil || v.Block != nil {
		return s.parts[v.ID]
	}
	s.parts[v.ID] = Each(s.Count(v.Type), func(i int) regalloc.Reg {
		switch v.Op {
		case ir.OpField:
			return s.home(regalloc.Loc{Where: regalloc.InFrame, At: int32(v.Aux)})
		case ir.OpRamp:
			first := i * s.Func.Lanes / s.Count(v.Type)
			return s.Table(v.Type, func(lane int) uint64 { return uint64(first+lane) * v.Aux })
		}
		return s.Constant(v.Type, v.Aux)
	})
	return s.parts[v.ID]
}

//go:noinline
func (s *Selector[Op]) home(l regalloc.Loc) regalloc.Reg {
	if s.constants[l] == 0 {
		s.constants[l] = s.Out.NewReg(l)
	}
	return s.constants[l]
}

// Constant returns one part of a constant of type t. A true lane is all ones.
func (s *Selector[Op]) Constant(t ir.Type, bits uint64) regalloc.Reg {
	if t.Elem() == ir.Bool && t.IsVector() {
		bits = -bits
	}
	if c := s.Class(t); c != regalloc.Vector {
		var word [8]byte
		binary.LittleEndian.PutUint64(word[:], bits)
		return s.home(regalloc.Loc{Where: regalloc.InPool, Class: c, At: s.Pool.Add(word[:])})
	}
	return s.Table(t, func(int) uint64 { return bits })
}

// Table returns a constant vector register with lanes as wide as t's.
func (s *Selector[Op]) Table(t ir.Type, lane func(i int) uint64) regalloc.Reg {
	var room [64 + 8]byte
	size, total := int(ir.CellOf(t).Size()), 4*s.machine.Width
	for i := 0; i*size < total; i++ {
		binary.LittleEndian.PutUint64(room[i*size:], lane(i))
	}
	return s.home(regalloc.Loc{Where: regalloc.InPool, Class: regalloc.Vector, At: s.Pool.Add(room[:total])})
}

// Emit adds an instruction with a result. If the one before it is the same, as
// for the parts of a broadcast value, that one's result will do.
func (s *Selector[Op]) Emit(c regalloc.Class, o Op, traits regalloc.Traits, in ...regalloc.Reg) regalloc.Reg {
	next := regalloc.Instr[Op]{Op: o, Traits: traits, Pos: s.Pos}
	copy(next.In[:], in)
	if n := len(s.Code); n > 0 && traits&regalloc.Effect == 0 {
		if last := &s.Code[n-1]; last.In == next.In && last.Op == o && last.Traits == traits {
			return last.Out
		}
	}
	next.Out = s.Out.NewReg(regalloc.Loc{Class: c})
	s.Code = append(s.Code, next)
	return next.Out
}

// Effect adds an instruction with no result.
//
//go:noinline
func (s *Selector[Op]) Effect(c regalloc.Instr[Op]) {
	c.Traits, c.Pos = c.Traits|regalloc.Effect, s.Pos
	s.Code = append(s.Code, c)
}

// Near reports whether folding v into a user here does not pull work into a loop.
//
//go:noinline
func (s *Selector[Op]) Near(v *ir.Value) bool {
	return v.Block != nil && s.nest.Of(v.Block) == s.nest.Of(s.Block)
}

// IsWord reports whether the high half of an I64 is plainly zero.
func IsWord(v *ir.Value) bool {
	if v.Op == ir.OpSplat {
		v = v.Args[0]
	}
	return v.Op == ir.OpZExt || v.MayBeSet()>>32 == 0
}

// LowHalf returns an I64 whose low half is that of v, and that may cost less.
func LowHalf(v *ir.Value) *ir.Value {
	if v.HasImm(ir.OpAnd) && uint32(v.Args[1].Aux) == math.MaxUint32 {
		return v.Args[0]
	}
	return v
}

// IsSignedWord reports whether an I64 is plainly an I32 with its sign extended.
func IsSignedWord(v *ir.Value) bool {
	return v.Op == ir.OpSExt || v.IsConst() && v.Int() == int64(int32(v.Aux))
}
